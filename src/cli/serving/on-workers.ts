import { InputError } from "../../errors/index.js";
import { packagePath } from "../../package/index.js";
import { type Logging, Primary } from "../../server/index.js";
import type { RunningServer } from "./running-server.js";
import type { ServeCommand } from "./serve-settings.js";

/** Serves with `--workers`: this process becomes the primary, and starts the workers. */
export async function serveOnWorkers(command: ServeCommand, logging: Logging): Promise<RunningServer> {
  const { workers, access, port, agents, record, limits } = command;
  if (process.platform === "win32") {
    throw new InputError("bad_flag", "A server's workers talk over Unix sockets. On Windows, leave out --workers.");
  }
  const primary = new Primary({
    entry: packagePath("dist/cli/serving/worker-main.js"),
    command,
    size: workers,
    address: { host: access.host, port },
    agentAddress: agents.host ? { host: agents.host, port: agents.port ?? 0 } : undefined,
    record,
    ...logging,
  });
  const close = (): Promise<void> => primary.close();
  try {
    const { url, agentsUrl, facts } = await primary.start();
    const load = primary.load(limits.sessions);
    return { ...facts, url, agentsUrl, load, failed: primary.failed, drain: (times) => primary.drain(times), close };
  } catch (error) {
    await close();
    throw error;
  }
}
