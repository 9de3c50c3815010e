import { checkSettings, type EvalSettings } from "../../eval/index.js";
import type { Api } from "../../models/index.js";
import type { ActorFlags } from "../arguments.js";
import type { BenchmarkFlags } from "../benchmarks.js";

/** The flags of `eval`. `worker`, `regrade` and `doctor` have some of them. */
export interface EvalFlags extends ActorFlags, BenchmarkFlags {
  readonly model?: readonly string[];
  readonly baseUrl?: string;
  readonly api?: Api;
  readonly agent?: readonly string[];
  readonly agentCommand?: string | readonly string[];
  readonly agentEndpoint?: string | readonly string[];
  readonly agentLabel?: string | readonly string[];
  readonly agentModel?: string | readonly string[];
  readonly agentTurns?: boolean;
  readonly agentHost?: string;
  readonly agentPort?: number;
  readonly agentUrl?: string;
  readonly agentSeconds?: number;
  readonly agentEnv?: readonly string[];
  readonly envUrl?: string;
  readonly queue?: string;
  readonly split?: string;
  readonly level?: readonly number[];
  readonly family?: string;
  readonly task?: readonly string[];
  readonly taskList?: string;
  readonly tag?: readonly string[];
  readonly excludeTag?: readonly string[];
  readonly skipJudged?: boolean;
  readonly judgeClaims?: boolean;
  readonly instructions?: string;
  readonly limit?: number;
  readonly repeat?: number;
  readonly faults?: number;
  readonly faultKinds?: readonly string[];
  readonly maxCost?: number;
  readonly preflight?: boolean;
  readonly concurrency?: number;
  readonly workers?: number;
  readonly attempts?: number;
  readonly out?: string;
  readonly resume?: boolean;
  readonly failUnder?: number;
  readonly json?: boolean;
}

/** Merges the flags into the config's `eval` section. A flag overrides its key. */
export function settingsFrom(flags: EvalFlags, section: EvalSettings = {}): EvalSettings {
  const fromFlags: Record<keyof EvalSettings, unknown> = {
    split: flags.split,
    levels: flags.level,
    family: flags.family,
    tasks: flags.task,
    task_list: flags.taskList,
    tags: flags.tag,
    exclude_tags: flags.excludeTag,
    skip_judged: flags.skipJudged,
    judge_claims: flags.judgeClaims,
    instructions_file: flags.instructions || undefined,
    limit: flags.limit,
    repeat: flags.repeat,
    concurrency: flags.concurrency,
    workers: flags.workers,
    attempts: flags.attempts,
    faults: flags.faults,
    fault_kinds: flags.faultKinds,
    out: flags.out,
    resume: flags.resume,
    max_cost: flags.maxCost,
    fail_under: flags.failUnder,
    env_url: flags.envUrl,
    queue: flags.queue || undefined,
    preflight: flags.preflight === false ? false : undefined,
  };
  const given = Object.fromEntries(Object.entries(fromFlags).filter(([, value]) => value !== undefined));
  // `--task` and `--task-list` each replace both `tasks` and `task_list` of the config.
  const named = flags.task || flags.taskList ? { tasks: undefined, task_list: undefined } : {};
  return checkSettings({ ...section, ...named, ...given }, "bad_flag");
}
