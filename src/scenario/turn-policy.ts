/** Who may speak when, and what ends an episode. `episode/turn-policy.ts` applies it. */
export interface TurnPolicy {
  /**
   * How the agent ends the conversation: with `<DONE>` however it is dressed, with the bare mark alone, or not at all
   * while there is a user.
   */
  readonly agentEnds: "mark" | "bare_mark" | "never";
  /** When the user leaves, the agent gets a last turn, or the episode ends there. */
  readonly userStop: "last_turn" | "ends";
  /**
   * Text that comes with calls is left out of the log, joins it, joins it as a turn of its own, or ends the episode
   * as an `agent_error`, or as a `user_error` where it is the user's. The other side never answers it.
   */
  readonly textWithCalls: "dropped" | "kept" | "own_turn" | "ends";
  /** A message without text goes to the user like any other, or ends the episode as an `agent_error`. */
  readonly emptyMessage: "sent" | "ends";
  /** Arguments are read as models mean them, or reach the tools as they were written, nulls and `2.0` included. */
  readonly arguments: "read" | "verbatim";
  /** Requests to the agent's model are worded in afterstate's way, or as a Python program has LiteLLM word them. */
  readonly requests: "own" | "litellm";
  /** The call that reaches the limit of turns ends the episode, or the agent's next action does, unrun. */
  readonly turnLimit: "at_once" | "at_next_action";
  /** The finish reason when there is a message and no user to answer it. */
  readonly noUserReason: string;
  /** Steps of both sides, at which the episode ends as `max_steps`. A message is one, and a batch of calls two. */
  readonly maxSteps: number;
  /** Refused calls of both sides, at which the episode ends as `too_many_errors`. */
  readonly maxErrors: number;
}

export const takesVerbatim = ({ rules }: { readonly rules: { readonly turns: TurnPolicy } }): boolean =>
  rules.turns.arguments === "verbatim";

/** The policy of a scenario folder. */
export const DEFAULT_TURN_POLICY: TurnPolicy = {
  agentEnds: "mark",
  userStop: "last_turn",
  textWithCalls: "dropped",
  emptyMessage: "sent",
  arguments: "read",
  requests: "own",
  turnLimit: "at_once",
  noUserReason: "done",
  maxSteps: Number.POSITIVE_INFINITY,
  maxErrors: Number.POSITIVE_INFINITY,
};
