// The rules that a scenario's author defines, and the levels at which each kind of document about them appears.
import type { Json } from "../../world/index.js";

/** A language in which documents and the scripted user's lines can be written: English or Italian. */
export type Language = "en" | "it";

/** Either one value for all languages, or `{ en, it }` with a value for each. */
export type Localized<Value> = Value | { readonly en: Value; readonly it: Value };

/** Picks the value for a language. */
export function localize<Value>(value: Localized<Value>, language: Language): Value {
  return typeof value === "object" && value !== null && "en" in value ? value[language] : (value as Value);
}

/** A rule of the business, such as a fee or a time limit. Above level 0, its value is drawn anew for each task. */
export interface Rule<Value extends Json = Json> {
  /** What the documents call the rule, without an article, such as "return window". */
  readonly name: Localized<string>;
  /** The rule's value at level 0. */
  readonly default: Value;
  /** The values that levels 1 to 5 draw from. At least two must differ. */
  readonly choices: readonly Value[];
  /**
   * States the rule for a given value, as a clause such as "an item can be returned up to 21 days after delivery".
   * Return a list to have one of several wordings picked.
   */
  readonly says: Localized<Wording<Value>>;
  /**
   * The attributes of the policy by which the value may vary. With one, the rule gets annexes from level 4. With two,
   * it also gets exceptions at level 5.
   */
  readonly by?: readonly string[];
  /**
   * Set this if the date of an event, rather than today's date, decides whether an amendment applies. It names the
   * event for the documents, as in "orders placed". Every lookup must then pass that date as `on`.
   */
  readonly dated?: Localized<string>;
  /** How many days before today an amendment may start. Default: 45. */
  readonly days?: number;
  /**
   * Background sentences, one of which opens each notice or annex on this rule. They must not state or hint at a value.
   */
  readonly background?: Localized<readonly string[]>;
}

// This is declared as a method because a method's parameter is bivariant, so rules with different types of value fit in
// one `RuleSet`.
type Wording<Value> = { word(value: Value): string | readonly string[] }["word"];

/**
 * Defines a rule with a numeric value, to be listed under `rules` in `definePolicy`.
 *
 * @example
 * const lostFee = defineRule({
 *   name: "fee for a lost item",
 *   default: 20,
 *   choices: [15, 20, 25, 30],
 *   says: (dollars) => `a lost item costs $${dollars}`,
 * });
 */
export function defineRule(rule: Rule<number>): Rule<number>;
/** Defines a rule whose value is of any JSON type, to be listed under `rules` in `definePolicy`. */
export function defineRule<Value extends Json>(rule: Rule<Value>): Rule<Value>;
export function defineRule(rule: Rule): Rule {
  return rule;
}

export type RuleSet = Readonly<Record<string, Rule>>;

/**
 * The attributes by which rules can vary. Each maps its values to the words that documents put after "for", as in
 * `{ category: { toys: "toys and games" } }`.
 */
export type Attributes = Readonly<Record<string, Readonly<Record<string, Localized<string>>>>>;

/** The facts of the case that a rule is looked up for: a value for each attribute in the rule's `by`. */
export interface Case {
  /** The date of the event, which is required if the rule is `dated`. */
  readonly on?: string | undefined;
  readonly [attribute: string]: string | undefined;
}

/** The levels at which rules are drawn: every level but 0. */
export const LEVELS = [1, 2, 3, 4, 5] as const;

/** The lowest level at which each feature of a policy appears. */
export const FEATURE_MIN_LEVEL = {
  /** Each procedure is a separate document, instead of a section of one handbook. */
  documents: 2,
  /** Values move out of a procedure's text into its schedule. */
  schedules: 3,
  /** Notices change values from a given date. */
  amendments: 3,
  /** Annexes give other values for some cases. */
  variants: 4,
  /** Old editions, with outdated values, are in the library too. */
  superseded: 4,
  /** Exceptions override annexes, and notices can be temporary, limited in scope, postponed or withdrawn. */
  exceptions: 5,
  /** Local instructions override everything else for one group of cases. */
  local: 5,
};
