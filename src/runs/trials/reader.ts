// Reads `trials.jsonl` line by line, even while it is being written.
import { type FileHandle, open, stat } from "node:fs/promises";
import { join } from "node:path";
import { errorCode, InputError } from "../../errors/index.js";
import { readError, TRIALS_FILE } from "../run-files.js";
import { type Decoded, decodeFindings, decodeHead, decodeTrial, type HeadWithFindings } from "./line.js";
import type { Trial, TrialHead } from "./trial.js";

/** A position in `trials.jsonl`: a byte offset, and the number of the line that it is on. */
export interface Cursor {
  readonly offset: number;
  readonly line: number;
}

/** Where a line is in the file. `length` is in bytes, without the newline. */
export interface LineSpan extends Cursor {
  readonly length: number;
}

export interface TrialEntry<T> {
  readonly trial: T;
  readonly span: LineSpan;
  /** Where to go on reading, now or once the run has grown. */
  readonly next: Cursor;
}

export const FILE_START: Cursor = { offset: 0, line: 1 };

const NEWLINE = 0x0a;
const CHUNK_BYTES = 2 ** 20;
/** Half of the longest string that Node can hold. */
const MAX_LINE_BYTES = 2 ** 28;

function damagedLineError(file: string, line: number, why: string): InputError {
  const problem = `this line is damaged (${why}). Restore it, or delete it and resume the run to play its trial again.`;
  return new InputError("damaged_run", problem, { file, line });
}

/** Undefined when no trial has been written yet. */
async function openTrials(file: string): Promise<FileHandle | undefined> {
  try {
    // Opening a named pipe would block for ever.
    if (!(await stat(file)).isFile()) throw new InputError("bad_run", "is not a file.", { file });
    return await open(file, "r");
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw readError(error, file);
  }
}

async function readInto(handle: FileHandle, file: string, buffer: Buffer, offset: number): Promise<Buffer> {
  let filled = 0;
  try {
    for (let got = 1; got > 0 && filled < buffer.length; filled += got) {
      got = (await handle.read(buffer, filled, buffer.length - filled, offset + filled)).bytesRead;
    }
  } catch (error) {
    throw readError(error, file);
  }
  return buffer.subarray(0, filled);
}

const isBlank = (line: Buffer): boolean => line.every((byte) => byte === 0x20 || byte === 0x09 || byte === 0x0d);

async function* scan<T>(
  dir: string,
  from: Cursor,
  decode: (line: Buffer) => Decoded<T>,
): AsyncGenerator<TrialEntry<T>> {
  const file = join(dir, TRIALS_FILE);
  const handle = await openTrials(file);
  if (!handle) return;
  try {
    let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let { offset, line } = from;
    for (;;) {
      // Each read begins at the start of a line. So when a writer replaces a partial last line, the old and new bytes
      // are never mixed.
      const chunk = await readInto(handle, file, buffer, offset);
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        const bytes = chunk.subarray(start, end);
        const span = { offset, line, length: bytes.length };
        start = end + 1;
        offset += bytes.length + 1;
        line++;
        if (isBlank(bytes)) continue;
        const decoded = decode(bytes);
        if ("damage" in decoded) throw damagedLineError(file, span.line, decoded.damage);
        yield { trial: decoded.trial, span, next: { offset, line } };
      }
      if (chunk.length < buffer.length) {
        // Bytes after the last newline count only if they are a whole trial. Otherwise a crash cut them short, or they
        // are still being written.
        const { length } = chunk.subarray(start);
        const last = decode(chunk.subarray(start));
        if ("trial" in last) yield { ...last, span: { offset, line, length }, next: { offset: offset + length, line } };
        return;
      }
      if (start > 0) continue;
      if (buffer.length >= MAX_LINE_BYTES) throw damagedLineError(file, line, "it is longer than 256 MiB");
      buffer = Buffer.allocUnsafe(buffer.length * 4);
    }
  } finally {
    await handle.close();
  }
}

/** Yields the head of every line, in the order written. This is far faster than `scanTrials`. */
export function scanHeads(dir: string, from: Cursor = FILE_START): AsyncGenerator<TrialEntry<TrialHead>> {
  return scan(dir, from, decodeHead);
}

/** Like `scanHeads`, with the findings of each failure too. */
export function scanFindings(dir: string, from: Cursor = FILE_START): AsyncGenerator<TrialEntry<HeadWithFindings>> {
  return scan(dir, from, decodeFindings);
}

/** Every line in full, in the order written. */
export function scanTrials(dir: string, from: Cursor = FILE_START): AsyncGenerator<TrialEntry<Trial>> {
  return scan(dir, from, decodeTrial);
}

/** Reads in full the trial that a scan found at `span`. */
export async function readTrialAt(dir: string, span: LineSpan): Promise<Trial> {
  const file = join(dir, TRIALS_FILE);
  const handle = await openTrials(file);
  if (!handle) throw new InputError("bad_run", "no such file.", { file });
  try {
    const decoded = decodeTrial(await readInto(handle, file, Buffer.allocUnsafe(span.length), span.offset));
    if ("damage" in decoded) throw damagedLineError(file, span.line, decoded.damage);
    return decoded.trial;
  } finally {
    await handle.close();
  }
}
