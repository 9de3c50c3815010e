import type { Actors } from "../../../actors/index.js";
import { asStageError, StageError } from "../../../errors/index.js";
import type { RubricResult } from "../../../grading/index.js";
import type { ModelRequest } from "../../../models/index.js";
import type { Grade, GradingInput } from "../../../scenario/index.js";
import type { Json } from "../../../world/index.js";
import type { Framework } from "../bridge/framework.js";
import { detailsOf, type ThinkingBoxTask } from "../data/tasks.js";
import { conversationOf, fillTemplates } from "../episode/conversation.js";
import type { EpisodeSettings } from "../options.js";
import { compareStates } from "./compare-states.js";
import { evidenceOf } from "./evidence.js";

interface TestResult {
  readonly passed: boolean;
  /** The test raised something other than a failed assertion. */
  readonly crashed: boolean;
  readonly line: number;
  readonly source: string;
  readonly traceback: string;
  readonly rubrics: readonly RubricResult[];
}

const MAX_FAIL_PROGRESS = 0.99;
const MAX_DETAIL_LENGTH = 1000;
const NEAR_MISS_DETAILS: Readonly<Record<string, string>> = {
  ids_only: "The records equal the golden ones apart from generated ids, which the benchmark's hash includes.",
  order_only: "The records equal the golden ones apart from their order or a number's form, which the hash includes.",
};

/** The benchmark counts anything but a Yes as a No. This tells a real answer from one that says neither. */
function saysYesOrNo(answer: string, { judgeType }: EpisodeSettings): boolean {
  const words = answer
    .toLowerCase()
    .split(/[\s.,;:]+/)
    .filter(Boolean);
  if ([words[0], words.at(-1)].some((word) => word === "yes" || word === "no")) return true;
  return judgeType === "motivation" && /^\s*\{.*answer["']?\s*:\s*"(yes|no)\b.*\}\s*$/is.test(answer);
}

function failureOf({ line, source, traceback }: TestResult): string {
  const exception = traceback
    .split(/^ .*\n/m)
    .at(-1)
    ?.trim();
  return `Line ${line} of the test, ${source}: ${exception}`.slice(0, MAX_DETAIL_LENGTH);
}

/** The task's own test function decides the verdict. Findings and flags only explain it. */
export async function gradeTask(
  task: ThinkingBoxTask,
  gradingInput: GradingInput,
  { judge }: Actors,
  framework: Framework,
  settings: EpisodeSettings,
): Promise<Grade> {
  const { states, initResult, endTurnTools } = evidenceOf(gradingInput);
  const details = await fillTemplates(detailsOf(task), initResult, framework);
  const flags = new Set<string>();
  const askJudge = async (request: ModelRequest): Promise<string> => {
    if (!judge) throw new StageError("judge", "This task's test asks a judge, and there is none: set --judge-model");
    const { message } = await judge.complete(request).catch((error) => Promise.reject(asStageError("judge", error)));
    if (!saysYesOrNo(message.text, settings)) flags.add("judge_unreadable");
    return message.text;
  };
  const params = {
    uid: task.uid,
    code: details.testCode,
    fixtures: details.fixtures,
    judge_type: settings.judgeType ?? "legacy",
    effects: states.map(({ server, text }) => [server, text]),
    context: { ...conversationOf(details, gradingInput.transcript, endTurnTools), init_result: initResult },
  };
  const [test, comparisons] = await Promise.all([
    framework.call<TestResult>("test", params, askJudge).catch((error) => Promise.reject(asStageError("task", error))),
    // The states are compared while Python runs the test.
    Promise.resolve().then(() => states.flatMap((state) => compareStates(state) ?? [])),
  ]);
  if (test.crashed) throw new StageError("task", failureOf(test));

  if (task.capped && gradingInput.finishReason === "agent_limit") flags.add("safety_cap");
  const expected = (comparisons[0]?.expected ?? null) as unknown as Json;
  if (test.passed) {
    // A test may expect a No, so on a pass every rubric counts as met.
    const rubrics = test.rubrics.map(({ question }) => ({ question, holds: true }));
    return { passed: true, findings: [], rubrics, progress: 1, expected, flags: [...flags] };
  }
  const findings = comparisons.flatMap((comparison) => comparison.findings);
  const nearMiss = findings.length === 0 ? comparisons.find(({ state }) => state !== "equal")?.state : undefined;
  if (nearMiss) flags.add(nearMiss);
  return {
    passed: false,
    findings,
    rubrics: test.rubrics,
    progress: Math.min(comparisons.length > 0 ? MAX_FAIL_PROGRESS : 0, ...comparisons.map((each) => each.progress)),
    expected,
    flags: [...flags],
    detail: findings.length > 0 ? undefined : (NEAR_MISS_DETAILS[nearMiss ?? ""] ?? failureOf(test)),
  };
}
