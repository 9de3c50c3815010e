import type { Outcome } from "../../cells.js";
import type { RecordPair } from "../../record-pairs.js";

export type Status = Outcome | RecordPair["status"];

/** Each status has a symbol and a word as well as a colour, so that it can be read without the colour. */
export const STATUS_STYLES: Record<Status, readonly [sign: string, word: string, tone: string]> = {
  pass: ["✓", "Pass", "good"],
  fail: ["✕", "Fail", "bad"],
  system_error: ["!", "Error", "warn"],
  interrupted: ["‖", "Interrupted", "plain"],
  not_run: ["·", "Not run", "plain"],
  right: ["✓", "As expected", "good"],
  wrong: ["≠", "Wrong", "bad"],
  missing: ["−", "Missing", "bad"],
  extra: ["+", "Extra", "bad"],
  ungraded: ["·", "Not graded", "plain"],
};

export function Badge({ status, children }: { status: Status; children?: string }) {
  const [sign, word, tone] = STATUS_STYLES[status];
  return (
    <span class={`badge ${tone}`}>
      <span aria-hidden="true">{sign}</span> {children ?? word}
    </span>
  );
}
