// Sends a conversation's calls to a fresh episode, and writes them as the steps of a solution.
import { placeholdersIn } from "../backends/index.js";
import { Episode, type EpisodeRecord } from "../episode/index.js";
import { didYouMean, InputError, quote, StageError } from "../errors/index.js";
import { tempPathPattern } from "../files/index.js";
import type { CallStep, FolderScenario, FolderTask, SolutionStep } from "../scenario/index.js";
import { placeholdersOf } from "../stores/index.js";
import { canonicalJson, type Effect, isJsonObject, type Json, type JsonObject } from "../world/index.js";
import type { CallEntry, Conversation } from "./conversation.js";
import { ERROR_RESULT, fieldOf, isDistinctive, isIdField, type Leaf, leavesOf, sourceScore } from "./tool-results.js";

export interface Replay {
  /** The steps, with generated ids replaced by references to earlier results, and temporary folders by placeholders. */
  readonly solution: readonly SolutionStep[];
  readonly reply: string | undefined;
  /** Each call's result in the replay, with placeholders for temporary folders. */
  readonly results: readonly string[];
  /** Each call's result in the conversation, in the same form. Undefined for a refused call, or an unknown result. */
  readonly recorded: readonly (string | undefined)[];
  readonly effects: readonly Effect[];
}

/** A value in an earlier call's result, which a later call or message may have copied. */
interface ResultValue {
  readonly call: number;
  readonly tool: string;
  /** The value as the conversation had it. */
  readonly leaf: Leaf;
  /** The value at the same path in the replay's result. */
  readonly replayValue: Json;
  /** False when the result only echoes one of the call's own arguments. */
  readonly isNew: boolean;
}

const replayError = (problem: string): InputError => new InputError("cannot_replay", problem);

function mapLeaves(value: Json | undefined, name: string, change: (leaf: Json, name: string) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, name, change));
  if (!isJsonObject(value)) return change(value ?? null, name);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, key, change)]));
}

class Replayer {
  readonly results: string[] = [];
  /**
   * The solution's step for each call. Undefined for a call that never reached a tool, such as one with bad arguments.
   */
  readonly steps: (CallStep | undefined)[] = [];
  /** The values of the results so far, earliest first, keyed by their text in the conversation. */
  private readonly resultValues = new Map<string, ResultValue[]>();
  /** The indexes of the calls whose results a later step refers to. */
  private readonly referencedCalls = new Set<number>();
  /** Each placeholder for a folder, with a pattern for that folder in any episode. */
  private readonly folders: [name: string, pattern: RegExp][];

  constructor(
    private readonly episode: Episode,
    { parts: { config } }: FolderScenario,
    private readonly calls: readonly CallEntry[],
  ) {
    const withPath = Object.entries(config.stores).filter(([, store]) => placeholdersOf(store).includes("path"));
    const names = episode.fill ? [...withPath.map(([name]) => `$store.${name}.path`), "$shared", "$scratch"] : [];
    this.folders = names.flatMap((name) => {
      const pattern = calls.map(({ tool }) => tempPathPattern(this.fill(name, tool))).find(Boolean);
      return pattern ? [[name, pattern] as [string, RegExp]] : [];
    });
  }

  /** Resolves a placeholder for this tool's server. One that the server doesn't have is returned unchanged. */
  private fill(placeholder: string, tool: string): string {
    try {
      return this.episode.fill?.(placeholder, tool) ?? placeholder;
    } catch {
      return placeholder;
    }
  }

  /** Replaces the path of any episode's temporary folder with its placeholder, or with `as(placeholder)`. */
  replaceFolders(text: string, as = (name: string): string => name): string {
    return this.folders.reduce((changed, [name, pattern]) => changed.replace(pattern, () => as(name)), text);
  }

  /** The `as` name of a call's step, or undefined if no later step refers to its result. */
  nameOf(call: number): string | undefined {
    const tool = this.calls[call]?.tool.replace(/\W/g, "_").replace(/^(?=\d)/, "_");
    return this.referencedCalls.has(call) ? `${tool}_${call + 1}` : undefined;
  }

  private reference({ call, leaf }: ResultValue): string {
    this.referencedCalls.add(call);
    return [`$${this.nameOf(call)}`, ...leaf.path].join(".");
  }

  /**
   * Whether a value must be written as a reference: it differs in the replay, or it is the id of a row that a write has
   * just created. Any other value can stay a literal.
   */
  private needsReference({ tool, leaf, replayValue, isNew }: ResultValue): boolean {
    const readOnly = this.episode.opening?.tools.find(({ name }) => name === tool)?.readOnly;
    return (
      String(replayValue) !== String(leaf.value) ||
      (isNew && !readOnly && leaf.path.length === 1 && isIdField(fieldOf(leaf)))
    );
  }

  /**
   * Finds the earlier result that an argument was copied from, if the argument must become a reference to it. Throws
   * InputError if the source is ambiguous.
   */
  private sourceOf(value: Json, tool: string, name: string): ResultValue | undefined {
    const scored = (this.resultValues.get(String(value)) ?? []).map((each) => ({
      each,
      score: sourceScore({ tool, name }, each),
    }));
    const best = Math.max(1, ...scored.map((found) => found.score));
    const [first, ...others] = scored.filter((found) => found.score === best).map(({ each }) => each);
    const conflicting = others.find(({ replayValue }) => String(replayValue) !== String(first?.replayValue));
    if (first && conflicting) {
      const from = `the result of ${first.tool} or of ${conflicting.tool}`;
      throw replayError(`${name} of ${tool} may come from ${from}, which differ on a replay. Write this task by hand.`);
    }
    // If this id stayed a literal, it could name a different row in the replay than it did in the conversation.
    const changedId = scored.find(
      ({ each }) => isIdField(fieldOf(each.leaf)) && String(each.replayValue) !== String(value),
    );
    if (!first && changedId && isIdField(name)) {
      throw replayError(
        `${name} of ${tool} may be the id from ${changedId.each.tool}, which differs on a replay. Write this task by hand.`,
      );
    }
    return first && this.needsReference(first) ? first : undefined;
  }

