import { mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { z } from "zod";
import { parseJson, stringifyJson } from "../world/index.js";
import { sha256 } from "./hash.js";
import { replaceFile } from "./text-file.js";

/** A file named after all that its content depends on. `folder` defaults to `afterstate` in the user's cache folder. */
export function cacheFile(
  kind: string,
  inputs: unknown,
  folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "afterstate"),
): string {
  return join(folder, `${kind}-${sha256(JSON.stringify(inputs)).slice(0, 32)}.json`);
}

/** The cache only saves time, so a file that can't be read or written is no error. Only its owner can read it. */
export async function cached<Value>(
  file: string,
  schema: z.ZodType<Value>,
  load: () => Promise<unknown>,
): Promise<Value> {
  try {
    return schema.parse(parseJson(readFileSync(file, "utf8")));
  } catch {
    const value = schema.parse(await load());
    try {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      replaceFile(file, stringifyJson(value), `${file}.${process.pid}`, 0o600);
    } catch {
      // It is loaded again next time.
    }
    return value;
  }
}
