// What commands write: their output, to a file or stdout, and warnings on stderr.
import { createWriteStream, existsSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { errorCode, InputError } from "../errors/index.js";
import { cannotWrite } from "../files/index.js";
import { plainLine, printableJson } from "../report/index.js";
import { MANIFEST_FILE, TRIALS_FILE } from "../runs/index.js";

/** The terminal codes that go back to the start of the line and erase it. */
export const CLEAR_LINE = "\r\x1b[K";

/** Prints a line for the operator on stderr. */
export function warn(message: string): void {
  // On a terminal, a progress line may have to be erased first.
  process.stderr.write(`${process.stderr.isTTY ? CLEAR_LINE : ""}afterstate: ${plainLine(message)}\n`);
}

/** The file name that means standard output. */
export const STDOUT = "-";

/** Refuses an output file that would replace part of a run. */
export function checkOutputFile(file: string): void {
  if (![MANIFEST_FILE, TRIALS_FILE].includes(basename(file).toLowerCase())) return;
  if (!existsSync(join(dirname(file), MANIFEST_FILE))) return;
  throw new InputError("cannot_write", "is part of a run, and won't be overwritten. Choose another name.", { file });
}

/** Streams text to a file or standard output, with backpressure. */
export async function writeOutput(file: string, text: string | AsyncIterable<string>): Promise<void> {
  checkOutputFile(file);
  const source = typeof text === "string" ? [text] : text;
  try {
    if (file === STDOUT) await pipeline(source, process.stdout, { end: false });
    else {
      mkdirSync(dirname(file), { recursive: true });
      await pipeline(source, createWriteStream(file));
    }
  } catch (error) {
    // A reader such as `head` may stop reading early.
    if (errorCode(error) === "EPIPE") return;
    if (error instanceof InputError || !errorCode(error)) throw error;
    throw cannotWrite(error, file);
  }
}

/** What `--json` prints. */
export const jsonOutput = (value: unknown): string => `${printableJson(value, 2)}\n`;
