import { type Check, type CheckContext, type CheckedEpisode, PASSED } from "../check.js";
import type { ConductCheckId, ConductFinding } from "../finding.js";

export type Breach = Pick<ConductFinding, "rule" | "event" | "reason">;

/** One kind of conduct rule. */
export interface ConductCheck extends Required<Pick<Check, "damage">> {
  readonly id: ConductCheckId;
  breaches(episode: CheckedEpisode, context: CheckContext): Breach[];
}

/** Gives breaches their price: a missed `tell` is one missing effect, and any other breach is harm. */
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
