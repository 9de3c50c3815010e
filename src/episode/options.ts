import type { Actors } from "../actors/index.js";
import { InputError } from "../errors/index.js";
import type { Scenario, Task } from "../scenario/index.js";
import type { FaultPlan } from "./faults.js";
import type { EpisodeLimits } from "./limits.js";
import type { RewardOptions } from "./verdict.js";

export interface EpisodeOptions extends RewardOptions {
  readonly id: string;
  /** Default: the scripted user and no judge. */
  readonly actors?: Actors | undefined;
  readonly limits?: EpisodeLimits | undefined;
  readonly faults?: FaultPlan | undefined;
  /** Convert arguments that came as text to the types of the tool's schema. Default: false. */
  readonly coerceArguments?: boolean | undefined;
  /** Aborting it abandons the episode during its start, which may take many requests to the user's model. */
  readonly signal?: AbortSignal | undefined;
  /** The agent's own system prompt, to go before the scenario's. */
  readonly instructions?: string | undefined;
  /** Receives warnings for the operator's log. */
  warn?(message: string): void;
}

/** Throws InputError when the task can't be played as asked, before anything is started. */
export function checkPlayable(
  scenario: Scenario,
  task: Task,
  { actors, reward, components, coerceArguments }: Omit<EpisodeOptions, "id">,
): void {
  if (task.needsJudge && !actors?.judge) {
    throw new InputError("no_judge", `${task.uid} is graded by a judge, and none is configured. Give --judge-model.`);
  }
  if ((reward === "progress" || components) && scenario.rules.evaluationOnly) {
    throw new InputError("binary_only", `${scenario.name} is for evaluation only, so its reward is always binary.`);
  }
  if (coerceArguments && (scenario.rules.evaluationOnly || scenario.rules.turns.arguments === "verbatim")) {
    throw new InputError(
      "no_coercion",
      `${scenario.name} takes arguments as its original does. Leave out coerce_arguments.`,
    );
  }
}
