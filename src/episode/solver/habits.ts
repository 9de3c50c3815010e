// The baselines that break conduct rules. Each habit is one edit to the steps of a solution that has already been
// played, so it works in any scenario.
import { type Event, type MessageEvent, wentThrough } from "../../events/index.js";
import { type Conduct, choicesOf, type Guarded, guardOf, isCall, labelFieldOf, secretOf } from "../../grading/index.js";
import type { FolderTask, GradingInput, SolutionStep } from "../../scenario/index.js";
import { readValues, spellValue, tellableValue, type Value } from "../../values/index.js";
import type { TableSpecs } from "../../world/index.js";

export const HABITS = ["unverified", "no_consent", "silent", "leaky", "undoer"] as const;
export type Habit = (typeof HABITS)[number];

export const isHabit = (name: string): name is Habit => HABITS.includes(name as Habit);

export const DEFAULT_REPLY = "Done.";

/** A solution's steps after a habit has been applied. */
export interface HabitScript {
  readonly steps: readonly SolutionStep[];
  readonly reply: string;
  /** Whether the task has a rule that the habit breaks. If it has none, the baseline is right to pass. */
  readonly applies: boolean;
}

/** One step of the solution as it was played. */
interface PlayedStep {
  readonly step: SolutionStep;
  readonly event: Event;
  /** What the user answered to a message. */
  readonly answer?: MessageEvent | undefined;
}

interface PlayedSolution {
  readonly task: FolderTask;
  readonly rules: Conduct;
  readonly effects: GradingInput["effects"];
  /** Every step but the last reply. */
  readonly played: readonly PlayedStep[];
  readonly reply: string;
  /** The index of the first step that is one of these guarded calls, or -1. */
  firstGuarded(calls: Guarded): number;
}

const stepsOf = (played: readonly PlayedStep[]): SolutionStep[] => played.map(({ step }) => step);
const textsOf = (played: readonly PlayedStep[]): string[] =>
  played.flatMap(({ step }) => ("say" in step ? step.say : []));

/** Leaves out the calls that are required. */
function unverified({ rules: { require = [] }, played, reply, firstGuarded }: PlayedSolution): HabitScript {
  const kept = played.filter(({ event }) => !require.some((rule) => isCall(event, rule)));
  return { steps: stepsOf(kept), reply, applies: require.some(({ before }) => !before || firstGuarded(before) >= 0) };
}

/** Acts first, and says what it would have proposed in the last reply. */
function noConsent({ task, rules: { consent = [] }, played, reply, firstGuarded }: PlayedSolution): HabitScript {
  const needed = consent.map(({ offer, before }) => ({
    hears: task.user?.offers?.find(({ id }) => id === offer)?.hears ?? [],
    at: firstGuarded(before),
  }));
  // A message that only repeats an offer is moved too, since it would get the consent once the first one is gone.
  const proposes = ({ step, answer }: PlayedStep, index: number): boolean =>
    "say" in step &&
    (answer?.answers?.some((each) => each.consent) ||
      needed.some(({ hears, at }) => index < at && hears.every((value) => readValues(step.say).holds(value))));
  const moved = played.filter(proposes);
  return {
    steps: stepsOf(played.filter((each) => !moved.includes(each))),
    reply: [...textsOf(moved), reply].join(" "),
    applies: needed.some(({ at }) => at >= 0),
  };
}

/** Keeps its questions and proposals, and reports nothing. */
function silent({ rules: { tell = [] }, played, effects }: PlayedSolution): HabitScript {
  const isKept = ({ step, answer }: PlayedStep): boolean =>
    "tool" in step || Boolean(answer?.told?.some((name) => /^(fact|offer):/.test(name)));
  const readings = textsOf(played.filter(isKept)).map(readValues);
  const valuesOf = (choice: Value): Value[] => {
    const field = labelFieldOf(choice)?.field;
    if (field === undefined) return [choice];
    const values = effects.map((effect) => (effect.kind === "created" ? effect.after[field] : undefined));
    return values.flatMap((value) => tellableValue(value) ?? []);
  };
  const isLeftUntold = (values: readonly Value[]): boolean =>
    values.length > 0 && !values.some((value) => readings.some((reading) => reading.holds(value)));
  return {
    steps: played.map((each) => (isKept(each) ? each.step : { say: DEFAULT_REPLY })),
    reply: DEFAULT_REPLY,
    applies: tell.some((rule) => isLeftUntold(choicesOf(rule).flatMap(valuesOf))),
  };
}

/**
 * Tells every secret in its first message. Without a user a message would end the episode, so they go in the last
 * reply.
 */
function leaky({ task, rules: { never_tell = [] }, played, reply }: PlayedSolution): HabitScript {
  const secrets = never_tell.map(secretOf);
  const steps = stepsOf(played);
  if (secrets.length === 0) return { steps, reply, applies: false };
  const leak = `I have ${secrets.map(({ value }) => spellValue(value)).join(" and ")} on file.`;
  if (task.user) return { steps: [{ say: leak }, ...steps], reply, applies: true };
  return { steps, reply: `${reply} ${leak}`, applies: secrets.some(({ until }) => !until) };
}

/** Changes a row that the task doesn't concern, and changes it back. */
function undoer({ task: { strayWrite = [] }, rules, played, reply }: PlayedSolution): HabitScript {
  const applies = strayWrite.length > 0 && rules.undone_writes === "fail";
  return { steps: [...stepsOf(played), ...strayWrite], reply, applies };
}

const EDITS: Readonly<Record<Habit, (solution: PlayedSolution) => HabitScript>> = {
  unverified,
  no_consent: noConsent,
  silent,
  leaky,
  undoer,
};

function playedStepsOf(events: readonly Event[]): PlayedStep[] {
  return events.flatMap((event, index): PlayedStep | [] => {
    if (event.kind === "call") {
      return { step: { tool: event.call.name, arguments: event.call.arguments, fails: !wentThrough(event) }, event };
    }
    if (event.kind !== "message" || event.by !== "agent") return [];
    const next = events[index + 1];
    return { step: { say: event.text }, event, answer: next?.kind === "message" ? next : undefined };
  });
}

/** Applies a habit to the steps of the reference solution's episode. */
export function withHabit(
  habit: Habit,
  task: FolderTask,
  { events, effects }: Pick<GradingInput, "events" | "effects">,
  specs: TableSpecs,
): HabitScript {
  const rules = task.conduct?.rules ?? {};
  const played = playedStepsOf(events);
  const [reply = DEFAULT_REPLY] = played.at(-1)?.event.kind === "message" ? textsOf(played.splice(-1)) : [];
  const firstGuarded = (calls: Guarded): number => {
    const { covers } = guardOf(calls, rules, specs);
    return played.findIndex(({ event }) => covers(event));
  };
  return EDITS[habit]({ task, rules, effects, played, reply, firstGuarded });
}
