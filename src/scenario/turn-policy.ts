/** The rules on who may speak when, and on what ends an episode. The `episode` folder applies them. */
export interface TurnPolicy {
  /**
   * How the agent can end the conversation.
   * - `mark`: with `<DONE>`, even if it is wrapped in formatting or punctuation.
   * - `bare_mark`: only with a plain `<DONE>`.
   * - `never`: it can't, as long as there is a user.
   */
  readonly agentEnds: "mark" | "bare_mark" | "never";
  /** When the user says goodbye, the agent gets one more turn (`last_turn`) or the episode ends at once (`ends`). */
  readonly userStop: "last_turn" | "ends";
  /**
   * What happens to text that is sent together with tool calls. The other side never answers it.
   * - `dropped`: it is left out of the log.
   * - `kept`: it is logged.
   * - `own_turn`: it is logged, and counts as a turn.
   * - `ends`: the episode ends as `agent_error`, or as `user_error` if the user sent it.
   */
  readonly textWithCalls: "dropped" | "kept" | "own_turn" | "ends";
  /** An empty message goes to the user like any other (`sent`), or ends the episode as `agent_error` (`ends`). */
  readonly emptyMessage: "sent" | "ends";
  /**
   * Arguments are normalised to what the model meant (`read`), or reach the tools exactly as written, including nulls
   * and `2.0` (`verbatim`).
   */
  readonly arguments: "read" | "verbatim";
  /** Requests to the agent's model are built in afterstate's way (`own`), or as LiteLLM builds them (`litellm`). */
  readonly requests: "own" | "litellm";
  /**
   * The episode ends right after the call that reaches the turn limit (`at_once`), or at the agent's next action, which
   * is not run (`at_next_action`).
   */
  readonly turnLimit: "at_once" | "at_next_action";
  /** The finish reason when the agent sends a message and there is no user to answer it. */
  readonly noUserReason: string;
  /**
   * The episode ends as `max_steps` once the agent and the user have together taken this many steps. A message counts
   * as one step, and a batch of calls as two.
   */
  readonly maxSteps: number;
  /**
   * The episode ends as `too_many_errors` once this many calls, the agent's and the user's together, have been refused.
   */
  readonly maxErrors: number;
}

/** Whether a scenario's tools get their arguments exactly as the model wrote them. */
export const usesVerbatimArguments = ({ rules }: { readonly rules: { readonly turns: TurnPolicy } }): boolean =>
  rules.turns.arguments === "verbatim";

/** The turn policy of every scenario folder. */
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
