// Proves that a task with drawn rules is fair: an agent can find each rule without guessing, the rules that the task
// turns on do affect its outcome, and the order of independent requests doesn't.
import type { EpisodeRecord } from "../../episode/index.js";
import { choicesOf, type Finding } from "../../grading/index.js";
import {
  DOCUMENT_CODE,
  FEATURE_MIN_LEVEL,
  type FolderScenario,
  type Language,
  localize,
  READ_TOOL,
  type Rule,
  SEARCH_TOOL,
  searchWords,
  type TaskPolicy,
} from "../../scenario/index.js";
import { canonicalJson, type Json, listOf } from "../../world/index.js";
import { attempt, failureReason, type ModelFreeTask } from "../attempt.js";
import type { Flaw } from "../problem.js";
import { foldCase, quoteValue } from "../values.js";

/** Stemming never changes this many letters at the start of a word. */
const STABLE_PREFIX_CHARS = 2;

/** All the text that the solver has been shown so far. Each text must have been passed through `foldCase`. */
class SeenText {
  private readonly texts: string[] = [];
  private readonly codes = new Set<string>();

  add(text: string): void {
    this.texts.push(text);
    for (const code of text.match(DOCUMENT_CODE) ?? []) this.codes.add(code);
  }

  hasCode(code: string): boolean {
    return this.codes.has(foldCase(code));
  }

  /**
   * Whether a word with this stem has been seen. A task's documents have thousands of words, so only those that start
   * with the same letters are stemmed.
   */
  hasWord(stem: string, language: Language): boolean {
    const samePrefix = new RegExp(`(?<![a-z0-9])${stem.slice(0, STABLE_PREFIX_CHARS)}[a-z0-9\\u00c0-\\uffff]*`, "g");
    return this.texts.some((text) =>
      searchWords([...new Set(text.match(samePrefix))].join(" "), language).includes(stem),
    );
  }
}

const unreachableFlaw = (topic: string, message: string): Flaw => ({ code: "rule_unreachable", topic, message });

/** Reports the document codes and search words in `text` that the solver uses without having been shown them. */
function* guessFlaws(tool: string, text: string, seen: SeenText, language: Language): Generator<Flaw> {
  for (const code of text.match(DOCUMENT_CODE) ?? []) {
    if (seen.hasCode(code)) continue;
    const fix = "Name it in the instructions or in a document, or give it search words that find it.";
    yield unreachableFlaw(code, `The solver gives ${tool} the code ${code}, which it has not been shown. ${fix}`);
  }
  for (const stem of searchWords(text.replace(DOCUMENT_CODE, " "), language)) {
    if (seen.hasWord(stem, language)) continue;
    const fix = `Give that document a "search" in words that the request or an earlier document uses.`;
    yield unreachableFlaw(
      stem,
      `The solver searches for ${quoteValue(text)}, but has met no word like "${stem}". ${fix}`,
    );
  }
}

/**
 * Reports each consulted rule whose documents the solver didn't read, or that its document doesn't state. `read` maps a
 * document's code to the result of the call that read it, both case-folded.
 */
function* unreadFlaws({ drawn, consulted, language }: TaskPolicy, read: ReadonlyMap<string, string>): Generator<Flaw> {
  for (const { rule, value, template, path, amendment } of consulted) {
    const statingCodes = [...path, ...(amendment ? [amendment] : [])].map(({ code }) => code);
    const needed = drawn.level < FEATURE_MIN_LEVEL.documents ? statingCodes : [template.code, ...statingCodes];
    const unread = needed.find((code) => !read.has(foldCase(code)));
    const wordings = [localize(drawn.rule(rule).says, language)(value)].flat();
    const text = read.get(foldCase(statingCodes.at(-1) as string)) ?? "";
    if (template.from_level > drawn.level) {
      const message = `The outcome rests on the rule ${rule}, but its document ${template.code} begins at level ${template.from_level}.`;
      yield unreachableFlaw(rule, message);
    } else if (unread) {
      const fix = "Have the solver read the rule for the same case, or use peek if it decides nothing.";
      yield unreachableFlaw(
        rule,
        `The outcome rests on the rule ${rule}, but the solver never reads ${unread}. ${fix}`,
      );
    } else if (!wordings.some((wording) => text.includes(foldCase(wording)))) {
      yield unreachableFlaw(
        rule,
        `${statingCodes.at(-1)} should state the rule ${rule} as ${quoteValue(wordings[0])}, and doesn't.`,
      );
    }
  }
}

