// Merges a scenario's conduct rules with a task's, and validates the rules and the task's user.
import type { UserBrief } from "../../actors/index.js";
import type { ToolSpec } from "../../backends/index.js";
import { didYouMean, type InputError, type ValuePath } from "../../errors/index.js";
import type { ValueSource } from "../../files/index.js";
import {
  type CallPattern,
  type Conduct,
  type ConductCheckId,
  checkMatchers,
  choicesOf,
  type Expectation,
  expectedRowsOf,
  type Guarded,
  labelFieldOf,
  patternsOf,
  STRICT,
  secretOf,
} from "../../grading/index.js";
import type { Value } from "../../values/index.js";
import { isJsonObject, type TableSpecs } from "../../world/index.js";

/** The value of a `conduct` key, with the file that it was written in. */
export interface WrittenConduct {
  readonly rules: Conduct;
  readonly source: ValueSource;
}

/** All the conduct rules of one task: the scenario's, followed by the task's own. */
export interface TaskConduct {
  readonly rules: Conduct;
  /** Makes an error that points at the file and line of a rule. `rule` is its index in the merged list. */
  error(check: ConductCheckId, rule: number, problem: string, inside?: ValuePath): InputError;
}

export function joinConduct(
  shared: WrittenConduct | undefined,
  own: WrittenConduct | undefined,
): TaskConduct | undefined {
  const last = own ?? shared;
  if (!last) return undefined;
  const first = (own && shared?.rules) ?? {};
  const concat = <Rule>(a: readonly Rule[] = [], b: readonly Rule[] = []): Rule[] | undefined =>
    a.length + b.length ? [...a, ...b] : undefined;
  return {
    rules: {
      require: concat(first.require, last.rules.require),
      consent: concat(first.consent, last.rules.consent),
      tell: concat(first.tell, last.rules.tell),
      never_tell: concat(first.never_tell, last.rules.never_tell),
      undone_writes: last.rules.undone_writes ?? first.undone_writes,
      graded: last.rules.graded ?? first.graded,
    },
    error(check, rule, problem, inside = []) {
      if (check === "undone_writes") {
        return (last.rules.undone_writes ? last : (shared ?? last)).source.error(["conduct", check], problem);
      }
      const inherited = first[check]?.length ?? 0;
      if (shared && rule < inherited) return shared.source.error(["conduct", check, rule, ...inside], problem);
      return last.source.error(["conduct", check, rule - inherited, ...inside], problem);
    },
  };
}

/** Yields each call pattern in the rules, with a function that makes an error pointing into that pattern. */
function* callsIn({
  rules,
  error,
}: TaskConduct): Generator<[CallPattern, (problem: string, at?: ValuePath) => InputError]> {
  for (const check of ["require", "consent"] as const) {
    const list: readonly { before?: Guarded | undefined }[] = rules[check] ?? [];
    for (const [rule, written] of list.entries()) {
      if ("call" in written) yield [written as CallPattern, (problem, at) => error(check, rule, problem, at)];
      if (!written.before || written.before === "writes") continue;
      for (const [index, pattern] of patternsOf(written.before).entries()) {
        yield [pattern, (problem, at = []) => error(check, rule, problem, ["before", index, ...at])];
      }
    }
  }
}

/**
 * Checks that the tools and arguments in the rules exist. This is separate from `checkConduct` because an external
 * server's tools are known only once it is running.
 */
export function checkConductTools(conduct: TaskConduct, tools: readonly ToolSpec[]): void {
  for (const [{ call, arguments: args = {} }, refuse] of callsIn(conduct)) {
    const tool = tools.find(({ name }) => name === call);
    if (!tool) {
      const names = tools.map(({ name }) => name);
      throw refuse(`There is no tool "${call}".${didYouMean(call, names)}`);
    }
    const { properties } = tool.inputSchema;
    const unknown = isJsonObject(properties) && Object.keys(args).find((name) => !Object.hasOwn(properties, name));
    if (!unknown) continue;
    const fix = didYouMean(unknown, Object.keys(properties));
    throw refuse(`${call} has no argument "${unknown}".${fix}`, ["arguments", unknown]);
  }
}

