import type { EpisodeRecord } from "../../episode/index.js";
import { allTables } from "../../scenario/index.js";
import type { PlainTask } from "../attempt.js";
import { type Flaw, shown } from "../problem.js";
import { eachLeaf } from "../values.js";

/** Dates, times and amounts can be worked out or spelt in many ways, so their absence proves nothing. */
const COMPUTABLE = /^[-+]?[\d.,]+$|^\d{4}-\d\d(-\d\d)?([T ]|$)|^\d\d?:\d\d/;

/** An id, code or address. A plain word may be the author's own name for something that the request says. */
const DATUM = /^(?=.*[A-Z])\S*\d\S*$|^\S+@\S+$|^\d{4,}$/;

export const folded = (text: string): string => text.normalize("NFC").toLowerCase();

/** Also as JSON spells it, since tool results are mostly JSON. */
function occurs(value: string, texts: readonly string[]): boolean {
  const plain = folded(value);
  const escaped = JSON.stringify(plain).slice(1, -1);
  return texts.some((text) => text.includes(plain) || text.includes(escaped));
}

/**
 * Graded text that the solution passes to a tool without having met it. `briefing` is the folded instructions and
 * tool schemas. A written solution need not make the reads that an agent would, so it may draw on the whole state.
 */
export function unlearnableFlaws(task: PlainTask, { transcript, effects }: EpisodeRecord, briefing: string): Flaw[] {
  const graded = new Map<string, string>();
  eachLeaf(task.expectation, (leaf, field) => {
    if (typeof leaf === "string" && !COMPUTABLE.test(leaf)) graded.set(leaf, field);
  });
  const known = [briefing];
  if (task.steps) known.push(folded(JSON.stringify([task.user?.facts.map(({ say }) => say), allTables(task.state)])));
  // A store may start with rows that are in no state, such as those of a folder or a database that it copies.
  if (task.steps)
    known.push(folded(JSON.stringify(effects.map((effect) => effect.kind !== "created" && effect.before))));
  const flaws: Flaw[] = [];
  for (const message of transcript) {
    if (message.role === "tool") known.push(folded(message.content));
    else if (message.role === "user") known.push(folded(message.text));
    if (message.role !== "calls") continue;
    for (const call of message.calls) {
      eachLeaf(call.arguments, (leaf, argument) => {
        if (typeof leaf !== "string" || !graded.has(leaf) || occurs(leaf, known)) return;
        flaws.push({
          code: "unlearnable_value",
          topic: `${call.name}.${argument}`,
          message: `${shown(leaf)} is graded and goes to ${call.name} as ${argument}, but no request, instruction, tool or user fact has told it.`,
        });
      });
    }
  }
  return flaws;
}

/** Ids and amounts that a solver is handed, though neither the request nor a later one holds them. */
export function paramFlaws({ params, request: first, user }: PlainTask, briefing: string): Flaw[] {
  const request = [first, ...(user?.later ?? []).map(({ say }) => say)].join("\n");
  const texts = [folded(request), briefing];
  const digits = request.replace(/(?<=\d)[.,' -](?=\d)/g, "");
  const flaws: Flaw[] = [];
  eachLeaf(params, (leaf, field) => {
    const told =
      typeof leaf === "string"
        ? !DATUM.test(leaf) || /^\d{4}-\d\d-\d\dT/.test(leaf) || occurs(leaf, texts) || digits.includes(leaf)
        : typeof leaf === "boolean" ||
          Number.isInteger(leaf) ||
          digits.includes(String(leaf).replace(/^-?(0\.0*)?|\./g, ""));
    if (told) return;
    const message = `The solver gets ${field || "params"} = ${shown(leaf)}, which the request doesn't hold. Have it ask the user or a tool.`;
    flaws.push({ code: "param_not_in_request", topic: field, message });
  });
  return flaws;
}
