// Imports results files as a run. The files' verdicts are kept, and a replay by the installed evaluator adds findings.
import { type EpisodeRecord, failureResult, type GradeResult, gradeEpisode } from "../../../episode/index.js";
import { InputError, quote, StageError } from "../../../errors/index.js";
import { type AgentPrompt, completeRecord, createManifest, type Manifest, trialOf } from "../../../runs/index.js";
import type { GradingInput, Scenario } from "../../../scenario/index.js";
import { canonicalJson, type Json, parseJson } from "../../../world/index.js";
import type { ImportedRun } from "../../benchmark.js";
import { BANKING } from "../provenance.js";
import { openTau2 } from "../scenario.js";
import { optionsOf, TAU2, TAU2_DEFAULTS, type Tau2Settings } from "../settings.js";
import { type Tau2Task, uidOf } from "../tasks.js";
import { type Participant, type ResultsFile, readResults, type Simulation } from "./results-file.js";
import { agentTurnsOf, recordedJudge, simulationInput, usageOf } from "./simulation.js";

/**
 * The retrieval variants that need no service. Any other is replayed with the default, as a search changes no record.
 */
const REPLAYED_RETRIEVALS = ["bm25", "bm25_grep", "full_kb"];

interface PlannedTrial {
  readonly results: ResultsFile;
  readonly simulation: Simulation;
  readonly task: Tau2Task;
  readonly model: string;
  readonly repetition: number;
}

const domainOf = ({ info }: ResultsFile): string => info.environment_info.domain_name;
const nameOf = ({ llm, implementation }: Participant): string => llm || implementation;

function modelInfoOf(participant: Participant): NonNullable<Manifest["user_model"]> {
  // LiteLLM takes keys and headers among a model's arguments, and a run must hold no secret.
  const kept = Object.entries(participant.llm_args ?? {}).filter(([key]) => SAMPLING_KEYS.test(key));
  const settings = {
    model: nameOf(participant),
    implementation: participant.implementation,
    parameters: Object.fromEntries(kept),
  };
  return { id: nameOf(participant), settings };
}

const SAMPLING_KEYS = /^(temperature|top_[pk]|seed|max_(completion_)?tokens|reasoning_effort|thinking|\w+_penalty)$/;

function taskOf(scenario: Scenario<Tau2Task>, results: ResultsFile, id: string): Tau2Task {
  const task = scenario.catalog.get(uidOf(domainOf(results), id));
  if (task) return task;
  const problem = `The base split of the installed ${domainOf(results)} has no task ${quote(id)}.`;
  throw new InputError("unknown_task", `${problem} Give --tau2-data the data that was run.`, { file: results.file });
}

function planTrials(scenario: Scenario<Tau2Task>, files: readonly ResultsFile[]): PlannedTrial[] {
  const taken = new Map<string, Set<number>>();
  return files.flatMap((results) =>
    results.simulations.map((simulation) => {
      const task = taskOf(scenario, results, simulation.task_id);
      const model = nameOf(results.info.agent_info);
      const key = JSON.stringify([model, task.uid]);
      const repetitions = taken.get(key) ?? new Set();
      const repetition = (simulation.trial ?? repetitions.size) + 1;
      if (repetitions.has(repetition)) {
        const problem = `Trial ${repetition - 1} of ${task.uid} by ${model} comes twice. Import each run by itself.`;
        throw new InputError("bad_results", problem, { file: results.file });
      }
      taken.set(key, repetitions.add(repetition));
      return { results, simulation, task, model, repetition };
    }),
  );
}

/** Throws unless the files agree on the settings that a run has only one of. Returns the first file. */
function checkSameSettings(files: readonly ResultsFile[]): ResultsFile {
  const [first] = files as [ResultsFile];
  const settings = ({ info }: ResultsFile) => ({
    "user model": nameOf(info.user_info),
    "number of trials": info.num_trials,
    "limit of steps": info.max_steps,
    "limit of errors": info.max_errors,
  });
  const expected = new Map(Object.entries(settings(first)));
  for (const results of files) {
    for (const [name, value] of Object.entries(settings(results))) {
      if (value === expected.get(name)) continue;
      const problem = `Its ${name} is ${value}, and that of ${first.file} is ${expected.get(name)}. Import them apart.`;
      throw new InputError("bad_results", problem, { file: results.file });
    }
  }
  return first;
}

async function manifestOf(
  scenario: Scenario<Tau2Task>,
  files: readonly ResultsFile[],
  trials: readonly PlannedTrial[],
) {
  const { info } = files[0] as ResultsFile;
  const listed = files.flatMap((results) => results.tasks.map(({ id }) => taskOf(scenario, results, id)));
  const tasks = [...new Set([...listed, ...trials.map(({ task }) => task)])];
  const agents = new Map(files.map(({ info: { agent_info } }) => [nameOf(agent_info), agent_info]));
  const commits = [...new Set(files.map((results) => results.info.git_commit ?? "unknown"))].join(", ");
  const retrievals = files.flatMap((results) => (domainOf(results) === BANKING && results.info.retrieval_config) || []);
  const manifest = await createManifest({
    scenarios: [scenario],
    tasks: tasks.map((task) => ({ ...task, scenario: TAU2 })),
    repetitions: trials.reduce((most, { repetition }) => Math.max(most, repetition), info.num_trials),
    models: [...agents.values()].map((agent) => ({
      ...modelInfoOf(agent),
      kind: agent.implementation === "afterstate_scripted" ? "scripted" : "model",
    })),
    actors: { user: info.user_info.llm ? modelInfoOf(info.user_info) : undefined },
    notices: [
      `Imported from tau2-bench's results, made at its commit ${commits}. The verdicts are theirs, and the findings come from a replay.`,
      ...[...new Set(retrievals)].map((name) => `${TAU2}: ${BANKING} was searched with ${name}.`),
      ...(scenario.departures?.(new Set(tasks.map(({ uid }) => uid))) ?? []).map((text) => `${TAU2}: ${text}`),
    ],
  });
  const imported = { git_commit: commits, retrieval: retrievals[0] ?? null };
  // The local installation says nothing about the code and retrieval that were run, so `canonical` and the notice about
  // retrieval are dropped.
  const scenarios = manifest.scenarios.map(({ provenance: { canonical, notices, ...provenance }, ...entry }) => {
    const kept = (notices as string[]).filter((notice) => !notice.startsWith(BANKING));
    return { ...entry, provenance: { ...provenance, imported, notices: kept } };
  });
  return { ...manifest, scenarios };
}

