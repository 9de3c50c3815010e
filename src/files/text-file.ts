// Reads and writes text files, with errors that are worded for the person who owns the file.
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { errorCode, InputError, messageOf } from "../errors/index.js";

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: "There is no such file.",
  EISDIR: "This is a folder, not a file.",
  ELOOP: "This link leads back to itself.",
  EACCES: "Reading it is not permitted.",
};

function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  return bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : "utf-8";
}

/**
 * Decodes UTF-8, or UTF-16 with a BOM, and turns every line ending into `\n`. Returns undefined for any other bytes.
 */
export function decodeText(bytes: Uint8Array): string | undefined {
  try {
    const text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
    return text.includes("\0") ? undefined : text.replace(/\r\n?/g, "\n");
  } catch {
    return undefined;
  }
}

/** Calls `read`, and turns whatever it throws into an `InputError` that names the file. */
export function withReadErrors<Result>(file: string, read: (file: string) => Result): Result {
  try {
    return read(file);
  } catch (error) {
    const reason = REASONS[errorCode(error) ?? ""] ?? messageOf(error);
    throw new InputError("unreadable_file", reason, { file });
  }
}

export function readText(file: string): string {
  const bytes = withReadErrors(file, (path) => readFileSync(path));
  const text = decodeText(bytes);
  if (text !== undefined) return text;
  const lines = bytes.toString("utf8").split(/\r\n?|\n/);
  const line = lines.findIndex((each) => each.includes("\uFFFD") || each.includes("\0")) + 1;
  const excelHint = /\.csv$/i.test(file) ? ', which Excel calls "CSV UTF-8"' : "";
  throw new InputError("bad_encoding", `This is not UTF-8 text. Save the file as UTF-8${excelHint}.`, { file, line });
}

export function cannotWrite(error: unknown, file: string): InputError {
  return new InputError("cannot_write", `can't be written: ${messageOf(error)}`, { file });
}

/**
 * Replaces a file atomically, by writing `tempFile` and renaming it. A reader sees either the old text or the new, even
 * after a crash.
 */
export function replaceFile(file: string, text: string, tempFile: string, mode?: number): void {
  try {
    writeFileSync(tempFile, text, { flush: true, mode });
    renameSync(tempFile, file);
  } catch (error) {
    rmSync(tempFile, { force: true });
    throw error;
  }
}
