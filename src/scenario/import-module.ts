import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve } from "node:path";
import { createJiti } from "jiti";
import * as zod from "zod";
import { InputError, type Place } from "../errors/input-error.js";
import { messageOf } from "../errors/stage-error.js";
import * as authoring from "./authoring.js";
import * as kit from "./kit/index.js";

/** The innermost frame of the error that lies in the scenario's own code. */
export function placeOf(error: unknown, file: string): Place {
  const folder = dirname(resolve(file));
  const text = error instanceof Error ? `${error.message}\n${error.stack}` : "";
  const at = text.indexOf(folder);
  const [, path, line] = (at >= 0 && /^(.+?\.[cm]?[jt]s):(\d+):\d+/.exec(text.slice(at))) || [];
  return path ? { file: path === resolve(file) ? file : path, line: Number(line) } : { file };
}

/** Loads a scenario's modules and returns a module's default export. */
export type Importer = (file: string) => Promise<unknown>;

/**
 * Scenario code gets this process's own `afterstate` and `zod`, so it works outside any npm project and
 * `ToolError` is one class.
 */
export function createImporter(folder: string): Importer {
  const jiti = createJiti(import.meta.url, {
    virtualModules: { afterstate: authoring, "afterstate/kit": kit, zod },
    interopDefault: false,
    tryNative: false,
  });
  // jiti keeps modules for the life of the process, and each load must see the folder as it is now.
  for (const path of Object.keys(jiti.cache)) {
    const inside = relative(realpathSync(folder), path);
    if (!inside.startsWith("..") && !isAbsolute(inside) && !inside.includes("node_modules")) delete jiti.cache[path];
  }
  return async (file) => {
    if (!existsSync(file)) throw new InputError("unreadable_file", "There is no such file.", { file });
    try {
      return (await jiti.import<{ default?: unknown }>(resolve(file))).default;
    } catch (error) {
      throw new InputError("bad_module", messageOf(error).split("\n")[0]?.trim() ?? "", placeOf(error, file));
    }
  };
}
