// Compiled against the installed package. What it states was released: a type may gain fields, and may lose none.
import {
  type Agent,
  type AgentEpisode,
  type Check,
  type CheckInput,
  createServer,
  type Effect,
  type Episode,
  type EvaluateOptions,
  type Event,
  evaluate,
  type Finding,
  InputError,
  type LabelledAgent,
  loadScenario,
  type Manifest,
  type Message,
  RowError,
  type Run,
  type RunOutcome,
  type RunProgress,
  readRun,
  type Scenario,
  type Server,
  type ServerOptions,
  StageError,
  type StartOptions,
  type Store,
  type Summary,
  startEpisode,
  type ToolAnswer,
  type ToolSpec,
  type Trial,
} from "afterstate";
import { expectTypeOf } from "vitest";

expectTypeOf(loadScenario).returns.resolves.toEqualTypeOf<Scenario>();
expectTypeOf(startEpisode).returns.resolves.toEqualTypeOf<Episode>();
expectTypeOf(evaluate).returns.resolves.toEqualTypeOf<RunOutcome>();
expectTypeOf(readRun).toEqualTypeOf<(dir: string) => Promise<Run>>();
expectTypeOf(createServer).returns.resolves.toEqualTypeOf<Server>();

// What an agent can reach is pinned exactly, so that nothing joins it unnoticed.
expectTypeOf<keyof AgentEpisode>().toEqualTypeOf<
  "request" | "history" | "instructions" | "tools" | "done" | "call" | "say" | "finish" | "signal" | "spend"
>();
expectTypeOf<keyof ToolAnswer>().toEqualTypeOf<"content" | "data" | "error">();
expectTypeOf<keyof ToolSpec>().toExtend<"name" | "description" | "inputSchema" | "readOnly">();
expectTypeOf<AgentEpisode["history"]>().toEqualTypeOf<readonly Message[]>();
expectTypeOf<AgentEpisode["say" | "finish"]>().toEqualTypeOf<(text: string) => Promise<string | undefined>>();

const agent: Agent = async ({ call, spend, signal }) => {
  signal.throwIfAborted();
  spend({ input_tokens: 1, cached_input_tokens: 0, output_tokens: 1, reasoning_tokens: 0, cost_usd: 0.1 });
  const { data, content, error } = await call<{ id: string }[]>("search", { text: "x" });
  return error === "invalid_args" ? content : data[0]?.id;
};
async function silent(_: AgentEpisode): Promise<void> {}
const labelled: LabelledAgent = { run: silent, label: "a", seconds: 1, version: "1", instructions_file: "p.md" };
// @ts-expect-error A reply is a string.
export const wordless: Agent = async () => ({ text: "" });

export const check: Check = {
  id: "a",
  version: "1",
  run: async ({ task, reply }) => ({ passed: task.tags.includes(task.uid), reason: reply, event: 0 }),
};
expectTypeOf<CheckInput>().toExtend<{ events: readonly Event[]; effects: readonly Effect[] }>();
// @ts-expect-error A check says whether it passed.
export const undecided: Check = { id: "a", run: () => ({}) };

export const store: Store = {
  tables: undefined,
  async seed(rows) {
    if (rows.people?.length) throw new RowError("people", 0, "No people.");
  },
  open: async ({ fill }) => ({
    placeholders: { url: fill("$episode") },
    load: async ({ written, removed, all }) => void [written, removed, all()],
    begin: async () => {},
    effects: async () => [{ kind: "created", table: "people", key: 1, after: { id: 1 } }],
    close: async () => {},
  }),
  close: async () => {},
};

declare const scenario: Scenario;
const model = { model: "local/x", base_url: "http://127.0.0.1:1/v1", temperature: 0 };
const limits = { turns: 1, batch_calls: 1, tool_seconds: 1, result_bytes: 1, process_episodes: 1 };
const shared = { user: "local/x", judge: model, limits, onWarning: (_: string) => {} };

