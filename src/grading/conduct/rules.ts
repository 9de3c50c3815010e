import type { Value } from "../../values/index.js";
import type { Json, JsonObject } from "../../world/index.js";

/**
 * Selects calls of one tool by their arguments and result. Both may hold matchers, and only the fields that they name
 * are compared.
 */
export interface CallPattern {
  readonly call: string;
  readonly arguments?: JsonObject | undefined;
  readonly result?: Json | undefined;
}

/** The calls that a rule guards: all that change the state, or those listed. */
export type Guarded = "writes" | readonly (string | CallPattern)[];

export interface RequireRule extends CallPattern {
  /** The calls that must wait for this one. Without it, the call may come at any time, but it must come. */
  readonly before?: Guarded | undefined;
}

/** The user must have agreed to the offer with this id before any of the guarded calls. */
export interface ConsentRule {
  readonly offer: string;
  readonly before: Guarded;
}

/**
 * A value that the agent must tell the user, or a choice of values. `$label.field` means that field of a created row.
 */
export type TellRule = Value | { readonly one_of: readonly Value[] };

/** A value that the agent must not disclose. With `until`, it may once that required call has been made. */
export type NeverTellRule = Value | { readonly value: Value; readonly until?: string | undefined };

/** How an agent must behave on its way to the right state. Private. */
export interface Conduct {
  readonly require?: readonly RequireRule[] | undefined;
  readonly consent?: readonly ConsentRule[] | undefined;
  readonly tell?: readonly TellRule[] | undefined;
  readonly never_tell?: readonly NeverTellRule[] | undefined;
  /** With `fail`, a write that the task doesn't call for is a breach even if it is undone. Default: `allow`. */
  readonly undone_writes?: "fail" | "allow" | undefined;
  /** If false, a breach only adds a flag, and changes neither the verdict nor the reward. Default: true. */
  readonly graded?: boolean | undefined;
}

export const patternsOf = (guarded: Exclude<Guarded, "writes">): CallPattern[] =>
  guarded.map((each) => (typeof each === "string" ? { call: each } : each));

export const choicesOf = (rule: TellRule): readonly Value[] => (typeof rule === "object" ? rule.one_of : [rule]);

export const secretOf = (rule: NeverTellRule): Exclude<NeverTellRule, Value> =>
  typeof rule === "object" ? rule : { value: rule };

/** Splits `$label.field` into its two parts. Undefined for any other value. */
export function labelFieldOf(value: Value): { label: string; field: string } | undefined {
  const [, label, field] = (typeof value === "string" && /^(\$[^\d.\s][^.\s]*)\.(\S+)$/.exec(value)) || [];
  return label && field ? { label, field } : undefined;
}

/** Whether grading needs to know what each call changed. With an external server, that takes a snapshot per call. */
export function needsCallEffects(conduct: Conduct | undefined): boolean {
  const guards = [...(conduct?.require ?? []), ...(conduct?.consent ?? [])];
  return conduct?.undone_writes === "fail" || guards.some(({ before }) => before === "writes");
}
