import { EPISODE_LIMITS, type EpisodeRecord } from "../../src/episode/index.js";
import { eventsOf, type Message } from "../../src/events/index.js";
import { NO_USAGE } from "../../src/models/index.js";
import {
  type AgentKind,
  completeRecord,
  createManifest,
  interruptedTrial,
  type Manifest,
  type RunPlan,
  RunWriter,
  type ScenarioDescription,
  type Trial,
  trialOf,
} from "../../src/runs/index.js";
import { DEFAULT_TURN_POLICY } from "../../src/scenario/index.js";
import { scratchFolder } from "../scratch.js";

/**
 * One letter a repetition: Pass; a failure with a Missing, Wrong or eXtra effect; a breach of Conduct;
 * a failure at the turn Limit;
 * a provider Error; a Judge error; Interrupted; and "-" for a trial that never ran.
 */
type Outcomes = string;

export interface SyntheticRun {
  /** Model, then task UID (`scenario:id`), then outcomes: `{ "made-up/a": { "shop:refund": "PPW" } }`. */
  readonly results: Record<string, Record<string, Outcomes>>;
  /** Default: `scripted` for `reference` and `idle`, else `model`. */
  readonly kinds?: Record<string, AgentKind>;
  readonly tags?: Record<string, string[]>;
  /** Dollars an attempt, for all models or by model. Default: 0.01. */
  readonly cost?: number | null | Record<string, number | null>;
  /** Characters added to each transcript. */
  readonly padding?: number;
  readonly scenario?: Partial<ScenarioDescription>;
  readonly plan?: Partial<RunPlan>;
  /** The manifest's `parameters`. Default: none. */
  readonly parameters?: Manifest["parameters"];
  /** Changes a line before it is written; a list stands for several attempts. */
  readonly edit?: (trial: Trial) => Trial | Trial[];
}

const TOOLS = [
  {
    name: "refund_order",
    description: "Refunds an order.",
    inputSchema: { type: "object", properties: { order: { type: "string" }, amount: { type: "number" } } },
  },
];

export function syntheticScenario(name: string, changes: Partial<ScenarioDescription> = {}): ScenarioDescription {
  return {
    name,
    version: "1.0.0",
    hash: `hash-of-${name}`,
    rules: { turns: DEFAULT_TURN_POLICY, contextOverflow: "graded", closingLine: true, evaluationOnly: false },
    provenance: {},
    instructions: `You serve the customers of ${name}.`,
    listTools: async () => TOOLS,
    ...changes,
  };
}

const scenarioOf = (uid: string) => uid.split(":")[0] ?? uid;