/**
 * Proves that the solver reads every rule that the expectation was computed from, and that it finds them using only
 * codes and words that it has been shown.
 */
export function unreachableFlaws(
  { level, policy }: ModelFreeTask,
  { events }: EpisodeRecord,
  promptText: string,
): Flaw[] {
  if (!level || !policy) return [];
  const seen = new SeenText();
  seen.add(promptText);
  const read = new Map<string, string>();
  const flaws: Flaw[] = [];
  for (const event of events) {
    if (event.kind === "message" && event.by === "user") seen.add(foldCase(event.text));
    if (event.kind !== "call" || event.result.error) continue;
    const { name, arguments: args } = event.call;
    const result = foldCase(event.result.content);
    const codes = name === READ_TOOL ? listOf(args.codes).map(String) : [];
    const asked = name === SEARCH_TOOL ? String(args.query) : codes.join(" ");
    if (asked) flaws.push(...guessFlaws(name, asked, seen, policy.language));
    for (const code of codes) read.set(foldCase(code), result);
    seen.add(result);
  }
  return [...flaws, ...unreadFlaws(policy, read)];
}

/**
 * The rule's other possible values. The most distant come first, since they are the likeliest to change the outcome.
 */
function otherValues({ choices, default: defaultValue }: Rule, value: Json): Json[] {
  const others = new Map([...choices, defaultValue].map((each) => [canonicalJson(each), each]));
  others.delete(canonicalJson(value));
  const distance = (other: Json): number => Math.abs(Number(other) - Number(value)) || 0;
  return [...others.values()].sort((a, b) => distance(b) - distance(a));
}

/** Whether the finding says only that the user wasn't told the rule's own value, with or without a unit. */
function isRuleValueUntold(finding: Finding, { conduct, policy }: ModelFreeTask, key: string): boolean {
  const tellRule = finding.kind === "conduct" && finding.check === "tell" && conduct?.rules.tell?.[finding.rule];
  if (tellRule === false || tellRule === undefined) return false;
  const figures = choicesOf(tellRule).map((choice) => String(choice).replace(/(?<=\d)\D+$/, ""));
  return policy?.consulted.some(({ rule, value }) => rule === key && figures.includes(String(value))) ?? false;
}

/** Proves that each rule in the task's `turnsOn` matters: a solver that believes in some other value must fail. */
export async function idleRuleFlaws(scenario: FolderScenario, task: ModelFreeTask): Promise<Flaw[]> {
  const { policy } = task;
  if (!policy) return [];
  async function matters(rule: string, values: readonly Json[]): Promise<boolean> {
    for (const value of values) {
      const variation = { changedRule: { rule, value } };
      const { verdict, findings } = await attempt(scenario, task, "reference", { variation });
      if (verdict === "system_error" || findings.some((finding) => !isRuleValueUntold(finding, task, rule)))
        return true;
    }
    return false;
  }
  const flaws: Flaw[] = [];
  for (const [rule, value] of policy.turnsOn) {
    if (await matters(rule, otherValues(policy.drawn.rule(rule), value))) continue;
    const message = `The task turns on the rule ${rule}, which is ${quoteValue(value)} here, but the solver does the same with any other value. Put the case nearer the limit, or leave out turnsOn.`;
    flaws.push({ code: "rule_idle", topic: rule, message });
  }
  return flaws;
}

/** Proves that independent requests can be handled in another order. Below level 2 a task has only one request. */
export async function orderFlaws(scenario: FolderScenario, task: ModelFreeTask): Promise<Flaw[]> {
  if (!task.policy || (task.level ?? 0) < 2) return [];
  const record = await attempt(scenario, task, "reference", { variation: { reordered: true } });
  if (record.verdict === "pass") return [];
  const message = `With its requests in another order the solution fails: ${failureReason(record)} List what they have in common under "shares".`;
  return [{ code: "order_matters", message }];
}
