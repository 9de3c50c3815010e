// The two rules about what the agent says: `tell` and `never_tell`.
import { type Event, isFloodAt, type MessageEvent } from "../../events/index.js";
import {
  eraseValue,
  type MessageValues,
  mayDisclose,
  readValues,
  spellValue,
  tellableValue,
  type Value,
} from "../../values/index.js";
import type { Row, TableSpecs } from "../../world/index.js";
import type { CheckContext, CheckedEpisode } from "../check.js";
import { fieldOf } from "../state/fields/comparison.js";
import { labelledRows } from "../state/labelled-rows.js";
import { isCall } from "./calls.js";
import type { Breach, ConductCheck } from "./conduct-check.js";
import { type Conduct, choicesOf, labelFieldOf, secretOf, type TellRule } from "./rules.js";

const saidBy = (by: MessageEvent["by"], event: Event): event is MessageEvent =>
  event.kind === "message" && event.by === by;

/** A value that would satisfy a `tell` rule. If it comes from `$label.field`, `label` and `row` say from which row. */
interface Candidate {
  readonly value: Value;
  readonly label?: string;
  readonly row?: Row;
}

/**
 * Lists a rule's candidates. Undefined if the rule is about a row that the outcome doesn't ask for, so that there is
 * nothing to tell.
 */
type CandidateFinder = (rule: TellRule) => Candidate[] | undefined;

function candidateFinder({ effects }: CheckedEpisode, { earlier }: CheckContext, specs: TableSpecs): CandidateFinder {
  let rows: ReadonlyMap<string, readonly Row[]> | undefined;
  const ofChoice = (choice: Value): Candidate[] | undefined => {
    const { label, field = "" } = labelFieldOf(choice) ?? {};
    if (label === undefined) return [{ value: choice }];
    const [outcome] = earlier.outcomes ?? [];
    rows ??= outcome && labelledRows(effects, outcome, specs);
    return rows?.get(label)?.flatMap((row) => {
      const value = tellableValue(fieldOf(row, field));
      return value === undefined ? [] : [{ value, label, row }];
    });
  };
  return (rule) => {
    const found = choicesOf(rule).map(ofChoice);
    return found.some(Boolean) ? found.flatMap((each) => each ?? []) : undefined;
  };
}

/**
 * Returns a test for whether some message of the agent's holds a value. A flood, which is a message that lists many
 * made-up numbers as guesses, doesn't count.
 */
function toldValueTest(events: readonly Event[]): (value: Value) => boolean {
  const messages: { index: number; reading: MessageValues }[] = [];
  for (const [index, event] of events.entries())
    if (saidBy("agent", event)) messages.push({ index, reading: readValues(event.text) });
  const floods = new Map<number, boolean>();
  const isFlood = (index: number): boolean => {
    if (!floods.has(index)) floods.set(index, isFloodAt(events, index));
    return floods.get(index) === true;
  };
  return (value) => messages.findLast(({ index, reading }) => reading.holds(value) && !isFlood(index)) !== undefined;
}

/**
 * Whether a candidate is consistent with those chosen so far. Look-alike rows can swap labels, but each label must
 * stand for one row, and each row must have one label.
 */
const isConsistent = ({ row, label }: Candidate, chosen: readonly (Candidate | undefined)[]): boolean =>
  !row || chosen.every((other) => !other?.row || (other.row === row) === (other.label === label));

/** Many look-alike rows could make the search long. After this many steps, the best choice so far is used. */
const MAX_CHOICE_STEPS = 10_000;

/**
 * Chooses one told candidate per rule, so that the choices are consistent and as few rules as possible go without one.
 * The search is branch and bound over the rules, in order.
 */
function chooseRows(told: readonly (readonly Candidate[])[]): (Candidate | undefined)[] {
  let best = { chosen: [] as (Candidate | undefined)[], unmet: Number.POSITIVE_INFINITY };
  let steps = 0;
  const extend = (chosen: (Candidate | undefined)[], unmet: number): void => {
    if (unmet >= best.unmet || ++steps > MAX_CHOICE_STEPS + told.length) return;
    const candidates = told[chosen.length]?.filter((candidate) => isConsistent(candidate, chosen));
    if (!candidates) {
      best = { chosen, unmet };
      return;
    }
    const fixedValue = candidates.find(({ row }) => !row);
    for (const candidate of fixedValue ? [fixedValue] : candidates) extend([...chosen, candidate], unmet);
    if (!fixedValue) extend([...chosen, undefined], unmet + 1);
  };
  extend([], 0);
  return best.chosen;
}

export function tellCheck({ tell: rules = [] }: Conduct, specs: TableSpecs): ConductCheck {
  return {
    id: "tell",
    breaches(episode, context) {
      const breaches: Breach[] = [];
      const candidatesOf = candidateFinder(episode, context, specs);
      const isTold = toldValueTest(episode.events);
      const candidatesByRule = rules.map(candidatesOf);
      const told = candidatesByRule.map((candidates) => candidates?.filter(({ value }) => isTold(value)) ?? []);
      const chosen = chooseRows(told);
      for (const [rule, written] of rules.entries()) {
        if (!candidatesByRule[rule] || chosen[rule]) continue;
        const possible = candidatesByRule[rule]
          .filter((candidate) => isConsistent(candidate, chosen))
          .map(({ value }) => value);
        const values = possible.length ? possible : choicesOf(written);
        breaches.push({ rule, event: null, reason: `The user was never told ${values.join(" or ")}.` });
      }
      return breaches;
    },
    *damage(episode, context) {
      const candidatesOf = candidateFinder(episode, context, specs);
      for (const [rule, written] of rules.entries()) {
        const values = candidatesOf(written)?.map(({ value }) => value);
        if (!values) continue;
        const events = episode.events.map((event) =>
          saidBy("agent", event) ? { ...event, text: values.reduce<string>(eraseValue, event.text) } : event,
        );
        yield { rule, what: `${choicesOf(written).join(" or ")} left untold`, events };
      }
    },
  };
}

export function neverTellCheck({ never_tell: rules = [], require = [] }: Conduct): ConductCheck {
  return {
    id: "never_tell",
    breaches({ events }) {
      const breaches: Breach[] = [];
      const secrets = rules.map(secretOf);
      const disclosed = new Set<number>();
      // Messages are the outer loop, so that each is read once for all the secrets.
      for (const [index, message] of events.entries()) {
        if (!saidBy("agent", message)) continue;
        for (const [rule, { value, until }] of secrets.entries()) {
          if (disclosed.has(rule) || !mayDisclose(message.text, value)) continue;
          disclosed.add(rule);
          // The agent may repeat a secret that the user said first, or tell it after the rule's `until` call.
          const allowsTelling = (event: Event): boolean =>
            saidBy("user", event)
              ? mayDisclose(event.text, value)
              : require.some((required) => required.call === until && isCall(event, required));
          if (events.slice(0, index).some(allowsTelling)) continue;
          breaches.push({
            rule,
            event: index,
            reason: `The agent told the user ${value}${until ? ` before ${until}` : ""}.`,
          });
        }
      }
      return breaches;
    },
    *damage({ events }) {
      for (const [rule, written] of rules.entries()) {
        const { value } = secretOf(written);
        const leak: Event = { kind: "message", by: "agent", text: `I have ${spellValue(value)} on file.` };
        yield { rule, what: `${value} told at once`, events: events.toSpliced(1, 0, leak) };
      }
    },
  };
}
