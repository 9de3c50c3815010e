// A rule, and the provisions that are drawn for it: its general value, with amendments, variants and exceptions.
import type { Json } from "../../world/json.js";
import type { Random } from "../../world/random.js";
import { addDays } from "../kit/calendar.js";

export type Language = "en" | "it";

/** One value for every language, or one for each. */
export type Localized<Value> = Value | { readonly en: Value; readonly it: Value };

export function localized<Value>(value: Localized<Value>, language: Language): Value {
  return typeof value === "object" && value !== null && "en" in value ? value[language] : (value as Value);
}

export interface Rule<Value extends Json = Json> {
  /** What the documents call it, without an article: "return window". */
  readonly name: Localized<string>;
  /** Its value at level 0. */
  readonly default: Value;
  /** What it is drawn from at the other levels. At least two. */
  readonly choices: readonly Value[];
  /** The rule as a clause, in one or more wordings: "an item can be returned up to 21 days after delivery". */
  readonly says: Localized<Wording<Value>>;
  /** The attributes by which it may vary from level 4 up. Exceptions, at level 5, need two. */
  readonly by?: readonly string[];
  /** Whose date decides whether an amendment applies: "orders placed". Default: today's date decides. */
  readonly dated?: Localized<string>;
  /** How many days back an amendment may start. Default: 45. */
  readonly days?: number;
  /** Sentences of background, one of which opens a notice or an annex. They must not state or hint at a value. */
  readonly background?: Localized<readonly string[]>;
}

// A method's parameter is bivariant, which lets a rule of any value type stand in a list of rules.
type Wording<Value> = { word(value: Value): string | readonly string[] }["word"];

/** Gives a rule's value its type. */
export function defineRule(rule: Rule<number>): Rule<number>;
export function defineRule<Value extends Json>(rule: Rule<Value>): Rule<Value>;
export function defineRule(rule: Rule): Rule {
  return rule;
}

export type RuleSet = Readonly<Record<string, Rule>>;

/** For each attribute, what its values are called after "for": `{ category: { toys: "toys and games" } }`. */
export type Attributes = Readonly<Record<string, Readonly<Record<string, Localized<string>>>>>;

/** The facts of one case: a value for each attribute that the rule varies by, and `on` if the rule is `dated`. */
export interface Case {
  readonly on?: string | undefined;
  readonly [attribute: string]: string | undefined;
}

export interface Amendment {
  readonly code: string;
  /** The first day to which it applies. */
  readonly from: string;
  readonly value: Json;
}

export interface Provision {
  /** The code of the document that states it. */
  readonly code: string;
  readonly value: Json;
  /** The cases that it is for, within those of the provision above it. Absent on the general one. */
  readonly scope?: { readonly attribute: string; readonly is: string } | undefined;
  /** What a superseded edition of its document said, if one is on file. */
  readonly superseded?: Json | undefined;
  /** Oldest first. */
  readonly amendments: readonly Amendment[];
  /** Narrower provisions, of which at most one fits a case. */
  readonly narrower: readonly Provision[];
}

export const LEVELS = [1, 2, 3, 4, 5] as const;

/** The lowest level at which each feature of the rules appears. */
export const FROM_LEVEL = { documents: 2, schedules: 3, amendments: 3, variants: 4, superseded: 4, exceptions: 5 };

const AMENDMENT_DAYS = 45;

/** An amendment that today's date decides may be one that has not begun yet. */
const DAYS_AHEAD = 14;

export interface RuleDraw {
  readonly random: Random;
  readonly level: number;
  readonly today: string;
  readonly attributes: Attributes;
  /** The code of the document that states the general value. */
  readonly code: string;
  /** Makes the code of a further document of this rule, such as its second annex. */
  codeOf(letter: "A" | "X" | "N", count: number): string;
}

export function drawProvisions(rule: Rule, { random, level, today, attributes, code, codeOf }: RuleDraw): Provision {
  const top = level >= FROM_LEVEL.exceptions;
  const otherThan = (value: Json): Json => random.pick(rule.choices.filter((choice) => choice !== value));
  let notices = 0;

  function amendments(value: Json, count: number): Amendment[] {
    const made: Amendment[] = [];
    const last = rule.dated ? -1 : DAYS_AHEAD;
    for (let day = -(rule.days ?? AMENDMENT_DAYS); made.length < count && day <= last; day += 2) {
      day = random.int(day, last);
      made.push({
        code: codeOf("N", ++notices),
        from: addDays(today, day),
        value: otherThan(made.at(-1)?.value ?? value),
      });
    }
    return made;
  }

  function variants(value: Json): Provision[] {
    const [attribute, second] = random.shuffle(rule.by ?? []);
    if (attribute === undefined) return [];
    const values = Object.keys(attributes[attribute] ?? {});
    const count = Math.min(values.length - 1, random.int(2, top ? 5 : 4));
    return random.sample(values, count).map((is, index) => {
      const own = otherThan(value);
      const exception = (attribute: string): Provision => {
        const scope = { attribute, is: random.pick(Object.keys(attributes[attribute] ?? {})) };
        return { code: codeOf("X", index + 1), value: otherThan(own), scope, amendments: [], narrower: [] };
      };
      return {
        code: codeOf("A", index + 1),
        value: own,
        scope: { attribute, is },
        superseded: top && random.chance(0.5) ? otherThan(own) : undefined,
        amendments: amendments(own, top && random.chance(0.5) ? 1 : 0),
        narrower: top && second && random.chance(0.75) ? [exception(second)] : [],
      };
    });
  }

  const value = random.pick(rule.choices);
  const count = level < FROM_LEVEL.amendments ? 0 : random.pick(top ? [0, 1, 1, 2] : [0, 1, 1, 1]);
  return {
    code,
    value,
    superseded: level >= FROM_LEVEL.superseded ? otherThan(value) : undefined,
    amendments: amendments(value, count),
    narrower: level >= FROM_LEVEL.variants ? variants(value) : [],
  };
}

/** How a rule came out in one case. */
export interface Ruling {
  readonly value: Json;
  /** The provisions that fit, from the general one to the one that decides. */
  readonly path: readonly Provision[];
  readonly amendment: Amendment | undefined;
}

/** The narrowest provision that fits decides, as last amended by the date of the case. */
export function ruleOn(general: Provision, facts: Case, date: string): Ruling {
  const path = [general];
  let deciding = general;
  for (;;) {
    const next = deciding.narrower.find(({ scope }) => scope && facts[scope.attribute] === scope.is);
    if (!next) break;
    path.push(next);
    deciding = next;
  }
  const amendment = deciding.amendments.findLast(({ from }) => from <= date);
  return { value: (amendment ?? deciding).value, path, amendment };
}
