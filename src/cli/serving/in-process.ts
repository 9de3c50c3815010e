// Starts the server that holds the sessions: in the process of a plain `serve`, or in each worker of `serve --workers`.
import { type Actors, warmUpReading } from "../../actors/index.js";
import { refuseSharedState } from "../../check/index.js";
import { refuseExclusiveServers } from "../../eval/index.js";
import { openRecorder, type Recorder, saveSources } from "../../runs/index.js";
import { finiteUids, type Scenario } from "../../scenario/index.js";
import {
  buildServer,
  episodeLimits,
  type Logging,
  listen,
  primaryRecorder,
  type Server,
  serverLoadOf,
  type WorkerContext,
} from "../../server/index.js";
import type { Config } from "../config.js";
import { actorsFrom, modelFactoryFor } from "../models.js";
import { warn } from "../output.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import type { RunningServer } from "./running-server.js";
import type { ServeCommand } from "./serve-settings.js";

interface StartOptions {
  readonly command: ServeCommand;
  readonly config: Config;
  readonly logging: Logging;
  /** Set in a worker. */
  readonly workers?: WorkerContext;
}

/** A server that has been built, and takes no connections yet. */
interface BuiltServer {
  readonly server: Server;
  readonly scenarios: readonly Scenario[];
  readonly actors: Actors;
  readonly sampleUid: string | undefined;
  /** Closes the server, its recording and its scenarios. */
  close(): Promise<void>;
}

/** Builds the server, and has `connect` put it into service. If either fails, all that was opened is closed again. */
export async function startServer<Started>(
  { command, config, logging: { log, writer }, workers }: StartOptions,
  connect: (built: BuiltServer) => Promise<Started>,
): Promise<Started> {
  const { scenarioNames, flags, record, limits, access, agents, replica, peers } = command;
  // Every worker would print the same warnings about the scenarios, so only the first does.
  const printsWarnings = !workers || workers.number === 1;
  const actors = actorsFrom(flags, config, modelFactoryFor(scenarioNames));
  const scenarios = await openScenarios(scenarioNames, flags, undefined, printsWarnings ? warn : () => {});
  let recorder: Recorder | undefined;
  let server: Server | undefined;
  const close = async (): Promise<void> => {
    await server?.app.close();
    recorder?.close();
    await closeScenarios(scenarios);
  };
  try {
    if (workers) refuseExclusiveServers(scenarios);
    if (record && workers) recorder = primaryRecorder(workers);
    else if (record) {
      recorder = await openRecorder(record, scenarios, actors, episodeLimits(limits));
      saveSources(record, scenarios);
    }
    // Shared state is only a warning: it is safe with one harness at a time, and only the operator knows how many come.
    if (printsWarnings && limits.sessions > 1)
      await refuseSharedState(scenarios).catch((error: Error) => warn(error.message));
    const settings = { limits, access, agents, replica, peers };
    const lostLogLines = (): number => writer.lostLines;
    server = await buildServer({ ...settings, scenarios, actors, recorder, workers, log, lostLogLines });
    warmUpReading();
    const [sampleUid] = finiteUids(scenarios[0] as Scenario);
    return await connect({ server, scenarios, actors, sampleUid, close });
  } catch (error) {
    await close();
    throw error;
  }
}

/** Serves without workers. */
export function serveInProcess(command: ServeCommand, config: Config, logging: Logging): Promise<RunningServer> {
  const { access, agents, port } = command;
  return startServer<RunningServer>({ command, config, logging }, async ({ server, scenarios, sampleUid, close }) => {
    const { app, agentApp, context } = server;
    // The agents' port opens first, so that no harness is given a URL that nothing serves yet.
    const agentsUrl = agentApp && (await listen(agentApp, agents.host as string, agents.port ?? 0, "--agent-"));
    const url = await listen(app, access.host, port);
    const load = serverLoadOf(context, scenarios);
    return { url, agentsUrl, scenarios, sampleUid, load, drain: (times) => context.drain.run(times), close };
  });
}
