// Applies a scenario's turn policy. Each check for an ending returns a finish reason, or undefined if the episode goes
// on.
import type { TurnPolicy } from "../scenario/index.js";
import type { EpisodeState } from "./episode-state.js";
import { endsWithDoneMark } from "./prompts.js";

type FinishReason = string | undefined;

/** Checks the limits that the agent and the user share. It runs after each message and after each batch's results. */
export function sharedLimit({ maxSteps, maxErrors }: TurnPolicy, { steps, errors }: EpisodeState): FinishReason {
  if (errors >= maxErrors) return "too_many_errors";
  return steps >= maxSteps ? "max_steps" : undefined;
}

/** Checks for an ending after the results of the agent's batch. */
export function afterCalls(policy: TurnPolicy, state: EpisodeState, outOfTurns: boolean): FinishReason {
  return sharedLimit(policy, state) ?? (outOfTurns && policy.turnLimit === "at_once" ? "agent_limit" : undefined);
}

/** Whether the agent means to end the conversation with this message, and may. */
export function isClosing({ agentEnds }: TurnPolicy, state: EpisodeState, text: string, final: boolean): boolean {
  if (agentEnds === "never") return final && !state.setup.user;
  return final || endsWithDoneMark(text, agentEnds === "bare_mark");
}

/** Checks for an ending after an agent's message that doesn't close the conversation, before the user is asked. */
export function afterMessage(policy: TurnPolicy, state: EpisodeState, text: string, outOfTurns: boolean): FinishReason {
  const { user } = state.setup;
  if (policy.emptyMessage === "ends" && !text.trim()) return "agent_error";
  const limit = sharedLimit(policy, state);
  if (limit || !user) return limit ?? policy.noUserReason;
  if (state.userLeft && (!user.patient || outOfTurns)) return "user_done";
  if (outOfTurns) return "agent_limit";
  return isUserOutOfTurns(state) && !user.patient ? "user_limit" : undefined;
}

/**
 * Checks for an ending after the user's message. If it both reaches a limit and says goodbye, the limit is the reason.
 */
export function afterAnswer(policy: TurnPolicy, state: EpisodeState, text: string): FinishReason {
  const leaves = state.userLeft && (!text || policy.userStop === "ends");
  return sharedLimit(policy, state) ?? (leaves ? "user_done" : undefined);
}

export function isUserOutOfTurns({ userTurns, setup }: EpisodeState): boolean {
  return userTurns >= (setup.userTurns ?? Number.POSITIVE_INFINITY);
}
