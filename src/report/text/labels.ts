// The wording that the terminal and the browser share for agents, rows, endings and conduct rules, and the tests on
// tags and trials that both need.
import type { AgentKind, Manifest, Trial } from "../../runs/index.js";
import { type Json, ownValue, stringifyJson } from "../../world/index.js";

const LABEL_SUFFIXES: Record<AgentKind, string> = {
  model: "",
  scripted: " (scripted)",
  program: " (agent program)",
  client: " (recorded)",
};

/** The name to show for one of a run's agents. Any agent that isn't a model gets a suffix that says what it is. */
export function labelOf(manifest: Pick<Manifest, "models">, model: string): string {
  return model + LABEL_SUFFIXES[manifest.models.find(({ id }) => id === model)?.kind ?? "model"];
}

export const rowName = (table: string, key: Json): string =>
  key === null ? table : `${table} ${typeof key === "string" ? key : stringifyJson(key)}`;

const ENDING_TEXTS: Readonly<Record<string, string>> = {
  done: "The agent gave its last reply.",
  user_done: "The user said goodbye.",
  agent_limit: "The agent ran out of turns, or the episode outgrew its size limit.",
  context_limit: "The conversation outgrew the model's context.",
  output_refused: "The provider withheld the model's reply.",
  max_steps: "The agent and the user together reached the limit of steps.",
  too_many_errors: "The agent and the user together reached the limit of refused calls.",
  agent_error: "The agent sent a message that the rules forbid: an empty one, or text with calls.",
  user_limit: "The user had answered as often as the task allows.",
  end_turn_tool: "The agent called a tool that ends the conversation.",
  no_user_llm: "The agent wrote a message, and there was no user to answer it.",
  agent_exit: "The agent ended without a last reply.",
  agent_crash: "The agent crashed, which is never a pass.",
  agent_timeout: "The agent ran out of time, which is never a pass.",
  system_error: "The infrastructure failed.",
  reset_error: "The infrastructure failed before the episode began.",
  interrupted: "The run was stopped in the middle of this trial.",
  harness: "The harness asked for the verdict.",
};

/** Who ended a trial that was graded and yet has an `error`. */
export const endedBy = ({ finish_reason }: Pick<Trial, "finish_reason">): "agent" | "provider" =>
  finish_reason.startsWith("agent_") ? "agent" : "provider";

/** A `finish_reason` as a sentence. A harness may give a reason of its own. */
export function endingText(reason: string): string {
  return ownValue(ENDING_TEXTS, reason) ?? `It ended for the reason "${reason}".`;
}

const CONDUCT_TEXTS: Readonly<Record<string, string>> = {
  require: "a required call was missing or late",
  consent: "acted without the user's consent",
  tell: "the user was not told a value",
  never_tell: "gave away a private value",
  undone_writes: "wrote to a record that it should have left alone",
};

/** What it means to break a conduct rule, with the rule's key. */
export function conductText(check: string): string {
  const text = ownValue(CONDUCT_TEXTS, check);
  return text ? `${text} (${check})` : check;
}

const LEVEL_TAG = /^level-(\d+)$/;

export const isLevelTag = (tag: string): boolean => LEVEL_TAG.test(tag);

/** A task's level, from its tags. A task without a level tag is of level 0. */
export const levelOf = (tags: readonly string[]): number =>
  Number(tags.find(isLevelTag)?.replace(LEVEL_TAG, "$1") ?? 0);

/**
 * False when the trial was cut short before its records were read. Its `effects` are then empty, whatever its calls
 * wrote. A judge is asked only after the records have been read.
 */
export function recordsWereRead({ verdict, stage, effects }: Pick<Trial, "verdict" | "stage" | "effects">): boolean {
  return verdict === "pass" || verdict === "fail" || stage === "judge" || effects.length > 0;
}
