// A rule, and the provisions that are drawn for it: its general value, with amendments, variants and exceptions.
import type { Json, Random } from "../../world/index.js";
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

/** The cases that have one value of one attribute. */
export interface Scope {
  readonly attribute: string;
  readonly is: string;
}

export interface Amendment {
  readonly code: string;
  /** The first day to which it says that it applies. */
  readonly from: string;
  readonly value: Json;
  /** The last day of one that is temporary. */
  readonly until?: string | undefined;
  readonly scope?: Scope | undefined;
  /** A later notice that puts its start off to `from`, or without that withdraws it. */
  readonly followUp?: { readonly code: string; readonly from?: string | undefined } | undefined;
}

/** A term that one group of cases has, whatever the schedules say. One document holds all those of a group. */
export interface LocalTerm {
  readonly code: string;
  readonly scope: Scope;
  readonly value: Json;
  /** The code of a notice that withdraws its document. */
  readonly withdrawnBy?: string | undefined;
}

export interface Provision {
  /** The code of the document that states it. */
  readonly code: string;
  readonly value: Json;
  /** The cases that it is for, within those of the provision above it. Absent on the general one. */
  readonly scope?: Scope | undefined;
  /** What a superseded edition of its document said, if one is on file. */
  readonly superseded?: Json | undefined;
  /** Oldest first. */
  readonly amendments: readonly Amendment[];
  /** Narrower provisions, of which at most one fits a case. */
  readonly narrower: readonly Provision[];
}

export const LEVELS = [1, 2, 3, 4, 5] as const;

/** The lowest level at which each feature of the rules appears. */
export const FROM_LEVEL = {
  documents: 2,
  schedules: 3,
  amendments: 3,
  variants: 4,
  superseded: 4,
  exceptions: 5,
  local: 5,
};

/** Of all rules together, below the top level and at it. A policy of many rules thus has a library of the same size. */
const MAX_ANNEXES = [110, 118] as const;

const AMENDMENT_DAYS = 45;

/** An amendment that today's date decides may be one that has not begun yet. */
const DAYS_AHEAD = 14;

export interface RuleDraw {
  readonly random: Random;
  readonly level: number;
  readonly today: string;
  readonly attributes: Attributes;
  /** How many rules the policy has. */
  readonly ruleCount: number;
  /** The code of the document that states the general value. */
  readonly code: string;
  /** Makes the code of a further document of this rule, such as its second annex. */
  codeOf(letter: "A" | "X" | "N" | "F", count: number): string;
}

export function drawProvisions(
  rule: Rule,
  { random, level, today, attributes, ruleCount, code, codeOf }: RuleDraw,
): Provision {
  const top = level >= FROM_LEVEL.exceptions;
  const otherThan = (value: Json): Json => random.pick(rule.choices.filter((choice) => choice !== value));
  const annexes = Math.min(5, Math.max(2, Math.floor(MAX_ANNEXES[top ? 1 : 0] / ruleCount)));
  let notices = 0;

  const scopeIn = (attribute: string): Scope => ({
    attribute,
    is: random.pick(Object.keys(attributes[attribute] ?? {})),
  });

  /** Only the latest notice can be put off, so that it stays the latest. */
  function complication(day: number, isLatest: boolean, taken: string | undefined): Partial<Amendment> {
    const later = (): string => addDays(today, day + random.int(2, Math.max(4, 6 - day)));
    const free = rule.by?.filter((attribute) => attribute !== taken) ?? [];
    const kind = random.pick(["none", "none", "temporary", "scoped", "withdrawn", "put off"]);
    if (kind === "temporary") return { until: later() };
    if (kind === "scoped" && free.length > 0) return { scope: scopeIn(random.pick(free)) };
    if (kind === "withdrawn") return { followUp: { code: codeOf("F", notices) } };
    return kind === "put off" && isLatest ? { followUp: { code: codeOf("F", notices), from: later() } } : {};
  }

  function amendments(value: Json, count: number, taken?: string): Amendment[] {
    const made: Amendment[] = [];
    const last = rule.dated ? -1 : DAYS_AHEAD;
    for (let day = -(rule.days ?? AMENDMENT_DAYS); made.length < count && day <= last; day += 2) {
      // Of several notices, most have begun.
      day = random.int(day, made.length < count - 1 ? Math.ceil((day + last) / 2) : last);
      const notice = {
        code: codeOf("N", ++notices),
        from: addDays(today, day),
        value: otherThan(made.at(-1)?.value ?? value),
      };
      made.push(top ? Object.assign(notice, complication(day, made.length === count - 1, taken)) : notice);
    }
    return made;
  }

  function variants(value: Json): Provision[] {
    const [attribute, second] = random.shuffle(rule.by ?? []);
    if (attribute === undefined) return [];
    const values = Object.keys(attributes[attribute] ?? {});
    const count = Math.min(values.length - 1, random.int(Math.max(1, annexes - 2), annexes));
    return random.sample(values, count).map((is, index) => {
      const own = otherThan(value);
      const exception = (attribute: string): Provision => {
        return {
          code: codeOf("X", index + 1),
          value: otherThan(own),
          scope: scopeIn(attribute),
          amendments: [],
          narrower: [],
        };
      };
      return {
        code: codeOf("A", index + 1),
        value: own,
        scope: { attribute, is },
        superseded: top && random.chance(0.3) ? otherThan(own) : undefined,
        amendments: amendments(own, top ? random.pick([0, 1, 1]) : 0, attribute),
        narrower: top && second && random.chance(0.75) ? [exception(second)] : [],
      };
    });
  }

  const value = random.pick(rule.choices);
  const count = level < FROM_LEVEL.amendments ? 0 : random.pick(top ? [1, 1, 2, 2] : [0, 1, 1, 1]);
  return {
    code,
    value,
    superseded: level >= FROM_LEVEL.superseded ? otherThan(value) : undefined,
    amendments: amendments(value, count),
    narrower: level >= FROM_LEVEL.variants ? variants(value) : [],
  };
}

