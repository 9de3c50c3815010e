import { buildViewer, listen } from "../../server/index.js";
import { ReportSource } from "../../web/index.js";
import { adminToken } from "../arguments.js";
import { waitForStopSignal } from "../signals.js";

export interface ViewFlags {
  readonly port: number;
}

/** Serves the pages until a signal asks it to stop. */
export async function view(dirs: readonly string[], flags: ViewFlags): Promise<void> {
  const token = adminToken();
  const app = buildViewer(await ReportSource.read(dirs), token);
  try {
    const url = await listen(app, "127.0.0.1", flags.port);
    const stopped = waitForStopSignal();
    process.stdout.write(`Open ${url}\n`);
    const access = token
      ? "Give the admin token as the password."
      : "Any program on this machine can read them, unless AFTERSTATE_ADMIN_TOKEN is set.";
    process.stderr.write(`The pages contain answers. ${access} Ctrl-C stops.\n`);
    await stopped;
  } finally {
    await app.close();
  }
}
