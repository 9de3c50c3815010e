import { renameSync, rmSync, writeFileSync } from "node:fs";
import { InputError, messageOf } from "../errors/index.js";
import { stringifyJson } from "../world/index.js";

export function cannotWrite(error: unknown, file: string): InputError {
  return new InputError("cannot_write", `can't be written: ${messageOf(error)}`, { file });
}

/** JSON as it stands in a file that people may read. */
export const jsonFileText = (value: unknown): string => `${stringifyJson(value, 2)}\n`;

/** Replaces a file in one step, by way of `draft`: a reader, or a crash, finds the old text or the new one. */
export function replaceFile(file: string, text: string, draft: string, mode?: number): void {
  try {
    writeFileSync(draft, text, { flush: true, mode });
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
