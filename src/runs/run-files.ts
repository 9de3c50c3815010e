// What the files of a run folder have in common: their names, the format's version, shared schemas, and the errors for
// a failed read or write.
import { z } from "zod";
import { errorCode, InputError, messageOf } from "../errors/index.js";
import { cannotWrite } from "../files/index.js";
import { isJsonObject, type Json, type JsonObject } from "../world/index.js";

const DISK_FULL_CODES = new Set(["ENOSPC", "EDQUOT", "EFBIG"]);

/** Turns a failed write into an error for the person who ran the command. */
export function writeError(error: unknown, file: string): InputError {
  if (error instanceof InputError) return error;
  const code = errorCode(error) ?? "";
  if (!DISK_FULL_CODES.has(code)) return cannotWrite(error, file);
  const problem = `the disk is full (${code}). Everything recorded so far is intact; make room, then resume.`;
  return new InputError("disk_full", problem, { file });
}

export function readError(error: unknown, file: string): InputError {
  if (error instanceof InputError) return error;
  return new InputError("cannot_read", `can't be read: ${messageOf(error)}`, { file });
}

/** Raise this only when an older reader would misread a run. Adding a field with a default doesn't need it. */
export const FORMAT_VERSION = 1;

export const MANIFEST_FILE = "manifest.json";
export const TRIALS_FILE = "trials.jsonl";

/** Nothing that afterstate writes nests deeper, and code that recurses over a value is safe up to here. */
export const MAX_SAVED_DEPTH = 512;

// Values come from `parseJson`, so they are JSON already. Passing them through without a copy is fast, and keeps keys
// such as `__proto__`.
export const json = z.custom<Json>((value) => value !== undefined, "expected a value");
export const jsonObject = z.custom<JsonObject>(isJsonObject, "expected an object");

export const count = z.int().nonnegative();

/** The key of a prompt or a toolset in the manifest. */
export const contentHash = z.string().regex(/^[0-9a-f]{16}$/);

/** Who played the user: the script, a model, or nobody. */
export const userKind = z.enum(["scripted", "model", "none"]);
