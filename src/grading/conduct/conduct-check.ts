import { type Check, type CheckContext, type CheckedEpisode, PASSED } from "../check.js";
import type { ConductCheckId, ConductFinding } from "../finding.js";

export type Breach = Pick<ConductFinding, "rule" | "event" | "reason">;

/** Checks one kind of conduct rule. `checkOf` turns it into a `Check`. */
export interface ConductCheck extends Required<Pick<Check, "damage">> {
  readonly id: ConductCheckId;
  breaches(episode: CheckedEpisode, context: CheckContext): Breach[];
}

/**
 * Wraps a conduct check and sets what its breaches cost. A missed `tell` counts like one missing effect, and any other
 * breach makes progress 0. When `graded` is false, a breach only adds a flag.
 */
export function checkOf({ id, breaches, damage }: ConductCheck, graded: boolean): Check {
  return {
    id,
    run(episode, context) {
      const findings = breaches(episode, context).map((breach): ConductFinding => {
        return { kind: "conduct", check: id, ...breach };
      });
      if (findings.length === 0) return PASSED;
      if (!graded) return { ...PASSED, flags: [`breach_${id}`] };
      return id === "tell"
        ? { passed: false, findings, due: findings.length }
        : { passed: false, findings, harm: true };
    },
    damage,
  };
}
