import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../src/package/index.js";
import { launch } from "../cluster/processes.js";
import { scratchFolder } from "../scratch.js";
import { succeeds } from "./installed.js";

export const run = (cwd: string, program: string, ...args: string[]) => launch(program, args, process.env, { cwd });

/** The working tree as git sees it, so with nothing built. */
export function checkout(): string {
  const copy = scratchFolder();
  const listing = execFileSync("git", ["ls-files", "-z", "-co", "--exclude-standard"], { cwd: packagePath() });
  for (const path of String(listing).split("\0")) {
    if (path && existsSync(packagePath(path))) cpSync(packagePath(path), join(copy, path));
  }
  return copy;
}

export async function gitUrl(): Promise<string> {
  const copy = checkout();
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "-A"], [...author, "commit", "-m", "Test"]]) {
    await succeeds(run(copy, "git", ...args));
  }
  return `git+file://${copy}`;
}
