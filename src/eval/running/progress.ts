import { isScored, type TrialHead } from "../../runs/index.js";

type Role = keyof TrialHead["usage"];

/** Running totals of a run, including what it held before it was resumed. */
export interface RunProgress {
  readonly planned: number;
  /** Trials with a pass or fail. */
  readonly scored: number;
  readonly passed: number;
  /** Trials that this call has given up on. */
  readonly errors: number;
  /** The known spend in US dollars: every line on record, and what the trials in flight have reported. */
  readonly spentUsd: number;
  /** Something had no price or no token counts, so more was spent. */
  readonly unpriced: boolean;
}

/** Each update takes constant time. */
export class Progress implements RunProgress {
  scored = 0;
  passed = 0;
  errors = 0;
  spentUsd = 0;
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
