// Makes a task of a conversation: its request and calls, and an expectation from what a replay of those leaves.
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
import { type FolderScenario, type FolderTask, type Split, unseenWrites } from "../scenario/index.js";
import { isJsonObject, type Json, type JsonObject, ownValue, type Row, stringifyJson } from "../world/index.js";
import type { Conversation } from "./conversation.js";
import { replayCalls } from "./replay-calls.js";
import { userFrom } from "./scripted-user.js";
import { tellsOtherFacts } from "./tool-results.js";

export interface DraftOptions {
  /** The task that the conversation was held in, whose rows, clock, user and rules the new one has. */
  readonly base?: FolderTask | undefined;
  /** Default: the base task's, or `test`. */
  readonly split?: Split | undefined;
  readonly description?: string;
}

export interface Draft {
  /** The task file. */
  readonly text: string;
  /** What its author should look at. They head the file too. */
  readonly notes: readonly string[];
}

/** An episode in which anything may be done, for as long as it takes. */
export function freeTask({ name, parts }: FolderScenario, request: string, base?: FolderTask): FolderTask {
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

/** The rows that a task adds to the scenario's. Throws InputError for a task that no file can describe. */
export function ownRows({ parts }: FolderScenario, { uid, level, state }: FolderTask): Record<string, Row[]> {
  const refuse = (why: string): InputError => new InputError("not_writable", `${uid} ${why}, which a task file can't.`);
  if (level) throw refuse(`has the rules and documents of level ${level}`);
  const tables = new Map<string, Row[]>();
  for (const [table, overlay] of state.snapshot.overlays) {
    const rows = [...overlay].flatMap(([slot, row]) => {
      const before = state.snapshot.base.get(table)?.get(slot);
      if (!row && before) throw refuse(`removes a row of ${table}`);
      // A task's row is merged over the scenario's, so a field that it lacks has to be emptied.
      const emptied = Object.keys(before ?? {}).map((field) => [field, null]);
      return row ? [{ ...Object.fromEntries(emptied), ...row }] : [];
    });
    if (rows.length) tables.set(table, rows);
  }
  for (const [table, rows] of Object.entries(state.keyless)) {
    const added = rows.slice(ownValue(parts.state.keyless, table)?.length ?? 0);
    if (added.length) tables.set(table, added);
  }
  return Object.fromEntries(tables);
}

/** The task's own rules, but for those that name a label of its expectation. */
function ownConduct({ parts }: FolderScenario, { conduct }: FolderTask, notes: string[]): Conduct | undefined {
  const shared: Conduct = parts.config.conduct ?? {};
  const { require, consent, tell, never_tell, undone_writes, graded } = conduct?.rules ?? {};
  const told = tell?.slice(shared.tell?.length) ?? [];
  const plain = told.filter((rule) => !choicesOf(rule).some(labelFieldOf));
  if (plain.length < told.length) notes.push('A "tell" rule that named a new row by its label is left out.');
  return filled({
    require: require?.slice(shared.require?.length),
    consent: consent?.slice(shared.consent?.length),
    tell: plain,
    never_tell: never_tell?.slice(shared.never_tell?.length),
    undone_writes: undone_writes === shared.undone_writes ? undefined : undone_writes,
    graded: graded === shared.graded ? undefined : graded,
  });
}

/** Without the keys that say nothing. Undefined when none is left. */
function filled<Keys extends object>(keys: Keys): Keys | undefined {
  const says = (value: unknown): boolean =>
    value !== undefined && (typeof value !== "object" || value === null || Object.keys(value).length > 0);
  const entries = Object.entries(keys).filter(([, value]) => says(value));
  return entries.length ? (Object.fromEntries(entries) as Keys) : undefined;
}

function without(value: Json | undefined, [key, ...rest]: readonly string[]): Json {
  if (!isJsonObject(value) || key === undefined || !Object.hasOwn(value, key)) return value ?? null;
  const { [key]: inner, ...others } = value;
  return rest.length ? { ...value, [key]: without(inner, rest) } : others;
}

/** One play's time or random id must not become the expected value. `check` then says how to declare the column. */
function withoutColumns(outcome: Outcome, columns: readonly WrittenColumn[]): Outcome {
  const section = (tables: Outcome["created"]): Outcome["created"] =>
    Object.fromEntries(
      Object.entries(tables).map(([table, rows]) => {
        const paths = columns.filter((column) => column.table === table).map(({ path }) => path);
        return [table, rows.map((row) => paths.reduce<Json>(without, row) as JsonObject)];
      }),
    );
  return { ...outcome, created: section(outcome.created), updated: section(outcome.updated) };
}

function fileText(task: object, notes: readonly string[]): string {
  return notes.map((note) => `# ${note.replace(/\s+/g, " ")}\n`).join("") + yamlText(task);
}

/** All of a task but what its calls decide. */
function settingOf(
  scenario: FolderScenario,
  conversation: Conversation,
  options: DraftOptions,
  notes: string[],
): object {
  const { base, description, split = base?.split } = options;
  const exchanges = conversation.steps.filter((step) => "say" in step);
  const needed = conversation.steps.length + 1;
  const { max_turns: usual = EPISODE_LIMITS.turns } = scenario.parts.config;
  const given = base?.maxTurns ?? usual;
  const user = base?.user ?? (exchanges.length ? userFrom(exchanges) : undefined);
  if (user?.facts && !base?.user) {
    notes.push("The user's answers are keyed to one agent's questions. Add other ways of asking under \"ask\".");
  }
  const head = filled({
    description,
    request: conversation.request,
    split: split === "test" ? undefined : split,
    tags: base?.tags,
    max_turns: needed > given ? 2 * needed : given === usual ? undefined : given,
    now: base?.state.clock?.now,
    state: base && ownRows(scenario, base),
  });
  return { ...head, user, conduct: base && ownConduct(scenario, base, notes) };
}

/** Replays the conversation twice. Throws InputError when the scenario doesn't take its calls as they were taken. */
export async function draftTask(
  scenario: FolderScenario,
  conversation: Conversation,
  options: DraftOptions,
): Promise<Draft> {
  const notes: string[] = [];
  const setting = settingOf(scenario, conversation, options, notes);
  const task = freeTask(scenario, conversation.request, options.base);
  const first = await replayCalls(scenario, task, conversation);
  const second = await replayCalls(scenario, task, conversation);
  const { specs, config } = scenario.parts;

  const calls = conversation.steps.filter((step) => "tool" in step);
  const strange = calls.filter((_, at) => {
    const recorded = first.recorded[at];
    return recorded !== undefined && tellsOtherFacts(recorded, first.results[at] ?? "", second.results[at] ?? "");
  });
  if (strange.length) {
    const tools = [...new Set(strange.map(({ tool }) => tool))].join(", ");
    notes.push(
      `The conversation had other results from ${tools}. See that its calls are right for this scenario's rows too.`,
    );
  }

  const { times, days } = clockColumns(
    first.effects,
    specs,
    stringifyJson([config.now, setting, calls.map((call) => call.arguments)]),
  );
  const varying = [
    ...differingColumns(first.effects, second.effects, specs),
    ...(scenario.external ? [...times, ...days] : []),
  ];
  const solution = first.solution.map((step) => filled(step));
  const key = varying.find((column) => isKeyColumn(column, specs));
  if (key) {
    // Its labels would be refused until the key is declared, and without them the references would be lost.
    notes.push(
      `It has no "expect", since ${columnName(key)} is not declared as generated. What the solution leaves is expected.`,
    );
    return { text: fileText({ ...setting, solution, reply: first.reply }, notes), notes };
  }
  if (varying.length) {
    const names = [...new Set(varying.map(columnName))].join(", ");
    notes.push(`Nothing is expected of ${names}, which the backend fills as it likes.`);
  }
  const [rubrics = []] =
    options.base?.expectation?.length === 1 ? options.base.expectation.map((each) => each.rubrics) : [];
  const outcome = { ...withoutColumns(outcomeOf(first.effects, specs), varying), rubrics };
  if (changesNothing(outcome) && rubrics.length === 0) {
    notes.push(
      'Nothing was changed, so an agent that does nothing passes. Add "conduct" or "rubrics" to ask for more.',
    );
    const called = first.solution.flatMap((step) => ("tool" in step && !step.fails ? step.tool : []));
    const unseen = unseenWrites(config, { called, tools: await scenario.listTools(), effects: first.effects });
    if (unseen) notes.push(unseen);
  }
  const expect = filled(outcome) ?? "unchanged";
  return { text: fileText({ ...setting, expect, solution, reply: first.reply }, notes), notes };
}

/** The conversation as it was, with no expectation, for when it can't be replayed and must not be lost. */
export function plainDraft(
  scenario: FolderScenario,
  conversation: Conversation,
  options: DraftOptions,
  why: string,
): Draft {
  const notes = [`It has no "expect", and its calls are as they were sent. ${why}`];
  const solution = conversation.steps.map((step) =>
    "say" in step
      ? { say: step.say }
      : filled({ tool: step.tool, arguments: step.arguments, fails: step.refused || undefined }),
  );
  const task = { ...settingOf(scenario, conversation, options, notes), solution, reply: conversation.reply };
  return { text: fileText(task, notes), notes };
}