export function syntheticRecord(uid: string, outcome = "P", padding = 0): EpisodeRecord {
  const refund = { id: "R-1", order: "O-7", amount: outcome === "W" ? 45 : 40 };
  const created = { kind: "created", table: "refunds", key: "R-1", after: refund } as const;
  const order = { id: "O-8", status: "open" };
  const closed = { ...order, status: "closed" };
  const stray = { kind: "updated", table: "orders", key: "O-8", before: order, after: closed } as const;
  const inRefunds = { effect: "created", table: "refunds", key: "R-1" } as const;
  const missing = { ...inRefunds, kind: "missing", field: null, expected: refund, actual: null } as const;
  const findings: Record<string, EpisodeRecord["findings"]> = {
    M: [missing],
    L: [missing],
    C: [{ kind: "conduct", check: "consent", rule: 0, event: 2, reason: "refund_order came before the user agreed." }],
    W: [{ ...inRefunds, kind: "wrong", field: "amount", expected: 40, actual: 45 }],
    X: [
      {
        kind: "extra",
        effect: "updated",
        table: "orders",
        key: "O-8",
        field: "status",
        expected: "open",
        actual: "closed",
      },
    ],
  };
  const stage = ({ E: "provider", J: "judge" } as const)[outcome];
  const refused = "ML".includes(outcome);
  const effects = refused ? [] : outcome === "X" ? [created, stray] : [created];
  const reply = "Your refund is on its way.";
  const transcript: Message[] = [
    { role: "user", text: `Please refund order O-7.${" So there.".repeat(padding / 10)}` },
    {
      role: "calls",
      calls: [{ id: "c1", name: "refund_order", arguments: { order: "O-7", amount: refund.amount } }],
    },
    refused
      ? { role: "tool", id: "c1", name: "refund_order", content: "The till is closed.", error: "execution_error" }
      : { role: "tool", id: "c1", name: "refund_order", content: JSON.stringify(refund) },
    { role: "assistant", text: reply },
  ];
  return completeRecord({
    episodeId: `episode-of-${uid}`,
    scenario: scenarioOf(uid),
    scenarioHash: `hash-of-${scenarioOf(uid)}`,
    taskUid: uid,
    verdict: stage ? "system_error" : outcome === "P" ? "pass" : "fail",
    reward: Number(outcome === "P"),
    stage,
    error: stage && "HTTP 503 from the endpoint",
    finishReason: outcome === "E" ? "system_error" : outcome === "L" ? "agent_limit" : "done",
    findings: findings[outcome] ?? [],
    expected: { created: { refunds: [{ order: "O-7", amount: 40 }] } },
    effects,
    events: eventsOf(transcript).map((event) => (event.kind === "call" ? { ...event, effects } : event)),
    reply,
    turns: 2,
    user: "scripted",
    transcript,
  });
}

const kindOf = (run: SyntheticRun, id: string) =>
  run.kinds?.[id] ?? (id === "reference" || id === "idle" ? "scripted" : "model");

export async function syntheticManifest(run: SyntheticRun): Promise<Manifest> {
  const byTask = Object.values(run.results).flatMap(Object.entries);
  const uids = [...new Set(byTask.map(([uid]) => uid))];
  const manifest = await createManifest({
    scenarios: [...new Set(uids.map(scenarioOf))].map((name) => syntheticScenario(name, run.scenario)),
    tasks: uids.map((uid) => ({ uid, scenario: scenarioOf(uid), split: "test", tags: run.tags?.[uid] ?? [] })),
    repetitions: byTask.reduce((most, [, outcomes]) => Math.max(most, outcomes.length), 1),
    models: Object.keys(run.results).map((id) => ({ id, kind: kindOf(run, id), settings: {} })),
    limits: EPISODE_LIMITS,
    ...run.plan,
  });
  return { ...manifest, parameters: run.parameters ?? {} };
}

export function syntheticTrial(run: SyntheticRun, model: string, uid: string, repetition: number, outcome: string) {
  const { cost = 0.01 } = run;
  const costUsd = cost !== null && typeof cost === "object" ? (cost[model] ?? null) : cost;
  const spent = { requests: 2, input: 1000, cachedInput: 200, output: 100, reasoning: 20, costUsd };
  const usage = kindOf(run, model) === "scripted" ? NO_USAGE : spent;
  const record = { ...syntheticRecord(uid, outcome, run.padding), tags: run.tags?.[uid] ?? [] };
  const attempt = { model, repetition, attempt: 1, usage, totalMs: 1200, agentMs: 1100 };
  return (outcome === "I" ? interruptedTrial : trialOf)(record, attempt);
}

/** Writes a made-up run through the real writer, by default into a folder that lasts as long as the test. */
export async function writeSyntheticRun(run: SyntheticRun, dir = scratchFolder()): Promise<string> {
  const writer = await RunWriter.open(dir, await syntheticManifest(run));
  for (const [model, tasks] of Object.entries(run.results)) {
    for (const [uid, outcomes] of Object.entries(tasks)) {
      for (const [index, outcome] of [...outcomes].entries()) {
        if (outcome === "-") continue;
        const trial = syntheticTrial(run, model, uid, index + 1, outcome);
        for (const line of [run.edit?.(trial) ?? trial].flat()) writer.append(line);
      }
    }
  }
  writer.close();
  return dir;
}
