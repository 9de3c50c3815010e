// Exports a run as the results file that `tau2 run` writes.
import { randomUUID } from "node:crypto";
import { InputError } from "../../../errors/index.js";
import type { DocumentLayout, ExportFormat } from "../../../report/index.js";
import { gradingInputOf, type Manifest, type Trial, type TrialKey } from "../../../runs/index.js";
import { type Json, type JsonObject, objectOf, stringifyJson } from "../../../world/index.js";
import { createBridge, dataFolderOf, dataHashes, inspectInstallation } from "../installation.js";
import { messagesOf, terminationOf } from "../messages.js";
import { BANKING, RELEASE, type Tau2Setup } from "../provenance.js";
import { optionsOf, TAU2, type Tau2Settings } from "../settings.js";
import { parseUid, uidOf } from "../tasks.js";
import { TAU2_ONLY_ENDINGS } from "./simulation.js";

/** The benchmark writes times without a zone. */
const tau2Timestamp = (ms: number): string => new Date(Number.isFinite(ms) ? ms : 0).toISOString().replace("Z", "000");

function simulationOf(trial: Trial): Json {
  const { verdict, finish_reason, usage } = trial;
  const { events, userCalls } = gradingInputOf(trial);
  const [ended, took] = [Date.parse(trial.recorded_at), trial.timings.total_ms ?? 0];
  const failed = verdict === "system_error";
  const ending = TAU2_ONLY_ENDINGS.includes(finish_reason) ? finish_reason : terminationOf(finish_reason);
  // The benchmark's tools sort messages by time. A run doesn't record those times, so these are 1 ms apart.
  const messages = messagesOf(events, userCalls).map((message, turn_idx) => {
    return { ...message, turn_idx, timestamp: tau2Timestamp(ended - took + turn_idx) };
  });
  return {
    id: trial.episode_id || randomUUID(),
    task_id: parseUid(trial.task_uid)[1],
    trial: trial.repetition - 1,
    timestamp: tau2Timestamp(ended),
    start_time: tau2Timestamp(ended - took),
    end_time: tau2Timestamp(ended),
    duration: took / 1000,
    termination_reason: failed ? "infrastructure_error" : ending,
    agent_cost: usage.agent.cost_usd,
    user_cost: usage.user.cost_usd,
    reward_info: failed ? null : (trial.native ?? { reward: trial.reward }),
    messages: messages as unknown as Json,
    // The benchmark counts tokens by message, and a run keeps only the sums.
    info: { ...(failed && { error: trial.error }), afterstate_usage: usage },
  };
}

function chooseDomain(trials: readonly TrialKey[], requested: readonly string[] | undefined): string {
  const played = [...new Set(trials.flatMap(({ task_uid }) => parseUid(task_uid).slice(0, 1)))];
  const [domain, ...more] = played.filter((name) => requested?.includes(name) ?? true);
  if (domain && more.length === 0) return domain;
  if (played.length === 0) throw new InputError("no_trials", `This run has no trial of ${TAU2}.`);
  const problem = `A ${TAU2} results file holds one domain. Choose with --tau2-domains: ${played.join(", ")}.`;
  throw new InputError("several_domains", problem);
}

function infoOf(manifest: Manifest, setup: Tau2Setup, trials: readonly TrialKey[], domain: string, policy: string) {
  const agent = manifest.models.find(({ id }) => id === trials[0]?.model);
  const participant = (implementation: string, role: Manifest["user_model"] | undefined): JsonObject => {
    return { implementation, llm: role?.id ?? null, llm_args: objectOf(role?.settings.parameters) };
  };
  return {
    git_commit: setup.imported?.git_commit ?? (setup.framework.sha256 === RELEASE.code ? RELEASE.commit : "unknown"),
    num_trials: manifest.repetitions ?? trials.reduce((most, { repetition }) => Math.max(most, repetition), 1),
    max_steps: setup.max_steps,
    max_errors: setup.max_errors,
    // Only a model in the built-in loop is the benchmark's standard agent.
    agent_info: participant(agent?.kind === "model" ? "llm_agent" : `afterstate_${agent?.kind}`, agent),
    user_info: participant("user_simulator", agent?.kind === "scripted" ? null : manifest.user_model),
    environment_info: { domain_name: domain, policy },
    retrieval_config: domain === BANKING ? (setup.imported ?? setup).retrieval : null,
  };
}

/** The text around the simulations. It includes the tasks, which are read from the installation. */
async function layoutOf(manifest: Manifest, all: readonly TrialKey[], settings: Tau2Settings): Promise<DocumentLayout> {
  const name = chooseDomain(all, settings.domains);
  const includes = ({ task_uid }: TrialKey): boolean => task_uid.startsWith(uidOf(name, ""));
  const trials = all.filter(includes);
  const setup = manifest.scenarios.find((each) => each.name === TAU2)?.provenance as Tau2Setup | undefined;
  const { data: given, python = "python3" } = optionsOf(settings);
  const data = dataFolderOf(given);
  if (!setup?.data || dataHashes(data)[name] !== setup.data[name]) {
    const problem = `The run was played on other data of ${name} than this, whose tasks the file would hold.`;
    throw new InputError("other_data", `${problem} Give --tau2-data the run's own.`, { file: data });
  }
  const bridge = createBridge(python, data, setup.retrieval);
  try {
    await inspectInstallation(bridge, python, [name]);
    const uids = manifest.tasks?.map(({ uid }) => uid) ?? trials.map(({ task_uid }) => task_uid);
    const ids = [...new Set(uids)].map(parseUid).flatMap(([of, id]) => (of === name ? id : []));
    const head = await bridge.call<{ policy: string; tasks: string[] }>("results_head", { domain: name, tasks: ids });
    const info = stringifyJson(infoOf(manifest, setup, trials, name, head.policy));
    const time = stringifyJson(tau2Timestamp(Date.parse(manifest.created_at)));
    const start = `{"timestamp":${time},"info":${info},\n"tasks":[\n${head.tasks.join(",\n")}\n],\n"simulations":[\n`;
    return { includes, start, encode: stringifyJson, separator: ",\n", end: "\n]}\n" };
  } finally {
    await bridge.close();
  }
}

/** The export format. It needs the settings because the file holds the tasks, which only the installation has. */
export function resultsFormat(settings: Tau2Settings): ExportFormat {
  return {
    forTraining: false,
    oneModel: true,
    layout: (manifest, trials) => layoutOf(manifest, trials, settings),
    verdicts: () => ["pass", "fail", "system_error"],
    convert: simulationOf,
  };
}
