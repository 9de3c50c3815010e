import { isScored, type TrialHead } from "../../runs/index.js";

type Role = keyof TrialHead["usage"];

/** Running totals of a run, including what it held before it was resumed. */
export interface RunProgress {
  readonly planned: number;
  /** Trials with a pass or fail. */
  readonly scored: number;
  readonly passed: number;
  /** Trials that this call has given up on, after infrastructure errors. */
  readonly errors: number;
  /** The known cost in US dollars: that of every saved attempt, and what the trials in flight have reported. */
  readonly spentUsd: number;
  /** True if some request had no price or no token counts, so that the real cost is above `spentUsd`. */
  readonly unpriced: boolean;
}

/** Keeps a run's totals. Each update takes constant time. */
export class Progress implements RunProgress {
  scored = 0;
  passed = 0;
  errors = 0;
  spentUsd = 0;
  unpriced = false;

  constructor(
    readonly planned: number,
    /** The roles whose cost is counted. */
    private readonly roles: readonly Role[] = ["agent", "user", "judge"],
  ) {}

  /** Counts a saved attempt. `scored` says whether it is the attempt that gives its trial's score. */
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