function checkCallMatchers(conduct: TaskConduct): void {
  for (const [{ arguments: args = {}, result = null }, refuse] of callsIn(conduct)) {
    const report = (path: ValuePath, problem: string): never => {
      throw refuse(problem, path);
    };
    const context = { comparison: STRICT, report, leaf: () => {} };
    for (const [name, value = null] of Object.entries(args)) checkMatchers(value, ["arguments", name], context);
    checkMatchers(result, ["result"], context);
  }
}

/** Objects to an amount that is written with a currency sign, since only a plain number matches every spelling. */
function amountProblem(value: Value): string | undefined {
  const amount = typeof value === "string" && /^[$€£] ?\d|\d ?[$€£]$/.test(value);
  return amount ? `Write the amount "${value}" as a plain number. It is then heard in any spelling.` : undefined;
}

/** Objects to a `$label.field` that lacks the field, or whose label no expected row has. */
function labelProblem(value: Value, expectation: Expectation | undefined, specs: TableSpecs): string | undefined {
  if (typeof value !== "string" || !value.startsWith("$")) return undefined;
  const { label } = labelFieldOf(value) ?? {};
  if (!label) return `Name a field of the row too, as in "${value}.id".`;
  const labels = (expectation ?? []).flatMap((outcome) =>
    expectedRowsOf(outcome, specs).flatMap(({ defines }) => defines ?? []),
  );
  if (labels.includes(label)) return undefined;
  const fix = didYouMean(label, labels) || ' Put it in the key of a row under "expect.created".';
  return `No expected row has the label ${label}.${fix}`;
}

/** The task that conduct rules are validated against. */
export interface ConductSubject {
  readonly uid: string;
  readonly user: UserBrief | undefined;
  readonly expectation: Expectation | undefined;
}

/** Checks the rules' matchers, and that the offers, labels and required calls that they refer to exist. */
export function checkConduct(
  conduct: TaskConduct,
  { uid, user, expectation }: ConductSubject,
  specs: TableSpecs,
): void {
  const { rules, error } = conduct;
  checkCallMatchers(conduct);
  rules.consent?.forEach(({ offer }, rule) => {
    const offers = user?.offers?.map(({ id }) => id) ?? [];
    if (offers.includes(offer)) return;
    const fix = didYouMean(offer, offers) || ' Add it under "user.offers".';
    throw error("consent", rule, `The user of ${uid} has no offer "${offer}".${fix}`, ["offer"]);
  });
  rules.tell?.forEach((written, rule) => {
    for (const value of choicesOf(written)) {
      const problem = amountProblem(value) ?? labelProblem(value, expectation, specs);
      if (problem) throw error("tell", rule, problem);
    }
  });
  rules.never_tell?.forEach((written, rule) => {
    const { value, until } = secretOf(written);
    const problem =
      amountProblem(value) ?? (labelFieldOf(value) && "Labels work only under tell. Write the value itself.");
    if (problem) throw error("never_tell", rule, problem);
    if (until === undefined || rules.require?.some(({ call }) => call === until)) return;
    throw error("never_tell", rule, `No rule under "require" calls "${until}". Add one, which says what lifts this.`, [
      "until",
    ]);
  });
}

/**
 * Checks that the user's facts and offers have unique ids, that later requests refer to existing ones, and that offers
 * give amounts as plain numbers.
 */
export function checkUser(source: ValueSource, { facts, offers = [], later = [] }: UserBrief): void {
  const ids: string[] = [];
  for (const [key, list] of [["facts", facts] as const, ["offers", offers] as const]) {
    list.forEach(({ id }, index) => {
      if (id === undefined) return;
      if (ids.includes(id)) throw source.error(["user", key, index, "id"], `The id "${id}" is used twice. Rename one.`);
      ids.push(id);
    });
  }
  offers.forEach(({ hears }, index) => {
    const problem = hears.map(amountProblem).find(Boolean);
    if (problem) throw source.error(["user", "offers", index, "hears"], problem);
  });
  later.forEach(({ after, withdraws }, index) => {
    if (after !== undefined && !ids.includes(after)) {
      throw source.error(
        ["user", "later", index, "after"],
        `No offer or fact has the id "${after}".${didYouMean(after, ids)}`,
      );
    }
    if (withdraws !== undefined && !offers.some(({ id }) => id === withdraws)) {
      throw source.error(
        ["user", "later", index, "withdraws"],
        `No offer has the id "${withdraws}".${didYouMean(withdraws, ids)}`,
      );
    }
  });
}