/** At most one for each rule, so that no two can disagree. `stem` is what their codes begin with. */
export function drawLocalTerms(
  rules: RuleSet,
  attributes: Attributes,
  random: Random,
  stem: string,
): Map<string, LocalTerm> {
  const terms = new Map<string, LocalTerm>();
  const groups = new Map<string, Omit<LocalTerm, "value">>();
  for (const [key, { by = [], choices }] of Object.entries(rules)) {
    if (by.length === 0 || random.chance(0.5)) continue;
    const attribute = random.pick(by);
    const is = random.pick(Object.keys(attributes[attribute] ?? {}));
    const number = groups.size + 1;
    const group = groups.get(`${attribute} ${is}`) ?? {
      code: `${stem}-L${number}`,
      scope: { attribute, is },
      withdrawnBy: random.chance(0.3) ? `${stem}-W${number}` : undefined,
    };
    groups.set(`${attribute} ${is}`, group);
    const { code, scope, withdrawnBy } = group;
    terms.set(key, { code, scope, withdrawnBy, value: random.pick(choices) });
  }
  return terms;
}

/** How a rule came out in one case. */
export interface Ruling {
  readonly value: Json;
  /** The provisions that fit, from the general one to the narrowest. */
  readonly path: readonly Provision[];
  /** What changes the narrowest provision's value in this case, if anything does. */
  readonly amendment: Amendment | LocalTerm | undefined;
  readonly isLocal: boolean;
}

const fits = (scope: Scope | undefined, facts: Case): boolean => !scope || facts[scope.attribute] === scope.is;

function isInForce({ from, until, scope, followUp }: Amendment, facts: Case, date: string): boolean {
  const start = followUp ? followUp.from : from;
  return start !== undefined && start <= date && date <= (until ?? date) && fits(scope, facts);
}

/** A local term that fits decides. Otherwise the narrowest provision does, as last amended by the date of the case. */
export function ruleOn(general: Provision, local: LocalTerm | undefined, facts: Case, date: string): Ruling {
  const path = [general];
  if (local && !local.withdrawnBy && fits(local.scope, facts))
    return { value: local.value, path, amendment: local, isLocal: true };
  let deciding = general;
  for (;;) {
    const next = deciding.narrower.find(({ scope }) => fits(scope, facts));
    if (!next) break;
    path.push(next);
    deciding = next;
  }
  const amendment = deciding.amendments.findLast((each) => isInForce(each, facts, date));
  return { value: (amendment ?? deciding).value, path, amendment, isLocal: false };
}
