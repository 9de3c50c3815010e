// The state machine that plays one episode, from reset to verdict, and the solver that plays a task's own solution
// through it. It knows no transport and no wire names.
export { type ActorUsage, meteredActors, noActorUsage } from "./actor-usage.js";
export { ARGUMENT_FLAGS } from "./call-reader.js";
export { Episode, type Step } from "./episode.js";
export type { CallRequest } from "./episode-state.js";
export { FAULT_KINDS, FAULT_TEXT, type FaultPlan, MAX_FAULTS_IN_A_ROW } from "./faults.js";
export { EPISODE_LIMITS, type EpisodeLimits } from "./limits.js";
export { checkPlayable } from "./options.js";
export {
  CLOSING_LINES,
  DONE_MARK,
  TALKING_LINE,
  type TalkMode,
  withOwnInstructions,
  withoutDoneMark,
} from "./prompts.js";
export { type Ending, type EpisodeRecord, USER_FLAGS, VERDICTS } from "./record.js";
export { type Habit, isHabit, withHabit } from "./solver/habits.js";
export { playSolution, SOLVER_STYLES, type SolveOptions, type SolverStyle } from "./solver/solve.js";
export {
  CONVERSATION_OVER_TEXT,
  callAnyTool,
  callFromClient,
  isTalkTool,
  promptGivenToAgent,
  switchToToolInstructions,
  type ToolReply,
  UnreadableArguments,
  withTalkTools,
} from "./talk-tools.js";
export { failureResult, type GradeResult, gradeEpisode } from "./verdict.js";