/** Whether the task had other golden calls when it was run. If so, the findings may not explain its verdict. */
function taskDiffers({ results, task }: PlannedTrial): boolean {
  const recorded = results.tasks.find(({ id }) => id === task.id);
  const toText = (calls: readonly { name: string; arguments: Json }[]): string =>
    canonicalJson(calls.map((call) => [call.name, call.arguments]));
  const installed = task.actions.map((action) => ({ ...action, arguments: parseJson(action.arguments) }));
  return recorded !== undefined && toText(recorded.evaluation_criteria?.actions ?? []) !== toText(installed);
}

async function resultOf(
  scenario: Scenario<Tau2Task>,
  planned: PlannedTrial,
  input: GradingInput,
): Promise<GradeResult> {
  const { simulation, task } = planned;
  const { reward_info: recorded, info } = simulation;
  if (input.finishReason === "system_error") {
    return failureResult(new StageError("provider", String(info?.error ?? "The results file gives no cause.")));
  }
  // This is saved as a failure of the judge, so that `regrade` can grade it later.
  if (!recorded && task.needsJudge) return failureResult(new StageError("judge", "The results file has no verdict."));
  const replayed = await gradeEpisode(scenario, task, input, { judge: recordedJudge(simulation) });
  if (replayed.verdict === "system_error" && replayed.stage === "backend")
    throw new StageError("backend", replayed.error ?? "");
  if (!recorded) return replayed;
  const verdict = Math.abs(recorded.reward - 1) < 1e-6 ? "pass" : "fail";
  const differs = verdict !== replayed.verdict;
  const parts = Object.entries(recorded.reward_breakdown ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
  return {
    ...replayed,
    verdict,
    reward: Number(verdict === "pass"),
    stage: undefined,
    error: undefined,
    findings: verdict === "pass" ? [] : replayed.findings,
    flags: [
      ...replayed.flags,
      ...(differs ? ["verdict_differs"] : []),
      ...(taskDiffers(planned) ? ["task_differs"] : []),
    ],
    detail: differs
      ? `The installed evaluator gives ${replayed.verdict}. ${replayed.error ?? replayed.detail ?? ""}`.trim()
      : replayed.detail,
    rewardParts: Object.fromEntries(parts),
    native: recorded as Json,
  };
}

/** The installed prompt and tools, with the policy replaced by the one that the file records. */
function recordedPromptOf({ results, task: { domain } }: PlannedTrial): AgentPrompt {
  const { policy } = results.info.environment_info;
  const prompt = domain.prompt.replace(/(?<=<policy>\n).*(?=\n<\/policy>)/s, () => policy);
  return { prompts: [prompt], tools: domain.tools };
}

async function* trialsOf(scenario: Scenario<Tau2Task>, trials: readonly PlannedTrial[]): ImportedRun["trials"] {
  for (const planned of trials) {
    const { simulation, task, model, repetition } = planned;
    const input = simulationInput(simulation);
    const usage = usageOf(simulation, "agent");
    const record: EpisodeRecord = completeRecord({
      episodeId: simulation.id,
      scenario: TAU2,
      scenarioHash: scenario.hash,
      taskUid: task.uid,
      tags: task.tags,
      turns: agentTurnsOf(simulation),
      user: planned.results.info.user_info.llm ? "model" : "none",
      usage: { user: usageOf(simulation, "user"), judge: usageOf(simulation, "judge") },
      ...input,
      ...(await resultOf(scenario, planned, input)),
    });
    const totalMs = typeof simulation.duration === "number" ? simulation.duration * 1000 : undefined;
    yield {
      trial: trialOf(record, { model, repetition, attempt: 1, usage, totalMs }),
      agentPrompt: recordedPromptOf(planned),
    };
  }
}

export async function importResults(paths: readonly string[], settings: Tau2Settings): Promise<ImportedRun> {
  const files = [...new Set(paths)].map(readResults);
  const { max_steps: maxSteps, max_errors: maxErrors } = checkSameSettings(files).info;
  const recordedRetrieval = files
    .map(({ info }) => info.retrieval_config)
    .find((name) => REPLAYED_RETRIEVALS.includes(name ?? ""));
  const retrieval = settings.retrieval ?? recordedRetrieval ?? TAU2_DEFAULTS.retrieval;
  const domains = files.map(domainOf);
  const scenario = await openTau2({ ...optionsOf(settings), domains, retrieval, maxSteps, maxErrors });
  try {
    const trials = planTrials(scenario, files);
    const manifest = await manifestOf(scenario, files, trials);
    return { manifest, trials: trialsOf(scenario, trials), close: () => scenario.close() };
  } catch (error) {
    await scenario.close();
    throw error;
  }
}
