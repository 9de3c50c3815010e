import type { Server as Listener } from "node:net";
import type { Command } from "commander";
import { createLoadReporter, openLog } from "../../server/index.js";
import { waitForStopSignal } from "../signals.js";
import { listenForChecks } from "./replica.js";
import { banner, type RunningServer } from "./running-server.js";
import { type ServeFlags, serveCommandFrom } from "./serve-settings.js";

/** Serves until a signal asks it to stop. */
export async function serve(names: readonly string[], flags: ServeFlags, cli: Command): Promise<void> {
  const { command, config } = serveCommandFrom(names, flags, cli);
  const { access, loadPort, drain } = command;
  const logging = openLog(command.logLevel);
  const { log, writer } = logging;
  let server: RunningServer | undefined;
  let reporter: Listener | undefined;
  try {
    server =
      command.workers > 1
        ? await (await import("./on-workers.js")).serveOnWorkers(command, logging)
        : await (await import("./in-process.js")).serveInProcess(command, config, logging);
    if (loadPort) {
      reporter = createLoadReporter(server.load);
      await listenForChecks(reporter, access.host, loadPort);
    }
    const stopped = waitForStopSignal();
    process.stdout.write(banner(server, access.token !== undefined));
    const signal = await Promise.race([stopped, server.failed ?? stopped]);
    if (signal instanceof Error) throw signal;
    log.info({ signal }, "stopping");
    // Only SIGTERM drains. Ctrl-C comes from a person, who wants the terminal back at once.
    const episodes = signal === "SIGTERM" && drain.deadlineMs > 0 ? await server.drain(drain) : 0;
    if (episodes > 0) log.warn({ episodes }, "dropped the episodes that outlasted --drain-seconds");
  } finally {
    reporter?.close();
    await server?.close();
    await writer.close();
  }
}
