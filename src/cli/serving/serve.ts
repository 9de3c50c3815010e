import type { Server as Listener } from "node:net";
import type { Command } from "commander";
import { warmUpReading } from "../../actors/reading/warm-up.js";
import { refuseSharedState } from "../../check/shared-state.js";
import { VERSION } from "../../package/package-info.js";
import { openRecorder, type Recorder } from "../../runs/recorder.js";
import { saveSources } from "../../runs/sources.js";
import type { Scenario } from "../../scenario/scenario.js";
import { finiteUids } from "../../scenario/select-task.js";
import { buildServer, type Server } from "../../server/app.js";
import { listen } from "../../server/listen.js";
import { loadReporter } from "../../server/load-report.js";
import { openLog } from "../../server/log.js";
import { episodeLimits } from "../../server/settings.js";
import { commaList } from "../arguments.js";
import { readConfig } from "../config.js";
import { actorsFrom, creatorFor } from "../models.js";
import { preferFolders } from "../scenario-names.js";
import { closeScenarios, openScenarios } from "../scenarios.js";
import { stopSignal } from "../signals.js";
import { warn } from "../warn.js";
import { listenForChecks, replicaSettingsFrom } from "./replica.js";
import { accessFrom, agentSettingsFrom, limitsFrom, type ServeFlags } from "./serve-settings.js";

function banner(url: string, scenarios: readonly Scenario[], token: boolean, agentsAt: string | undefined): string {
  const width = Math.max(...scenarios.map(({ name }) => name.length), "Playground".length);
  const row = (label: string, address: string): string => `  ${label.padEnd(width)}  ${address}`;
  const [uid] = finiteUids(scenarios[0] as Scenario);
  const header = token ? ' -H "Authorization: Bearer $AFTERSTATE_TOKEN"' : "";
  return [
    `afterstate ${VERSION} is serving at ${url}`,
    ...scenarios.map(({ name }) => row(name, `${url}/scenarios/${name}  (add /tools for the tool dialect)`)),
    ...(agentsAt ? [row("Agents", `${agentsAt}  (POST /agent gives an episode's URL)`)] : []),
    row("Playground", `${url}/web`),
    row("API page", `${url}/docs`),
    `Try: curl ${url}/reset${header} -d '${JSON.stringify({ test_uid: uid })}'`,
    "",
  ].join("\n");
}

/** Serves until a signal asks it to stop. */
export async function serve(names: readonly string[], flags: ServeFlags, command: Command): Promise<void> {
  const config = readConfig(flags.config);
  const access = accessFrom(flags, config, command);
  const agents = agentSettingsFrom(flags, config, access.host);
  const { replica, peers, loadPort, drain } = replicaSettingsFrom(flags, config);
  const limits = limitsFrom(config, [
    ...(flags.limit ?? []),
    ...(flags.maxSessions ? [`sessions=${flags.maxSessions}`] : []),
  ]);
  const level = flags.logLevel ?? config.serve?.log_level ?? "info";
  const { log, writer } = openLog(level);
  const typed = [names, commaList(process.env.AFTERSTATE_SCENARIOS ?? "")];
  const wanted = [...typed.map(preferFolders), config.scenarios ?? []].find((list) => list.length);
  const actors = actorsFrom(flags, config, creatorFor(wanted ?? []));
  const scenarios = await openScenarios(wanted ?? [], flags);
  let recorder: Recorder | undefined;
  let server: Server | undefined;
  let reporter: Listener | undefined;
  try {
    const dir = flags.record || config.serve?.record;
    if (dir) {
      recorder = await openRecorder(dir, scenarios, actors, episodeLimits(limits));
      saveSources(dir, scenarios);
    }
    // One harness at a time is sound all the same, and only the operator knows how many will come.
    if (limits.sessions > 1) await refuseSharedState(scenarios).catch((error: Error) => warn(error.message));
    const logging = { log, lostLogLines: () => writer.lostLines };
    server = await buildServer({ scenarios, actors, limits, access, agents, replica, peers, recorder, ...logging });
    warmUpReading();
    // First, so that no harness is given a URL that nothing serves yet.
    const agentsAt =
      server.agentApp && (await listen(server.agentApp, agents.host as string, agents.port ?? 0, "--agent-"));
    const url = await listen(server.app, access.host, flags.port ?? config.serve?.port ?? 8000);
    if (loadPort) {
      reporter = loadReporter(server.context, scenarios);
      await listenForChecks(reporter, access.host, loadPort);
    }
    const stopped = stopSignal();
    process.stdout.write(banner(url, scenarios, access.token !== undefined, agentsAt));
    const signal = await stopped;
    log.info({ signal }, "stopping");
    // Ctrl-C comes from a person, who wants the terminal back.
    const episodes = signal === "SIGTERM" && drain.deadlineMs > 0 ? await server.context.drain.run(drain) : 0;
    if (episodes > 0) log.warn({ episodes }, "dropped the episodes that outlasted --drain-seconds");
  } finally {
    reporter?.close();
    await server?.app.close();
    recorder?.close();
    await closeScenarios(scenarios);
    await writer.close();
  }
}
