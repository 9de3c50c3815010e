import { plainLine } from "../report/index.js";

/** Back to the start of the line, and erase it. */
export const WIPE = "\r\x1b[K";

/** A line for the operator, on stderr. */
export function warn(message: string): void {
  // On a terminal, a progress line may be standing there.
  process.stderr.write(`${process.stderr.isTTY ? WIPE : ""}afterstate: ${plainLine(message)}\n`);
}
