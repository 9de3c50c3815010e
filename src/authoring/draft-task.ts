// Turns a conversation into a task file. The calls become the solution, and the effects of replaying them become the
// expectation.
import { clockColumns, columnName, differingColumns, isKeyColumn, type WrittenColumn } from "../check/index.js";
import { EPISODE_LIMITS } from "../episode/index.js";
import { InputError } from "../errors/index.js";
import { yamlText } from "../files/index.js";
import {
  type Conduct,
  changesNothing,
  choicesOf,
  labelFieldOf,
  type Outcome,
  outcomeOf,
  UNCHANGED,
} from "../grading/index.js";
import { explainUnseenWrites, type FolderScenario, type FolderTask, type Split } from "../scenario/index.js";
import { isJsonObject, type Json, type JsonObject, ownValue, type Row, stringifyJson } from "../world/index.js";
import type { Conversation } from "./conversation.js";
import { replayCalls } from "./replay-calls.js";
import { scriptedUserFrom } from "./scripted-user.js";
import { resultDiffers } from "./tool-results.js";

export interface DraftOptions {
  /** The task in which the conversation took place. The new task inherits its rows, clock, user and conduct rules. */
  readonly base?: FolderTask | undefined;
  /** Default: the base task's, or `test`. */
  readonly split?: Split | undefined;
  readonly description?: string;
}

export interface Draft {
  /** The YAML text of the task file. */
  readonly text: string;
  /** Things that the author should review. They are also written as comments at the top of the file. */
  readonly notes: readonly string[];
}

/** A placeholder task for recording and replaying, with no conduct rules and a very high turn limit. */
export function recordingTask({ name, parts }: FolderScenario, request: string, base?: FolderTask): FolderTask {
  return {
    uid: `${name}:recording`,
    split: "test",
    tags: [],
    needsJudge: false,
    maxTurns: 1000,
    file: parts.file,
    request,
    state: base?.state ?? parts.state,
    user: base?.user,
    expectation: [UNCHANGED],
  };
}

/**
 * The rows that a task adds to, or changes in, the scenario's base rows. Throws InputError for a task that a task file
 * can't express.
 */
export function taskRows({ parts }: FolderScenario, { uid, level, state }: FolderTask): Record<string, Row[]> {
  const refuse = (why: string): InputError => new InputError("not_writable", `${uid} ${why}, which a task file can't.`);
  if (level) throw refuse(`has the rules and documents of level ${level}`);
  const tables = new Map<string, Row[]>();
  for (const [table, overlay] of state.snapshot.overlays) {
    const rows = [...overlay].flatMap(([mapKey, row]) => {
      const before = state.snapshot.base.get(table)?.get(mapKey);
      if (!row && before) throw refuse(`removes a row of ${table}`);
      // A task's row is merged over the scenario's, so a field that the task's row lacks must be set to null.
      const nulledFields = Object.keys(before ?? {}).map((field) => [field, null]);
      return row ? [{ ...Object.fromEntries(nulledFields), ...row }] : [];
    });
    if (rows.length) tables.set(table, rows);
  }
  for (const [table, rows] of Object.entries(state.keyless)) {
    const added = rows.slice(ownValue(parts.state.keyless, table)?.length ?? 0);
    if (added.length) tables.set(table, added);
  }
  return Object.fromEntries(tables);
}

/**
 * The conduct rules that the task adds to the scenario's. A `tell` rule that refers to a label is dropped with a note,
 * because the new expectation has other labels.
 */
function taskConduct({ parts }: FolderScenario, { conduct }: FolderTask, notes: string[]): Conduct | undefined {
  const shared: Conduct = parts.config.conduct ?? {};
  const { require, consent, tell, never_tell, undone_writes, graded } = conduct?.rules ?? {};
  const ownTell = tell?.slice(shared.tell?.length) ?? [];
  const withoutLabels = ownTell.filter((rule) => !choicesOf(rule).some(labelFieldOf));
  if (withoutLabels.length < ownTell.length) notes.push('A "tell" rule that named a new row by its label is left out.');
  return omitEmpty({
    require: require?.slice(shared.require?.length),
    consent: consent?.slice(shared.consent?.length),
    tell: withoutLabels,
    never_tell: never_tell?.slice(shared.never_tell?.length),
    undone_writes: undone_writes === shared.undone_writes ? undefined : undone_writes,
    graded: graded === shared.graded ? undefined : graded,
  });
}

/** Drops the keys whose values are undefined, empty lists or empty objects. Returns undefined if no key is left. */
function omitEmpty<Keys extends object>(keys: Keys): Keys | undefined {
  const hasContent = (value: unknown): boolean =>
    value !== undefined && (typeof value !== "object" || value === null || Object.keys(value).length > 0);
  const entries = Object.entries(keys).filter(([, value]) => hasContent(value));
  return entries.length ? (Object.fromEntries(entries) as Keys) : undefined;
}

function omitPath(value: Json | undefined, [key, ...rest]: readonly string[]): Json {
  if (!isJsonObject(value) || key === undefined || !Object.hasOwn(value, key)) return value ?? null;
  const { [key]: inner, ...others } = value;
  return rest.length ? { ...value, [key]: omitPath(inner, rest) } : others;
}

/**
 * Removes varying columns from an outcome, so that one replay's timestamp or random id doesn't become the expected
 * value. `check` then tells the author how to declare the column.
 */
