/** Prints one line of a result. A claim that does not hold makes the command exit with 1. */
export function claim(holds: boolean, line: string): void {
  console.log(`${holds ? "ok    " : "FAILED"}  ${line}`);
  if (!holds) process.exitCode = 1;
}
