import { errorCode, InputError, messageOf } from "../errors/index.js";
import { cannotWrite } from "../files/index.js";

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
