import type { Actors } from "../../../actors/index.js";
import { asStageError, StageError } from "../../../errors/index.js";
import type { RubricResult } from "../../../grading/index.js";
import type { ModelRequest } from "../../../models/index.js";
import type { Grade, GradingInput } from "../../../scenario/index.js";
import type { Json } from "../../../world/index.js";
import type { Framework } from "../bridge/framework.js";
import { detailsOf, type ThinkingBoxTask } from "../data/tasks.js";
import type { EpisodeSettings } from "../options.js";
import { conversationOf, formatted } from "../session/conversation.js";
import { diagnose } from "./diagnose.js";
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

const MAX_PROGRESS_OF_A_FAIL = 0.99;
const DETAIL_LENGTH = 1000;
const EXPLANATIONS: Readonly<Record<string, string>> = {
  ids_only: "The records equal the golden ones apart from generated ids, which the benchmark's hash includes.",
  order_only: "The records equal the golden ones apart from their order or a number's form, which the hash includes.",
};

/** The benchmark takes whatever is not a Yes for a No. This tells a real No from an answer that says neither. */
function isReadable(answer: string, { judgeType }: EpisodeSettings): boolean {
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
  return `Line ${line} of the test, ${source}: ${exception}`.slice(0, DETAIL_LENGTH);
}

/** The verdict is the task's own test function's. Findings and flags only explain it. */
export async function gradeTask(
  task: ThinkingBoxTask,
  remains: GradingInput,
  { judge }: Actors,
  framework: Framework,
  settings: EpisodeSettings,
): Promise<Grade> {
  const { states, initResult, endTurnTools } = evidenceOf(remains);
  const details = await formatted(detailsOf(task), initResult, framework);
  const flags = new Set<string>();
  const ask = async (request: ModelRequest): Promise<string> => {
    if (!judge) throw new StageError("judge", "This task's test asks a judge, and there is none: set --judge-model");
    const { message } = await judge.complete(request).catch((error) => Promise.reject(asStageError("judge", error)));
    if (!isReadable(message.text, settings)) flags.add("judge_unreadable");
    return message.text;
  };
  const params = {
    uid: task.uid,
    code: details.testCode,
    fixtures: details.fixtures,
    judge_type: settings.judgeType ?? "legacy",
    effects: states.map(({ server, text }) => [server, text]),
    context: { ...conversationOf(details, remains.transcript, endTurnTools), init_result: initResult },
  };
  const [test, diagnoses] = await Promise.all([
    framework.call<TestResult>("test", params, ask).catch((error) => Promise.reject(asStageError("task", error))),
    // Worked out while Python runs the test.
    Promise.resolve().then(() => states.flatMap((state) => diagnose(state) ?? [])),
  ]);
  if (test.crashed) throw new StageError("task", failureOf(test));

  if (task.capped && remains.finishReason === "agent_limit") flags.add("safety_cap");
  const expected = (diagnoses[0]?.expected ?? null) as unknown as Json;
  if (test.passed) {
    // A test may want a No, so on a pass every answer was the right one.
    const rubrics = test.rubrics.map(({ question }) => ({ question, holds: true }));
    return { passed: true, findings: [], rubrics, progress: 1, expected, flags: [...flags] };
  }
  const findings = diagnoses.flatMap((diagnosis) => diagnosis.findings);
  const nearMiss = findings.length === 0 ? diagnoses.find(({ state }) => state !== "equal")?.state : undefined;
  if (nearMiss) flags.add(nearMiss);
  return {
    passed: false,
    findings,
    rubrics: test.rubrics,
    progress: Math.min(diagnoses.length > 0 ? MAX_PROGRESS_OF_A_FAIL : 0, ...diagnoses.map((each) => each.progress)),
    expected,
    flags: [...flags],
    detail: findings.length > 0 ? undefined : (EXPLANATIONS[nearMiss ?? ""] ?? failureOf(test)),
  };
}
