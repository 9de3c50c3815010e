import type { Server as Listener } from "node:net";
import type { Command } from "commander";
import { VERSION } from "../../package/index.js";
import { loadReporter, openLog } from "../../server/index.js";
import { stopSignal } from "../signals.js";
import { listenForChecks } from "./replica.js";
import type { Serving } from "./running-server.js";
import { type ServeFlags, serveCommandFrom } from "./serve-settings.js";

function banner({ url, agentsAt, scenarios, uid }: Serving, token: boolean): string {
  const width = Math.max(...scenarios.map(({ name }) => name.length), "Playground".length);
  const row = (label: string, address: string): string => `  ${label.padEnd(width)}  ${address}`;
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
export async function serve(names: readonly string[], flags: ServeFlags, cli: Command): Promise<void> {
  const { command, config } = serveCommandFrom(names, flags, cli);
  const { access, loadPort, drain } = command;
  const logging = openLog(command.logLevel);
  const { log, writer } = logging;
  let serving: Serving | undefined;
  let reporter: Listener | undefined;
  try {
    serving =
      command.workers > 1
        ? await (await import("./on-workers.js")).serveOnWorkers(command, logging)
        : await (await import("./in-process.js")).serveInProcess(command, config, logging);
    if (loadPort) {
      reporter = loadReporter(serving.load);
      await listenForChecks(reporter, access.host, loadPort);
    }
    const stopped = stopSignal();
    process.stdout.write(banner(serving, access.token !== undefined));
    const signal = await Promise.race([stopped, serving.failed ?? stopped]);
    if (signal instanceof Error) throw signal;
    log.info({ signal }, "stopping");
    // Ctrl-C comes from a person, who wants the terminal back.
    const episodes = signal === "SIGTERM" && drain.deadlineMs > 0 ? await serving.drain(drain) : 0;
    if (episodes > 0) log.warn({ episodes }, "dropped the episodes that outlasted --drain-seconds");
  } finally {
    reporter?.close();
    await serving?.close();
    await writer.close();
  }
}
