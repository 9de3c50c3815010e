import { warmUpReading } from "../../actors/index.js";
import { refuseSharedState } from "../../check/index.js";
import { openRecorder, type Recorder, saveSources } from "../../runs/index.js";
import { finiteUids, type Scenario } from "../../scenario/index.js";
import { buildServer, episodeLimits, type Logging, listen, loadOf, type Server } from "../../server/index.js";
import type { Config } from "../config.js";
import { actorsFrom, creatorFor } from "../models.js";
import { warn } from "../output.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import type { Serving } from "./running-server.js";
import type { ServeCommand } from "./serve-settings.js";

export async function serveInProcess(
  command: ServeCommand,
  config: Config,
  { log, writer }: Logging,
): Promise<Serving> {
  const { wanted, flags, record, limits, access, agents, replica, peers } = command;
  const actors = actorsFrom(flags, config, creatorFor(wanted));
  const scenarios = await openScenarios(wanted, flags);
  let recorder: Recorder | undefined;
  let server: Server | undefined;
  const close = async (): Promise<void> => {
    await server?.app.close();
    recorder?.close();
    await closeScenarios(scenarios);
  };
  try {
    if (record) {
      recorder = await openRecorder(record, scenarios, actors, episodeLimits(limits));
      saveSources(record, scenarios);
    }
    // One harness at a time is sound all the same, and only the operator knows how many will come.
    if (limits.sessions > 1) await refuseSharedState(scenarios).catch((error: Error) => warn(error.message));
    const logging = { log, lostLogLines: () => writer.lostLines };
    server = await buildServer({ scenarios, actors, limits, access, agents, replica, peers, recorder, ...logging });
    warmUpReading();
    const { app, agentApp, context } = server;
    // First, so that no harness is given a URL that nothing serves yet.
    const agentsAt = agentApp && (await listen(agentApp, agents.host as string, agents.port ?? 0, "--agent-"));
    const url = await listen(app, access.host, command.port);
    const [uid] = finiteUids(scenarios[0] as Scenario);
    const load = loadOf(context, scenarios);
    return { url, agentsAt, scenarios, uid, load, drain: (times) => context.drain.run(times), close };
  } catch (error) {
    await close();
    throw error;
  }
}
