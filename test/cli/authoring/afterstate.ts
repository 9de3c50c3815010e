import { spawnSync } from "node:child_process";
import { resolve } from "node:path";

/** Runs the built command in a folder. */
export function afterstate(cwd: string, ...args: string[]) {
  return spawnSync(process.execPath, [resolve("dist/cli/main.js"), ...args], { cwd, encoding: "utf8" });
}
