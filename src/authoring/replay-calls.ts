// Sends a conversation's calls to a fresh episode, and writes them as the steps of a solution.
import { placeholdersIn } from "../backends/index.js";
import { Episode, type EpisodeRecord } from "../episode/index.js";
import { didYouMean, InputError, quote, StageError } from "../errors/index.js";
import { anyOwnFolder } from "../files/index.js";
import type { CallStep, FolderScenario, FolderTask, SolutionStep } from "../scenario/index.js";
import { placeholdersOf } from "../stores/index.js";
import { canonicalJson, type Effect, isJsonObject, type Json, type JsonObject } from "../world/index.js";
import type { CallMove, Conversation } from "./conversation.js";
import { fieldOf, fitOf, isDistinctive, type Leaf, leavesOf, namesId, READS_AS_ERROR } from "./tool-results.js";

export interface Replay {
  /** The ids that the backend made are references in it, and the episode's folders are placeholders. */
  readonly solution: readonly SolutionStep[];
  readonly reply: string | undefined;
  /** Each call's result now, and in the conversation unless it was a refusal. Both have placeholders too. */
  readonly results: readonly string[];
  readonly recorded: readonly (string | undefined)[];
  readonly effects: readonly Effect[];
}

/** A value of an earlier result: what the conversation had, and what the replay has in its place. */
interface Handed {
  readonly call: number;
  readonly tool: string;
  readonly leaf: Leaf;
  readonly now: Json;
  /** It is no echo of the call's own arguments. */
  readonly fresh: boolean;
}

const cannot = (problem: string): InputError => new InputError("cannot_replay", problem);

function mapLeaves(value: Json | undefined, name: string, change: (leaf: Json, name: string) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, name, change));
  if (!isJsonObject(value)) return change(value ?? null, name);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, key, change)]));
}

class Replayer {
  readonly results: string[] = [];
  readonly steps: (CallStep | undefined)[] = [];
  /** By the value's text in the conversation, earliest first. */
  private readonly handed = new Map<string, Handed[]>();
  private readonly referred = new Set<number>();
  /** Each placeholder for a folder, with a pattern for that folder in any episode. */
  private readonly folders: [name: string, pattern: RegExp][];

  constructor(
    private readonly episode: Episode,
    { parts: { config } }: FolderScenario,
    private readonly calls: readonly CallMove[],
  ) {
    const withPath = Object.entries(config.stores).filter(([, store]) => placeholdersOf(store).includes("path"));
    const names = episode.fill ? [...withPath.map(([name]) => `$store.${name}.path`), "$shared", "$scratch"] : [];
    this.folders = names.flatMap((name) => {
      const pattern = calls.map(({ tool }) => anyOwnFolder(this.fill(name, tool))).find(Boolean);
      return pattern ? [[name, pattern] as [string, RegExp]] : [];
    });
  }

  /** A placeholder that this tool's server doesn't have stays as it is. */
  private fill(placeholder: string, tool: string): string {
    try {
      return this.episode.fill?.(placeholder, tool) ?? placeholder;
    } catch {
      return placeholder;
    }
  }

  unplace(text: string, as = (name: string): string => name): string {
    return this.folders.reduce((changed, [name, pattern]) => changed.replace(pattern, () => as(name)), text);
  }

  /** The name under which a call's result is kept. */
  nameOf(call: number): string | undefined {
    const tool = this.calls[call]?.tool.replace(/\W/g, "_").replace(/^(?=\d)/, "_");
    return this.referred.has(call) ? `${tool}_${call + 1}` : undefined;
  }

  private reference({ call, leaf }: Handed): string {
    this.referred.add(call);
    return [`$${this.nameOf(call)}`, ...leaf.path].join(".");
  }

  /** An id that is the same on a replay can stay as it is, unless a write has just made it. */
  private isMade({ tool, leaf, now, fresh }: Handed): boolean {
    const readOnly = this.episode.opening?.tools.find(({ name }) => name === tool)?.readOnly;
    return (
      String(now) !== String(leaf.value) || (fresh && !readOnly && leaf.path.length === 1 && namesId(fieldOf(leaf)))
    );
  }

  private sourceOf(value: Json, tool: string, name: string): Handed | undefined {
    const fits = (this.handed.get(String(value)) ?? []).map((each) => ({ each, fit: fitOf({ tool, name }, each) }));
    const best = Math.max(1, ...fits.map((found) => found.fit));
    const [first, ...others] = fits.filter((found) => found.fit === best).map(({ each }) => each);
    const rival = others.find(({ now }) => String(now) !== String(first?.now));
    if (first && rival) {
      const from = `the result of ${first.tool} or of ${rival.tool}`;
      throw cannot(`${name} of ${tool} may come from ${from}, which differ on a replay. Write this task by hand.`);
    }
    // Left as it is, it could name another row here than it did there.
    const moved = fits.find(({ each }) => namesId(fieldOf(each.leaf)) && String(each.now) !== String(value));
    if (!first && moved && namesId(name)) {
      throw cannot(
        `${name} of ${tool} may be the id from ${moved.each.tool}, which differs on a replay. Write this task by hand.`,
      );
    }
    return first && this.isMade(first) ? first : undefined;
  }