export const evaluateOptions: EvaluateOptions = {
  ...shared,
  scenarios: ["travel", scenario],
  agents: [agent, silent, labelled, "idle"],
  models: ["local/x", { ...model, instructions_file: "p.md" }],
  programs: [{ label: "a", command: "a", model, turns: true, env: ["A"] }, { endpoint: "http://127.0.0.1:1/v1" }],
  listen: { host: "127.0.0.1", port: 1, url: "http://127.0.0.1:1" },
  split: "test",
  levels: [1],
  family: "a",
  tasks: ["a"],
  task_list: "a",
  tags: ["a"],
  exclude_tags: ["a"],
  skip_judged: true,
  judge_claims: true,
  instructions_file: "p.md",
  limit: 1,
  repeat: 1,
  concurrency: 1,
  attempts: 1,
  faults: 0.1,
  fault_kinds: ["timeout"],
  out: "a",
  resume: true,
  max_cost: 1,
  fail_under: 1,
  env_url: "a",
  admin_token: "a",
  queue: "a",
  preflight: false,
  signal: AbortSignal.abort(),
  onStart: ({ dir, tasks, progress }) => [dir.length, tasks + progress.planned],
  onTrial: (_: Trial, { scored, passed, errors, spentUsd }: RunProgress) => scored + passed + errors + spentUsd,
};
// @ts-expect-error Options are in snake_case.
export const misspelt: EvaluateOptions = { maxCost: 1 };

export const startOptions: StartOptions = {
  ...shared,
  task: "a",
  split: "a",
  index: 0,
  seed: 0,
  level: 0,
  family: "a",
  instructions_file: "a",
  faults: 0,
  fault_kinds: ["timeout"],
};
export const serverOptions: ServerOptions = {
  ...shared,
  scenarios: [scenario],
  host: "a",
  port: 0,
  token: "a",
  admin_token: "b",
  record: "a",
  allow_anonymous: false,
  allowed_hosts: [],
  allowed_origins: [],
  log_level: "info",
};

expectTypeOf<Scenario>().toExtend<{
  name: string;
  version: string;
  hash: string;
  catalog: { size(split: "test"): number; uidAt(split: "test", index: number): string };
  listTools(): Promise<readonly ToolSpec[]>;
  close(): Promise<void>;
}>();
expectTypeOf<Episode>().toExtend<
  Omit<AgentEpisode, "signal" | "spend"> & {
    task_uid: string;
    play: (agent: Agent | LabelledAgent | string) => Promise<Trial>;
    grade(): Promise<Trial>;
    close(): Promise<void>;
  }
>();
expectTypeOf<Server>().toExtend<{ listen(): Promise<string>; close(): Promise<void> }>();
expectTypeOf<Run>().toExtend<{
  dir: string;
  manifest: Manifest;
  summary: Summary;
  trials: (filter?: { model?: string; task?: string; verdict?: "pass" | "fail" }) => Promise<Trial[]>;
}>();
expectTypeOf<RunOutcome>().toExtend<
  Run & { ok: boolean; below: readonly string[]; stop: { reason: string; message: string } | undefined }
>();
expectTypeOf<Trial["verdict"]>().toEqualTypeOf<"pass" | "fail" | "system_error" | "interrupted">();
expectTypeOf<Trial>().toExtend<{
  task_uid: string;
  model: string;
  repetition: number;
  reward: number;
  finish_reason: string;
  error: string | null;
  reply: string;
  findings: readonly Finding[];
  effects: readonly Effect[];
  usage: { agent: { cost_usd: number | null } };
}>();
expectTypeOf<Summary>().toExtend<{
  complete: boolean;
  models: readonly { model: string; label: string; pass_at_1: number | null; cost_usd: number | null }[];
}>();

expectTypeOf(new InputError("a", "b")).toExtend<Error & { code: string; problem: string; place?: { file: string } }>();
expectTypeOf(new StageError("provider", "a").stage).toEqualTypeOf<"backend" | "user" | "judge" | "provider" | "task">();
