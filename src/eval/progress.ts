import { isScored, type TrialHead } from "../runs/index.js";

type Role = keyof TrialHead["usage"];

/** Running totals of a run, earlier sittings included. Each update takes constant time. */
export class Progress {
  /** Trials with a pass or fail. */
  scored = 0;
  passed = 0;
  /** Trials that this sitting has given up on. */
  errors = 0;
  /** The known spend in US dollars: every line on record, and what the trials in flight have reported. */
  spentUsd = 0;
  /** Something had no price or no token counts, so more was spent. */
  unpriced = false;

  constructor(
    readonly planned: number,
    /** Whose spend counts. */
    private readonly roles: readonly Role[] = ["agent", "user", "judge"],
  ) {}

  /** Takes a line of the run, and whether it is its trial's score. */
  add(line: TrialHead, scored: boolean): void {
    for (const role of this.roles) {
      const cost = line.usage[role].cost_usd;
      if (cost === null) this.unpriced = true;
      else this.spentUsd += cost;
    }
    if (!scored || !isScored(line.verdict)) return;
    this.scored++;
    if (line.verdict === "pass") this.passed++;
  }
}