function withoutColumns(outcome: Outcome, columns: readonly WrittenColumn[]): Outcome {
  const section = (tables: Outcome["created"]): Outcome["created"] =>
    Object.fromEntries(
      Object.entries(tables).map(([table, rows]) => {
        const paths = columns.filter((column) => column.table === table).map(({ path }) => path);
        return [table, rows.map((row) => paths.reduce<Json>(omitPath, row) as JsonObject)];
      }),
    );
  return { ...outcome, created: section(outcome.created), updated: section(outcome.updated) };
}

function fileText(task: object, notes: readonly string[]): string {
  return notes.map((note) => `# ${note.replace(/\s+/g, " ")}\n`).join("") + yamlText(task);
}

/** The keys of the task file other than `expect`, `solution` and `reply`. */
function taskSetupOf(
  scenario: FolderScenario,
  conversation: Conversation,
  options: DraftOptions,
  notes: string[],
): object {
  const { base, description, split = base?.split } = options;
  const exchanges = conversation.steps.filter((step) => "say" in step);
  const neededTurns = conversation.steps.length + 1;
  const { max_turns: defaultTurns = EPISODE_LIMITS.turns } = scenario.parts.config;
  const baseTurns = base?.maxTurns ?? defaultTurns;
  const user = base?.user ?? (exchanges.length ? scriptedUserFrom(exchanges) : undefined);
  if (user?.facts && !base?.user) {
    notes.push("The user's answers are keyed to one agent's questions. Add other ways of asking under \"ask\".");
  }
  const head = omitEmpty({
    description,
    request: conversation.request,
    split: split === "test" ? undefined : split,
    tags: base?.tags,
    max_turns: neededTurns > baseTurns ? 2 * neededTurns : baseTurns === defaultTurns ? undefined : baseTurns,
    now: base?.state.clock?.now,
    state: base && taskRows(scenario, base),
  });
  return { ...head, user, conduct: base && taskConduct(scenario, base, notes) };
}

/**
 * Drafts a task by replaying the conversation twice, which shows the values that vary. Throws InputError if the calls
 * can't be replayed as they happened.
 */
export async function draftTask(
  scenario: FolderScenario,
  conversation: Conversation,
  options: DraftOptions,
): Promise<Draft> {
  const notes: string[] = [];
  const setup = taskSetupOf(scenario, conversation, options, notes);
  const task = recordingTask(scenario, conversation.request, options.base);
  const first = await replayCalls(scenario, task, conversation);
  const second = await replayCalls(scenario, task, conversation);
  const { specs, config } = scenario.parts;

  const calls = conversation.steps.filter((step) => "tool" in step);
  const mismatched = calls.filter((_, at) => {
    const recorded = first.recorded[at];
    return recorded !== undefined && resultDiffers(recorded, first.results[at] ?? "", second.results[at] ?? "");
  });
  if (mismatched.length) {
    const tools = [...new Set(mismatched.map(({ tool }) => tool))].join(", ");
    notes.push(
      `The conversation had other results from ${tools}. See that its calls are right for this scenario's rows too.`,
    );
  }

  const { times, days } = clockColumns(
    first.effects,
    specs,
    stringifyJson([config.now, setup, calls.map((call) => call.arguments)]),
  );
  const varying = [
    ...differingColumns(first.effects, second.effects, specs),
    ...(scenario.external ? [...times, ...days] : []),
  ];
  const solution = first.solution.map((step) => omitEmpty(step));
  const key = varying.find((column) => isKeyColumn(column, specs));
  if (key) {
    // No `expect` is written. Labels would be refused until the key is declared as generated, and without labels the
    // references between rows would be lost.
    notes.push(
      `It has no "expect", since ${columnName(key)} is not declared as generated. What the solution leaves is expected.`,
    );
    return { text: fileText({ ...setup, solution, reply: first.reply }, notes), notes };
  }
  if (varying.length) {
    const names = [...new Set(varying.map(columnName))].join(", ");
    notes.push(`Nothing is expected of ${names}, which the backend fills as it likes.`);
  }
  // Rubrics carry over only from a base task with a single outcome.
  const [rubrics = []] =
    options.base?.expectation?.length === 1 ? options.base.expectation.map((each) => each.rubrics) : [];
  const outcome = { ...withoutColumns(outcomeOf(first.effects, specs), varying), rubrics };
  if (changesNothing(outcome) && rubrics.length === 0) {
    notes.push(
      'Nothing was changed, so an agent that does nothing passes. Add "conduct" or "rubrics" to ask for more.',
    );
    const called = first.solution.flatMap((step) => ("tool" in step && !step.fails ? step.tool : []));
    const unseen = explainUnseenWrites(config, { called, tools: await scenario.listTools(), effects: first.effects });
    if (unseen) notes.push(unseen);
  }
  const expect = omitEmpty(outcome) ?? "unchanged";
  return { text: fileText({ ...setup, expect, solution, reply: first.reply }, notes), notes };
}

/** Drafts a task without replaying it, and so without an expectation. It saves a recording whose replay has failed. */
export function draftWithoutReplay(
  scenario: FolderScenario,
  conversation: Conversation,
  options: DraftOptions,
  why: string,
): Draft {
  const notes = [`It has no "expect", and its calls are as they were sent. ${why}`];
  const solution = conversation.steps.map((step) =>
    "say" in step
      ? { say: step.say }
      : omitEmpty({ tool: step.tool, arguments: step.arguments, fails: step.refused || undefined }),
  );
  const task = { ...taskSetupOf(scenario, conversation, options, notes), solution, reply: conversation.reply };
  return { text: fileText(task, notes), notes };
}
