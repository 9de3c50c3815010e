// Draws a rule's provisions for one task (its general value, with amendments, annexes and exceptions), and works out
// which of them decides a case.
import type { Json, Random } from "../../world/index.js";
import { addDays } from "../kit/calendar.js";
import { type Attributes, type Case, FEATURE_MIN_LEVEL, type Rule, type RuleSet } from "./rules.js";

/** The cases in which one attribute has one value. */
export interface Scope {
  readonly attribute: string;
  readonly is: string;
}

/** A notice that changes a provision's value from a given date. */
export interface Amendment {
  readonly code: string;
  /** The first day on which the notice says that it applies. `followUp` can override it. */
  readonly from: string;
  readonly value: Json;
  /** The last day on which it applies, if it is temporary. */
  readonly until?: string | undefined;
  /** If set, the notice applies only to these cases. */
  readonly scope?: Scope | undefined;
  /** A later notice that postpones this one's start to `from` or, if it has no `from`, withdraws this one. */
  readonly followUp?: { readonly code: string; readonly from?: string | undefined } | undefined;
}

/**
 * A rule's value for one group of cases, which overrides every provision. It is stated in a local instruction, a
 * document that holds all the terms of that group.
 */
export interface LocalTerm {
  readonly code: string;
  readonly scope: Scope;
  readonly value: Json;
  /** The code of the notice that withdraws its local instruction, if one does. */
  readonly withdrawnBy?: string | undefined;
}

/**
 * A rule's value for some cases. Provisions form a tree: the general one, its annexes, and their exceptions. The hashes
 * of frozen tasks include provisions, so don't rename their fields or those of `Amendment` and `Scope`.
 */
export interface Provision {
  /** The code of the document that states the provision. */
  readonly code: string;
  readonly value: Json;
  /** The cases that it applies to, among those of its parent. The general provision has none. */
  readonly scope?: Scope | undefined;
  /** The value in an old edition of its document, if the library has one. It never applies. */
  readonly superseded?: Json | undefined;
  /** The notices that amend it, oldest first. */
  readonly amendments: readonly Amendment[];
  /** The provisions that override this one for some of its cases. At most one of them fits any case. */
  readonly narrower: readonly Provision[];
}

/**
 * The budget of annexes for all rules together, below level 5 and at level 5. Dividing it among the rules keeps the
 * library about the same size, however many rules a policy has.
 */
const MAX_ANNEXES = [110, 118] as const;

const DEFAULT_AMENDMENT_DAYS = 45;

/** How far in the future an amendment may start, unless its rule is `dated`. */
const MAX_DAYS_AHEAD = 14;

/** What is needed to draw one rule's provisions. */
export interface DrawOptions {
  readonly random: Random;
  readonly level: number;
  readonly today: string;
  readonly attributes: Attributes;
  /** How many rules the policy has. */
  readonly ruleCount: number;
  /** The code of the document that states the general value. */
  readonly code: string;
  /** Makes the code of another document on this rule. The letters stand for annex, exception, notice and follow-up. */
  codeOf(letter: "A" | "X" | "N" | "F", count: number): string;
}