  /** Replaces the generated ids and temporary folders in a message with references and placeholders. */
  withReferences(text: string): string {
    return this.replaceFolders(text).replace(/[\w-]+/g, (word) => {
      const source = isDistinctive(word) ? this.sourceOf(word, "a message", word) : undefined;
      return source ? this.reference(source) : word;
    });
  }

  /** Returns the arguments twice: as the solution's step writes them, and as the replay sends them. */
  private argumentsOf({ tool, arguments: args }: CallEntry): [written: JsonObject, sent: JsonObject] {
    const convert = (written: boolean): JsonObject =>
      mapLeaves(args, "", (value, name) => {
        const source = this.sourceOf(value, tool, name);
        // A reference takes the type of the result's value. So an id that was sent as another type, such as "7" for 7,
        // stays a literal as long as the replay gives the same id.
        if (source && (typeof source.replayValue === typeof value || String(source.replayValue) !== String(value))) {
          return written ? this.reference(source) : source.replayValue;
        }
        if (typeof value !== "string") return value;
        if (placeholdersIn(value).length > 0 || /\$env\./.test(value)) {
          throw replayError(`${name} of ${tool} is ${quote(value)}, which a solution would take for a placeholder.`);
        }
        return this.replaceFolders(value, written ? undefined : (folder) => this.fill(folder, tool));
      }) as JsonObject;
    return [convert(true), convert(false)];
  }

  async send(entry: CallEntry, call: number): Promise<void> {
    const { tool } = entry;
    const [written, sent] = this.argumentsOf(entry);
    const [result] = (await this.episode.call([{ name: tool, arguments: sent }])).results ?? [];
    if (!result) throw new StageError("backend", this.episode.record?.error ?? "The episode has grown too large.");
    const { content, error } = result;
    const what = `Call ${call + 1}, of ${tool},`;
    const recorded = entry.result?.trim();
    const wasRefused =
      entry.refused ??
      (recorded === undefined
        ? undefined
        : ERROR_RESULT.test(recorded) || (!!error && recorded.includes(content.trim())));
    if (error === "tool_not_found" && !wasRefused) {
      const known = this.episode.opening?.tools.map(({ name }) => name) ?? [];
      throw replayError(`The scenario has no tool ${quote(tool)}.${didYouMean(tool, known)}`);
    }
    const fix = "Give the scenario the rows that the conversation met.";
    if (error && !wasRefused) throw replayError(`${what} is refused on a replay: ${quote(content)}. ${fix}`);
    if (!error && wasRefused && recorded !== content.trim()) {
      throw replayError(`${what} was refused with ${quote(recorded ?? "")}, and goes through on a replay. ${fix}`);
    }
    this.results.push(this.replaceFolders(content));
    const step = { tool, arguments: written, fails: error ? true : undefined };
    this.steps.push(error && error !== "execution_error" ? undefined : step);
    if (error) return;
    const argumentValues = new Set(
      [...leavesOf(canonicalJson(entry.arguments)).values()].map(({ value }) => String(value)),
    );
    const replayed = leavesOf(content);
    for (const [path, leaf] of leavesOf(entry.result ?? content)) {
      const replayValue = replayed.get(path)?.value;
      // A reference's path can contain only letters, digits and underscores.
      if (replayValue === undefined || !leaf.path.every((name) => /^\w+$/.test(name))) continue;
      const same = this.resultValues.get(String(leaf.value)) ?? [];
      this.resultValues.set(String(leaf.value), same);
      same.push({ call, tool, leaf, replayValue, isNew: !argumentValues.has(String(leaf.value)) });
    }
  }
}

/**
 * Replays the calls in an episode of `task`. Throws InputError if a call that succeeded in the conversation is refused
 * in the replay, or the reverse.
 */
export async function replayCalls(
  scenario: FolderScenario,
  task: FolderTask,
  conversation: Conversation,
): Promise<Replay> {
  const episode = await Episode.start(scenario, task, { id: "replay" });
  const calls = conversation.steps.filter((step) => "tool" in step);
  try {
    if (episode.record) throw new StageError("backend", episode.record.error ?? "");
    const replayer = new Replayer(episode, scenario, calls);
    const said: string[] = [];
    for (const step of conversation.steps) {
      if ("tool" in step) await replayer.send(step, replayer.results.length);
      else said.push(replayer.withReferences(step.say));
    }
    const reply = conversation.reply && replayer.withReferences(conversation.reply);
    await episode.finish("done");
    const { error, effects } = episode.record as unknown as EpisodeRecord;
    if (error) throw new StageError("backend", error);
    let call = -1;
    const solution = conversation.steps.flatMap((step): SolutionStep[] => {
      if ("say" in step) return [{ say: said.shift() as string }];
      const callStep = replayer.steps[++call];
      return callStep ? [{ ...callStep, as: replayer.nameOf(call) }] : [];
    });
    const recorded = calls.map(({ result }, at) =>
      replayer.steps[at]?.fails || !replayer.steps[at] ? undefined : result && replayer.replaceFolders(result),
    );
    return { solution, reply, results: replayer.results, recorded, effects };
  } finally {
    await episode.abandon();
  }
}
