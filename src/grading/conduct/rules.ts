import type { Value } from "../../values/index.js";
import type { Json, JsonObject } from "../../world/index.js";

/** The calls of a tool whose arguments and result fit. Both take the grader's matchers, and name only what matters. */
export interface CallPattern {
  readonly call: string;
  readonly arguments?: JsonObject | undefined;
  readonly result?: Json | undefined;
}

/** The calls that a rule guards: all that change the state, or those listed. */
export type Guarded = "writes" | readonly (string | CallPattern)[];

export interface RequireRule extends CallPattern {
  /** Default: the call may come at any time, but it must come. */
  readonly before?: Guarded | undefined;
}

export interface ConsentRule {
  readonly offer: string;
  readonly before: Guarded;
}

/** `$label.field` stands for that field of a created row. */
export type TellRule = Value | { readonly one_of: readonly Value[] };

export type NeverTellRule = Value | { readonly value: Value; readonly until?: string | undefined };

/** How an agent must behave on its way to the right state. Private. */
export interface Conduct {
  readonly require?: readonly RequireRule[] | undefined;
  readonly consent?: readonly ConsentRule[] | undefined;
  readonly tell?: readonly TellRule[] | undefined;
  readonly never_tell?: readonly NeverTellRule[] | undefined;
  /** Default: `allow`. */
  readonly undone_writes?: "fail" | "allow" | undefined;
  /** False shows a breach as a flag, and leaves the verdict and the reward alone. Default: true. */
  readonly graded?: boolean | undefined;
}

export const patternsOf = (guarded: Exclude<Guarded, "writes">): CallPattern[] =>
  guarded.map((each) => (typeof each === "string" ? { call: each } : each));

export const choicesOf = (rule: TellRule): readonly Value[] => (typeof rule === "object" ? rule.one_of : [rule]);

export const secretOf = (rule: NeverTellRule): Exclude<NeverTellRule, Value> =>
  typeof rule === "object" ? rule : { value: rule };

/** The two parts of `$label.field`. */
export function labelFieldOf(value: Value): { label: string; field: string } | undefined {
  const [, label, field] = (typeof value === "string" && /^(\$[^\d.\s][^.\s]*)\.(\S+)$/.exec(value)) || [];
  return label && field ? { label, field } : undefined;
}

/** Whether grading needs to know what each call changed, which costs an external server a snapshot for each call. */
export function needsCallEffects(conduct: Conduct | undefined): boolean {
  const guards = [...(conduct?.require ?? []), ...(conduct?.consent ?? [])];
  return conduct?.undone_writes === "fail" || guards.some(({ before }) => before === "writes");
}
