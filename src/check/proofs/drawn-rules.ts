// The proofs that a task with drawn rules is hard by its work, and never by a guess.
import type { EpisodeRecord } from "../../episode/index.js";
import { choicesOf, type Finding } from "../../grading/index.js";
import {
  DOCUMENT_CODE,
  type FolderScenario,
  FROM_LEVEL,
  type Language,
  localized,
  READ_TOOL,
  type Rule,
  SEARCH_TOOL,
  searchWords,
  type TaskPolicy,
} from "../../scenario/index.js";
import { canonicalJson, type Json, listOf } from "../../world/index.js";
import { attempt, type PlainTask, whyNot } from "../attempt.js";
import { type Flaw, shown } from "../problem.js";
import { folded } from "./learnable-values.js";

/** Stemming leaves this many of a word's first letters as they are. */
const STEM_START = 2;

/** All that the solver has been shown so far, folded. */
class Seen {
  private readonly texts: string[] = [];
  private readonly codes = new Set<string>();

  add(text: string): void {
    this.texts.push(text);
    for (const code of text.match(DOCUMENT_CODE) ?? []) this.codes.add(code);
  }

  hasCode(code: string): boolean {
    return this.codes.has(folded(code));
  }

  /** Only the words that begin alike are stemmed, since a task's documents run to thousands. */
  hasWord(stem: string, language: Language): boolean {
    const alike = new RegExp(`(?<![a-z0-9])${stem.slice(0, STEM_START)}[a-z0-9\\u00c0-\\uffff]*`, "g");
    return this.texts.some((text) => searchWords([...new Set(text.match(alike))].join(" "), language).includes(stem));
  }
}

const unreachable = (topic: string, message: string): Flaw => ({ code: "rule_unreachable", topic, message });

function* guessFlaws(tool: string, text: string, seen: Seen, language: Language): Generator<Flaw> {
  for (const code of text.match(DOCUMENT_CODE) ?? []) {
    if (seen.hasCode(code)) continue;
    const fix = "Name it in the instructions or in a document, or give it search words that find it.";
    yield unreachable(code, `The solver gives ${tool} the code ${code}, which it has not been shown. ${fix}`);
  }
  for (const stem of searchWords(text.replace(DOCUMENT_CODE, " "), language)) {
    if (seen.hasWord(stem, language)) continue;
    const fix = `Give that document a "search" in words that the request or an earlier document uses.`;
    yield unreachable(stem, `The solver searches for ${shown(text)}, but has met no word like "${stem}". ${fix}`);
  }
}

/** `read` has the folded text of each call that read a document, under that document's code. */
function* unreadFlaws({ drawn, consulted, language }: TaskPolicy, read: ReadonlyMap<string, string>): Generator<Flaw> {
  for (const { rule, value, template, path, amendment } of consulted) {
    const stating = [...path, ...(amendment ? [amendment] : [])].map(({ code }) => code);
    const needed = drawn.level < FROM_LEVEL.documents ? stating : [template.code, ...stating];
    const unread = needed.find((code) => !read.has(folded(code)));
    const wordings = [localized(drawn.rule(rule).says, language)(value)].flat();
    const text = read.get(folded(stating.at(-1) as string)) ?? "";
    if (template.from_level > drawn.level) {
      const message = `The outcome rests on the rule ${rule}, but its document ${template.code} begins at level ${template.from_level}.`;
      yield unreachable(rule, message);
    } else if (unread) {
      const fix = "Have the solver read the rule for the same case, or use peek if it decides nothing.";
      yield unreachable(rule, `The outcome rests on the rule ${rule}, but the solver never reads ${unread}. ${fix}`);
    } else if (!wordings.some((wording) => text.includes(folded(wording)))) {
      yield unreachable(rule, `${stating.at(-1)} should state the rule ${rule} as ${shown(wordings[0])}, and doesn't.`);
    }
  }
}

/** The solver reads every rule that the expectation was computed from, by codes and words that it has been shown. */
export function unreachableFlaws({ level, policy }: PlainTask, { events }: EpisodeRecord, briefing: string): Flaw[] {
  if (!level || !policy) return [];
  const seen = new Seen();
  seen.add(briefing);
  const read = new Map<string, string>();
  const flaws: Flaw[] = [];
  for (const event of events) {
    if (event.kind === "message" && event.by === "user") seen.add(folded(event.text));
    if (event.kind !== "call" || event.result.error) continue;
    const { name, arguments: args } = event.call;
    const result = folded(event.result.content);
    const codes = name === READ_TOOL ? listOf(args.codes).map(String) : [];
    const asked = name === SEARCH_TOOL ? String(args.query) : codes.join(" ");
    if (asked) flaws.push(...guessFlaws(name, asked, seen, policy.language));
    for (const code of codes) read.set(folded(code), result);
    seen.add(result);
  }
  return [...flaws, ...unreadFlaws(policy, read)];
}

/** The farthest first, since those are the likeliest to change the outcome. */
function otherValues({ choices, default: first }: Rule, value: Json): Json[] {
  const others = new Map([...choices, first].map((each) => [canonicalJson(each), each]));
  others.delete(canonicalJson(value));
  const distance = (other: Json): number => Math.abs(Number(other) - Number(value)) || 0;
  return [...others.values()].sort((a, b) => distance(b) - distance(a));
}

/** Whether all that went wrong is that the user was not told the rule's own figure, bare or with a unit. */
function isFigureUntold(finding: Finding, { conduct, policy }: PlainTask, key: string): boolean {
  const told = finding.kind === "conduct" && finding.check === "tell" && conduct?.rules.tell?.[finding.rule];
  if (told === false || told === undefined) return false;
  const figures = choicesOf(told).map((choice) => String(choice).replace(/(?<=\d)\D+$/, ""));
  return policy?.consulted.some(({ rule, value }) => rule === key && figures.includes(String(value))) ?? false;
}

/** For each rule that the task is meant to turn on, a solver that believes some other value fails. */
export async function idleRuleFlaws(scenario: FolderScenario, task: PlainTask): Promise<Flaw[]> {
  const { policy } = task;
  if (!policy) return [];
  async function matters(rule: string, values: readonly Json[]): Promise<boolean> {
    for (const value of values) {
      const variation = { changedRule: { rule, value } };
      const { verdict, findings } = await attempt(scenario, task, "reference", { variation });
      if (verdict === "system_error" || findings.some((finding) => !isFigureUntold(finding, task, rule))) return true;
    }
    return false;
  }
  const flaws: Flaw[] = [];
  for (const [rule, value] of policy.turnsOn) {
    if (await matters(rule, otherValues(policy.drawn.rule(rule), value))) continue;
    const message = `The task turns on the rule ${rule}, which is ${shown(value)} here, but the solver does the same with any other value. Put the case nearer the limit, or leave out turnsOn.`;
    flaws.push({ code: "rule_idle", topic: rule, message });
  }
  return flaws;
}

/** Requests that share nothing can be settled in any order. Below level 2 a task has one request. */
export async function orderFlaws(scenario: FolderScenario, task: PlainTask): Promise<Flaw[]> {
  if (!task.policy || (task.level ?? 0) < 2) return [];
  const record = await attempt(scenario, task, "reference", { variation: { reordered: true } });
  if (record.verdict === "pass") return [];
  const message = `With its requests in another order the solution fails: ${whyNot(record)} List what they have in common under "shares".`;
  return [{ code: "order_matters", message }];
}
