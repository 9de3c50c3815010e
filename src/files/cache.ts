import { mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { z } from "zod";
import { parseJson, stringifyJson } from "../world/index.js";
import { sha256 } from "./hash.js";
import { replaceFile } from "./text-file.js";

/**
 * The path of a cache file, named by a hash of `inputs`, which must hold everything that the content depends on.
 * `folder` defaults to `afterstate` in the user's cache folder.
 */
export function cacheFile(
  kind: string,
  inputs: unknown,
  folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "afterstate"),
): string {
  return join(folder, `${kind}-${sha256(JSON.stringify(inputs)).slice(0, 32)}.json`);
}

/**
 * Returns the value cached in `file`, or else calls `load` and caches the result. The cache only saves time, so failing
 * to read or write it is not an error. Only the file's owner may read it.
 */
export async function loadCached<Value>(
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
      // The value is simply loaded again next time.
    }
    return value;
  }
}
