// Imports a scenario's TypeScript and JavaScript modules, and traces their errors to a file and line.
import { existsSync, lstatSync, mkdirSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { createJiti } from "jiti";
import * as zod from "zod";
import { errorCode, InputError, messageOf, type Place } from "../../errors/index.js";
import * as authoring from "../authoring.js";
import * as kit from "../kit/index.js";

/**
 * The file and line of the error's innermost stack frame in the folder of `file`. If there is no such frame, just
 * `file`.
 */
export function placeInScenarioCode(error: unknown, file: string): Place {
  const folder = dirname(resolve(file));
  const text = error instanceof Error ? `${error.message}\n${error.stack}` : "";
  const at = text.indexOf(folder);
  const [, path, line] = (at >= 0 && /^(.+?\.[cm]?[jt]s):(\d+):\d+/.exec(text.slice(at))) || [];
  return path ? { file: path === resolve(file) ? file : path, line: Number(line) } : { file };
}

/**
 * A cache folder that only this user can write to, or false if there can be none. jiti runs whatever it finds in its
 * cache, and every user of the machine can write to its default folder.
 */
function privateCache(): string | false {
  const uid = process.getuid?.();
  const folder = join(tmpdir(), `afterstate-cache-${uid ?? "user"}`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const found = lstatSync(folder);
    return uid === undefined || (found.isDirectory() && found.uid === uid && (found.mode & 0o022) === 0)
      ? folder
      : false;
  } catch {
    return false;
  }
}

/** Imports one of a scenario's modules and returns its default export. */
export type Importer = (file: string) => Promise<unknown>;

/**
 * Creates the importer for a scenario folder. The modules get this process's own `afterstate` and `zod`, so they work
 * outside any npm project, and the `ToolError` that they throw is the class that the backend checks for.
 */
export function createImporter(folder: string): Importer {
  const options = {
    virtualModules: { afterstate: authoring, "afterstate/kit": kit, zod },
    interopDefault: false,
    tryNative: false,
  };
  let jiti = createJiti(import.meta.url, { ...options, fsCache: privateCache() });
  const load = (file: string): Promise<{ default?: unknown }> =>
    jiti.import<{ default?: unknown }>(file).catch((error: unknown) => {
      // jiti fails when it can't write to its cache. A full disk is not the module's fault, so retry without a cache.
      if (!["ENOSPC", "EDQUOT", "EFBIG"].includes(errorCode(error) ?? "")) throw error;
      jiti = createJiti(import.meta.url, { ...options, fsCache: false });
      return jiti.import(file);
    });
  // jiti caches modules for the life of the process, but each load must see the folder's current files.
  for (const path of Object.keys(jiti.cache)) {
    const inside = relative(realpathSync(folder), path);
    if (!inside.startsWith("..") && !isAbsolute(inside) && !inside.includes("node_modules")) delete jiti.cache[path];
  }
  return async (file) => {
    if (!existsSync(file)) throw new InputError("unreadable_file", "There is no such file.", { file });
    try {
      return (await load(resolve(file))).default;
    } catch (error) {
      const problem = messageOf(error).split("\n")[0]?.trim() ?? "";
      const fix = /Unexpected character '[\uFFFD\0]'/.test(problem) ? " Save code as UTF-8." : "";
      throw new InputError("bad_module", problem + fix, placeInScenarioCode(error, file));
    }
  };
}
