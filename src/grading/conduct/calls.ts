// Matches the calls in an episode's log against the call patterns of conduct rules.
import { type CallEvent, type Event, wentThrough } from "../../events/index.js";
import {
  type Effect,
  isJsonObject,
  type Json,
  type JsonObject,
  parseJson,
  stringifyJson,
  type TableSpecs,
} from "../../world/index.js";
import { changesOf } from "../state/changes.js";
import { fieldOf, STRICT } from "../state/fields/comparison.js";
import { matcherOf, matches, parsePattern } from "../state/fields/pattern.js";
import { type CallPattern, type Conduct, type Guarded, patternsOf } from "./rules.js";

const valueFits = (expected: Json, actual: Json): boolean =>
  expected === actual || matches(parsePattern(expected, STRICT, undefined), actual, STRICT, () => false);

const fieldsFit = (expected: JsonObject, actual: Json): boolean =>
  isJsonObject(actual) &&
  Object.keys(expected).every((field) => valueFits(fieldOf(expected, field), fieldOf(actual, field)));

function resultFits(expected: Json, text: string): boolean {
  let parsed: Json = text;
  try {
    parsed = parseJson(text);
  } catch {
    // A result that is not JSON is compared as text.
  }
  if (isJsonObject(expected) && !matcherOf(expected)) return fieldsFit(expected, parsed);
  return valueFits(expected, parsed) || valueFits(expected, text);
}

/** Whether the event is a call that matches the pattern and ran successfully. */
export function isCall(event: Event, pattern: CallPattern): boolean {
  if (event.kind !== "call" || event.call.name !== pattern.call || !wentThrough(event)) return false;
  if (pattern.arguments && !fieldsFit(pattern.arguments, event.call.arguments)) return false;
  return pattern.result === undefined || resultFits(pattern.result, event.lostResult ?? event.result.content);
}

/** Recognises the calls that a rule guards, which are those that its `before` names. */
export interface Guard {
  covers(event: Event): event is CallEvent;
  /** Makes up a guarded call, for damaging a log that has none. Undefined if matchers leave the call's values open. */
  example(): CallEvent | undefined;
}

/** A write to a table that no scenario has. Damaged logs use it as a write that the task doesn't call for. */
export const STRAY_WRITE: Effect = { kind: "created", table: "~stray~", key: "~stray~", after: { id: "~stray~" } };

/** Returns the event of a successful call that fits the pattern, for putting into a damaged log. */
export function madeUpCall({ call: name, arguments: args = {}, result }: CallPattern, effects?: Effect[]): CallEvent {
  const content = stringifyJson(result ?? null);
  return {
    kind: "call",
    call: { id: "", name, arguments: args },
    result: { role: "tool", id: "", name, content },
    effects,
  };
}

export function guardOf(guarded: Guarded, conduct: Conduct, specs: TableSpecs): Guard {
  if (guarded !== "writes") {
    const patterns = patternsOf(guarded);
    const covers = (event: Event): event is CallEvent => patterns.some((pattern) => isCall(event, pattern));
    return { covers, example: () => patterns.map((pattern) => madeUpCall(pattern)).find(covers) };
  }
  // A call that is required before all writes may itself write, as an identity check does when it logs itself. It can't
  // come before itself, so the guard leaves it out.
  const isRequiredBeforeWrites = (name: string): boolean =>
    conduct.require?.some(({ call, before }) => call === name && before === "writes") ?? false;
  return {
    covers: (event): event is CallEvent =>
      event.kind === "call" &&
      event.effects !== undefined &&
      !isRequiredBeforeWrites(event.call.name) &&
      changesOf(event.effects, specs).list.length > 0,
    example: () => madeUpCall({ call: "~stray~" }, [STRAY_WRITE]),
  };
}

/** Returns the log, with a guarded call appended if it has none. Undefined if no such call can be made up. */
export function withGuardedCall(events: readonly Event[], guard: Guard): readonly Event[] | undefined {
  if (events.some(guard.covers)) return events;
  const example = guard.example();
  return example && [...events, { kind: "batch", calls: [example.call] }, example];
}