/** Draws a rule's general provision, with the amendments, annexes and exceptions that the level calls for. */
export function drawProvisions(
  rule: Rule,
  { random, level, today, attributes, ruleCount, code, codeOf }: DrawOptions,
): Provision {
  const isTopLevel = level >= FEATURE_MIN_LEVEL.exceptions;
  const otherThan = (value: Json): Json => random.pick(rule.choices.filter((choice) => choice !== value));
  const annexes = Math.min(5, Math.max(2, Math.floor(MAX_ANNEXES[isTopLevel ? 1 : 0] / ruleCount)));
  let notices = 0;

  const scopeIn = (attribute: string): Scope => ({
    attribute,
    is: random.pick(Object.keys(attributes[attribute] ?? {})),
  });

  /**
   * May make a notice temporary, limited in scope, withdrawn or postponed. Only the latest notice can be postponed, so
   * that the notices stay in order. `usedAttribute` is the one that already limits the amended annex.
   */
  function drawComplication(day: number, isLatest: boolean, usedAttribute: string | undefined): Partial<Amendment> {
    const later = (): string => addDays(today, day + random.int(2, Math.max(4, 6 - day)));
    const free = rule.by?.filter((attribute) => attribute !== usedAttribute) ?? [];
    const kind = random.pick(["none", "none", "temporary", "scoped", "withdrawn", "put off"]);
    if (kind === "temporary") return { until: later() };
    if (kind === "scoped" && free.length > 0) return { scope: scopeIn(random.pick(free)) };
    if (kind === "withdrawn") return { followUp: { code: codeOf("F", notices) } };
    return kind === "put off" && isLatest ? { followUp: { code: codeOf("F", notices), from: later() } } : {};
  }

  function drawAmendments(value: Json, count: number, usedAttribute?: string): Amendment[] {
    const drawn: Amendment[] = [];
    const last = rule.dated ? -1 : MAX_DAYS_AHEAD;
    for (let day = -(rule.days ?? DEFAULT_AMENDMENT_DAYS); drawn.length < count && day <= last; day += 2) {
      // A notice that is not the last starts in the first half of the remaining days, so most are already in force.
      day = random.int(day, drawn.length < count - 1 ? Math.ceil((day + last) / 2) : last);
      const notice = {
        code: codeOf("N", ++notices),
        from: addDays(today, day),
        value: otherThan(drawn.at(-1)?.value ?? value),
      };
      drawn.push(
        isTopLevel ? Object.assign(notice, drawComplication(day, drawn.length === count - 1, usedAttribute)) : notice,
      );
    }
    return drawn;
  }

  function drawAnnexes(value: Json): Provision[] {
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
        superseded: isTopLevel && random.chance(0.3) ? otherThan(own) : undefined,
        amendments: drawAmendments(own, isTopLevel ? random.pick([0, 1, 1]) : 0, attribute),
        narrower: isTopLevel && second && random.chance(0.75) ? [exception(second)] : [],
      };
    });
  }

  const value = random.pick(rule.choices);
  const count = level < FEATURE_MIN_LEVEL.amendments ? 0 : random.pick(isTopLevel ? [1, 1, 2, 2] : [0, 1, 1, 1]);
  return {
    code,
    value,
    superseded: level >= FEATURE_MIN_LEVEL.superseded ? otherThan(value) : undefined,
    amendments: drawAmendments(value, count),
    narrower: level >= FEATURE_MIN_LEVEL.variants ? drawAnnexes(value) : [],
  };
}

/**
 * Draws the local terms, at most one for each rule so that no two can conflict. `stem` is the prefix of their
 * documents' codes.
 */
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

/** A rule's value in one case, and where that value comes from. */
export interface RuleResult {
  readonly value: Json;
  /** The provisions that fit the case, from the general one to the narrowest. Only the general one if `isLocal`. */
  readonly path: readonly Provision[];
  /** The notice or local term that overrides the narrowest provision's value in this case, if any. */
  readonly amendment: Amendment | LocalTerm | undefined;
  /** Whether `amendment` is a local term. */
  readonly isLocal: boolean;
}

const fits = (scope: Scope | undefined, facts: Case): boolean => !scope || facts[scope.attribute] === scope.is;

function isInForce({ from, until, scope, followUp }: Amendment, facts: Case, date: string): boolean {
  const start = followUp ? followUp.from : from;
  return start !== undefined && start <= date && date <= (until ?? date) && fits(scope, facts);
}

/**
 * Works out a rule's value for a case. A local term that fits the case decides. Otherwise the narrowest provision that
 * fits does, as amended by the latest notice that is in force on `date`.
 */
export function resolveRule(general: Provision, local: LocalTerm | undefined, facts: Case, date: string): RuleResult {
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
