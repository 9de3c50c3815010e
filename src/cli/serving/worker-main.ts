// The entry of each process that `serve --workers` starts.
import { warmUpReading } from "../../actors/index.js";
import { refuseSharedState } from "../../check/index.js";
import { refuseExclusive } from "../../eval/index.js";
import { runWorker } from "../../process/index.js";
import { recordingManifest } from "../../runs/index.js";
import { finiteUids, type Scenario } from "../../scenario/index.js";
import {
  buildServer,
  episodeLimits,
  joinWorkers,
  openLog,
  primaryRecorder,
  type Server,
  type ServerContract,
} from "../../server/index.js";
import { stringifyJson } from "../../world/index.js";
import { adoptConfig } from "../config.js";
import { actorsFrom, creatorFor } from "../models.js";
import { warn } from "../output.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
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
