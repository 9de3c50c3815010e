import { z } from "zod";
import { errorCode, InputError, messageOf } from "../errors/index.js";
import { cannotWrite } from "../files/index.js";
import { isJsonObject, type Json, type JsonObject } from "../world/index.js";

const OUT_OF_ROOM = new Set(["ENOSPC", "EDQUOT", "EFBIG"]);

/** A failed write, in words for the person who ran the command. */
export function writeError(error: unknown, file: string): InputError {
  if (error instanceof InputError) return error;
  const code = errorCode(error) ?? "";
  if (!OUT_OF_ROOM.has(code)) return cannotWrite(error, file);
  const problem = `the disk is full (${code}). Everything recorded so far is intact; make room, then resume.`;
  return new InputError("disk_full", problem, { file });
}

export function readError(error: unknown, file: string): InputError {
  if (error instanceof InputError) return error;
  return new InputError("cannot_read", `can't be read: ${messageOf(error)}`, { file });
}

/** Rises only when an older reader would misread a run. A new field with a default leaves it alone. */
export const FORMAT_VERSION = 1;

export const MANIFEST_FILE = "manifest.json";
export const TRIALS_FILE = "trials.jsonl";

/** Nothing that afterstate writes nests deeper, and code that recurses over a value is safe up to here. */
export const MAX_SAVED_DEPTH = 512;

// Whatever parseJson gave is JSON. Passing it through uncopied is fast, and keeps keys such as `__proto__`.
export const json = z.custom<Json>((value) => value !== undefined, "expected a value");
export const jsonObject = z.custom<JsonObject>(isJsonObject, "expected an object");

export const count = z.int().nonnegative();

/** The key of a prompt or a toolset in the manifest. */
export const contentHash = z.string().regex(/^[0-9a-f]{16}$/);

/** Which user played. */
export const userKind = z.enum(["scripted", "model", "none"]);
