// The entry of each process that `serve --workers` starts.
import { warmUpReading } from "../../actors/reading/warm-up.js";
import { refuseSharedState } from "../../check/shared-state.js";
import { refuseExclusive } from "../../eval/workers/exclusive.js";
import { runWorker } from "../../process/workers/worker.js";
import { recordingManifest } from "../../runs/recorder.js";
import type { Scenario } from "../../scenario/scenario.js";
import { finiteUids } from "../../scenario/select-task.js";
import { buildServer, type Server } from "../../server/app.js";
import { openLog } from "../../server/log.js";
import { episodeLimits } from "../../server/settings.js";
import type { ServerContract } from "../../server/workers/contract.js";
import { joinWorkers, primaryRecorder } from "../../server/workers/join.js";
import { stringifyJson } from "../../world/exact-number.js";
import { adoptConfig } from "../config.js";
import { actorsFrom, creatorFor } from "../models.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import { warn } from "../warn.js";
import type { ServeCommand } from "./serve-settings.js";

await runWorker<ServerContract<ServeCommand>>(async ({ command, ...setup }, pool) => {
  const { wanted, flags, configText, logLevel, record, limits, access, agents, replica, peers } = command;
  const workers = { ...pool, ...setup };
  // What is to be said of the scenarios is said once.
  const isFirst = pool.number === 1;
  const { log, writer } = openLog(logLevel);
  const actors = actorsFrom(flags, adoptConfig(flags.config, configText), creatorFor(wanted));
  const scenarios = await openScenarios(wanted, flags, undefined, isFirst ? warn : () => {});
  let server: Server | undefined;
  const close = async (): Promise<void> => {
    await server?.app.close();
    await closeScenarios(scenarios);
    await writer.close();
  };
  try {
    refuseExclusive(scenarios);
    const manifest = record && stringifyJson(await recordingManifest(scenarios, actors, episodeLimits(limits)));
    if (isFirst && limits.sessions > 1) await refuseSharedState(scenarios).catch((error: Error) => warn(error.message));
    const recorder = record ? primaryRecorder(workers) : undefined;
    const logging = { log: log.child({ worker: pool.number }), lostLogLines: () => writer.lostLines };
    const settings = { limits, access, agents, replica, peers };
    server = await buildServer({ scenarios, actors, recorder, workers, ...settings, ...logging });
    warmUpReading();
    await joinWorkers(server, scenarios, workers);
    const [uid] = finiteUids(scenarios[0] as Scenario);
    const listed = scenarios.map(({ name, hash, source }) => ({ name, hash, source }));
    return { facts: { scenarios: listed, uid, manifest }, close };
  } catch (error) {
    await close();
    throw error;
  }
});
