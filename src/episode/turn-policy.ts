// What a scenario's turn policy decides. Each function gives a finish reason, or undefined where the episode goes on.
import type { TurnPolicy } from "../scenario/index.js";
import type { EpisodeState } from "./episode-state.js";
import { endsWithDoneMark } from "./prompts.js";

type FinishReason = string | undefined;

/** The limits that both sides share. They are looked at after each message, and after the results of each batch. */
export function sharedLimit({ maxSteps, maxErrors }: TurnPolicy, { steps, errors }: EpisodeState): FinishReason {
  if (errors >= maxErrors) return "too_many_errors";
  return steps >= maxSteps ? "max_steps" : undefined;
}

/** After the results of the agent's batch. */
export function afterCalls(policy: TurnPolicy, state: EpisodeState, outOfTurns: boolean): FinishReason {
  return sharedLimit(policy, state) ?? (outOfTurns && policy.turnLimit === "at_once" ? "agent_limit" : undefined);
}

/** Whether the agent means to end the conversation with this message, and may. */
export function isClosing({ agentEnds }: TurnPolicy, state: EpisodeState, text: string, final: boolean): boolean {
  if (agentEnds === "never") return final && !state.setup.user;
  return final || endsWithDoneMark(text, agentEnds === "bare_mark");
}

/** After a message of the agent's that is not its closing one, and before the user is asked. */
export function afterMessage(policy: TurnPolicy, state: EpisodeState, text: string, outOfTurns: boolean): FinishReason {
  const { user } = state.setup;
  if (policy.emptyMessage === "ends" && !text.trim()) return "agent_error";
  const limit = sharedLimit(policy, state);
  if (limit || !user) return limit ?? policy.noUserReason;
  if (state.userLeft && (!user.patient || outOfTurns)) return "user_done";
  if (outOfTurns) return "agent_limit";
  return isUserSpent(state) && !user.patient ? "user_limit" : undefined;
}

/** After the user's message. A limit that it reaches wins over a goodbye. */
export function afterAnswer(policy: TurnPolicy, state: EpisodeState, text: string): FinishReason {
  const leaves = state.userLeft && (!text || policy.userStop === "ends");
  return sharedLimit(policy, state) ?? (leaves ? "user_done" : undefined);
}

export function isUserSpent({ userTurns, setup }: EpisodeState): boolean {
  return userTurns >= (setup.userTurns ?? Number.POSITIVE_INFINITY);
}