  refer(text: string): string {
    return this.unplace(text).replace(/[\w-]+/g, (word) => {
      const source = isDistinctive(word) ? this.sourceOf(word, "a message", word) : undefined;
      return source ? this.reference(source) : word;
    });
  }

  /** The arguments as the step has them, and as they are sent now. */
  private argumentsOf({ tool, arguments: args }: CallMove): [written: JsonObject, sent: JsonObject] {
    const form = (written: boolean): JsonObject =>
      mapLeaves(args, "", (value, name) => {
        const source = this.sourceOf(value, tool, name);
        // A reference has the result's type, so an id that was sent as another stays, where it can.
        if (source && (typeof source.now === typeof value || String(source.now) !== String(value))) {
          return written ? this.reference(source) : source.now;
        }
        if (typeof value !== "string") return value;
        if (placeholdersIn(value).length > 0 || /\$env\./.test(value)) {
          throw cannot(`${name} of ${tool} is ${quote(value)}, which a solution would take for a placeholder.`);
        }
        return this.unplace(value, written ? undefined : (folder) => this.fill(folder, tool));
      }) as JsonObject;
    return [form(true), form(false)];
  }

  async send(move: CallMove, call: number): Promise<void> {
    const { tool } = move;
    const [written, sent] = this.argumentsOf(move);
    const [result] = (await this.episode.call([{ name: tool, arguments: sent }])).results ?? [];
    if (!result) throw new StageError("backend", this.episode.record?.error ?? "The episode has grown too large.");
    const { content, error } = result;
    const what = `Call ${call + 1}, of ${tool},`;
    const recorded = move.result?.trim();
    const wasRefused =
      move.refused ??
      (recorded === undefined
        ? undefined
        : READS_AS_ERROR.test(recorded) || (!!error && recorded.includes(content.trim())));
    if (error === "tool_not_found" && !wasRefused) {
      const known = this.episode.opening?.tools.map(({ name }) => name) ?? [];
      throw cannot(`The scenario has no tool ${quote(tool)}.${didYouMean(tool, known)}`);
    }
    const fix = "Give the scenario the rows that the conversation met.";
    if (error && !wasRefused) throw cannot(`${what} is refused on a replay: ${quote(content)}. ${fix}`);
    if (!error && wasRefused && recorded !== content.trim()) {
      throw cannot(`${what} was refused with ${quote(recorded ?? "")}, and goes through on a replay. ${fix}`);
    }
    this.results.push(this.unplace(content));
    const step = { tool, arguments: written, fails: error ? true : undefined };
    this.steps.push(error && error !== "execution_error" ? undefined : step);
    if (error) return;
    const given = new Set([...leavesOf(canonicalJson(move.arguments)).values()].map(({ value }) => String(value)));
    const replayed = leavesOf(content);
    for (const [path, leaf] of leavesOf(move.result ?? content)) {
      const now = replayed.get(path)?.value;
      // A reference can spell only plain names.
      if (now === undefined || !leaf.path.every((name) => /^\w+$/.test(name))) continue;
      const same = this.handed.get(String(leaf.value)) ?? [];
      this.handed.set(String(leaf.value), same);
      same.push({ call, tool, leaf, now, fresh: !given.has(String(leaf.value)) });
    }
  }
}

/**
 * Plays the calls in an episode of `task`. Throws InputError where a call that went through is refused, or the reverse.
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
      else said.push(replayer.refer(step.say));
    }
    const reply = conversation.reply && replayer.refer(conversation.reply);
    await episode.finish("done");
    const { error, effects } = episode.record as unknown as EpisodeRecord;
    if (error) throw new StageError("backend", error);
    let call = -1;
    const solution = conversation.steps.flatMap((step): SolutionStep[] => {
      if ("say" in step) return [{ say: said.shift() as string }];
      const made = replayer.steps[++call];
      return made ? [{ ...made, as: replayer.nameOf(call) }] : [];
    });
    const recorded = calls.map(({ result }, at) =>
      replayer.steps[at]?.fails || !replayer.steps[at] ? undefined : result && replayer.unplace(result),
    );
    return { solution, reply, results: replayer.results, recorded, effects };
  } finally {
    await episode.abandon();
  }
}
