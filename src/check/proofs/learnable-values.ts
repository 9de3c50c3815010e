// Warns of values that the solution uses although an agent would have no way to learn them.
import type { EpisodeRecord } from "../../episode/index.js";
import { allTables } from "../../scenario/index.js";
import type { ModelFreeTask } from "../attempt.js";
import type { Flaw } from "../problem.js";
import { eachLeaf, foldCase, quoteValue } from "../values.js";

/** Matches dates, times and amounts. They can be computed or spelt in many ways, so their absence proves nothing. */
const COMPUTABLE = /^[-+]?[\d.,]+$|^\d{4}-\d\d(-\d\d)?([T ]|$)|^\d\d?:\d\d/;

/**
 * Matches an id, a code or an email address. Ordinary words are not checked, because one may be the author's own label
 * for something that the request says in other words.
 */
const IDENTIFIER = /^(?=.*[A-Z])\S*\d\S*$|^\S+@\S+$|^\d{4,}$/;

/** Whether a text contains the value, either as it is or JSON-escaped, since most tool results are JSON. */
function occursIn(value: string, texts: readonly string[]): boolean {
  const plain = foldCase(value);
  const escaped = JSON.stringify(plain).slice(1, -1);
  return texts.some((text) => text.includes(plain) || text.includes(escaped));
}

/**
 * Reports graded text that the solution passes to a tool without having been shown it. `promptText` holds the
 * case-folded instructions and tool schemas. A solution of written steps need not make the reads that an agent would,
 * so for such a solution the whole starting state and the user's facts count as shown.
 */
export function unlearnableFlaws(
  task: ModelFreeTask,
  { transcript, effects }: EpisodeRecord,
  promptText: string,
): Flaw[] {
  const graded = new Map<string, string>();
  eachLeaf(task.expectation, (leaf, field) => {
    if (typeof leaf === "string" && !COMPUTABLE.test(leaf)) graded.set(leaf, field);
  });
  const known = [promptText];
  if (task.steps) known.push(foldCase(JSON.stringify([task.user?.facts.map(({ say }) => say), allTables(task.state)])));
  // A store may start with rows that the task's state lacks, such as those of a folder or database that it copies.
  if (task.steps)
    known.push(foldCase(JSON.stringify(effects.map((effect) => effect.kind !== "created" && effect.before))));
  const flaws: Flaw[] = [];
  for (const message of transcript) {
    if (message.role === "tool") known.push(foldCase(message.content));
    else if (message.role === "user") known.push(foldCase(message.text));
    if (message.role !== "calls") continue;
    for (const call of message.calls) {
      eachLeaf(call.arguments, (leaf, argument) => {
        if (typeof leaf !== "string" || !graded.has(leaf) || occursIn(leaf, known)) return;
        flaws.push({
          code: "unlearnable_value",
          topic: `${call.name}.${argument}`,
          message: `${quoteValue(leaf)} is graded and goes to ${call.name} as ${argument}, but no request, instruction, tool or user fact has told it.`,
        });
      });
    }
  }
  return flaws;
}

/**
 * Reports ids and amounts in a solver's params that appear in neither the user's requests nor the instructions and
 * tools.
 */
export function paramFlaws({ params, request: firstRequest, user }: ModelFreeTask, promptText: string): Flaw[] {
  const request = [firstRequest, ...(user?.later ?? []).map(({ say }) => say)].join("\n");
  const texts = [foldCase(request), promptText];
  const digits = request.replace(/(?<=\d)[.,' -](?=\d)/g, "");
  const flaws: Flaw[] = [];
  eachLeaf(params, (leaf, field) => {
    const isKnown =
      typeof leaf === "string"
        ? !IDENTIFIER.test(leaf) || /^\d{4}-\d\d-\d\dT/.test(leaf) || occursIn(leaf, texts) || digits.includes(leaf)
        : typeof leaf === "boolean" ||
          Number.isInteger(leaf) ||
          digits.includes(String(leaf).replace(/^-?(0\.0*)?|\./g, ""));
    if (isKnown) return;
    const message = `The solver gets ${field || "params"} = ${quoteValue(leaf)}, which the request doesn't hold. Have it ask the user or a tool.`;
    flaws.push({ code: "param_not_in_request", topic: field, message });
  });
  return flaws;
}
