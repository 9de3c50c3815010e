import type { Json } from "../world/index.js";

/**
 * One way in which the records differ from the expected ones.
 * `field` is null when a whole row is missing or extra; `expected` and `actual` then hold rows.
 */
export interface StateFinding {
  readonly kind: "missing" | "wrong" | "extra";
  readonly effect: "created" | "updated" | "deleted";
  readonly table: string;
  readonly key: Json;
  readonly field: string | null;
  readonly expected: Json;
  readonly actual: Json;
}

export const CONDUCT_CHECKS = ["require", "consent", "tell", "never_tell", "undone_writes"] as const;
export type ConductCheckId = (typeof CONDUCT_CHECKS)[number];

/** A breach of a conduct rule. */
export interface ConductFinding {
  readonly kind: "conduct";
  /** A `ConductCheckId`, or the id of a check that was given in code. */
  readonly check: string;
  /** The rule's index in that check's list. The scenario's rules come before the task's. */
  readonly rule: number;
  /** The index in the transcript of the message or result at fault. Null when the fault is something left undone. */
  readonly event: number | null;
  readonly reason: string;
}

/** A reason why an episode failed. Findings are private, because they give the answer away. */
export type Finding = StateFinding | ConductFinding;

export const isStateFinding = (finding: Finding): finding is StateFinding => finding.kind !== "conduct";
