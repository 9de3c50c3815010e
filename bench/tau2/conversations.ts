// Runs `tau2 run` and `afterstate eval` against one recording endpoint, and compares every request that they make.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual as equal, parseArgs, promisify } from "node:util";
import { terminationOf } from "../../src/benchmarks/tau2/messages.js";
import { uidOf } from "../../src/benchmarks/tau2/tasks.js";
import { TRIALS_FILE } from "../../src/runs/index.js";
import { parseWithNumberTypes, stringifyJson } from "../../src/world/index.js";
import { type MockReply, type MockRequest, mockEndpoint } from "../../test/models/mock-endpoint.js";
import { CLI } from "../rig/child.js";
import { reportCheck } from "../rig/results.js";
import { DATA, PYTHON, pythonEnv, recordingsOf } from "./original.js";
import { type Limits, numberScripts, type Script, scriptsFor, strictScripts } from "./scripts.js";

const { values } = parseArgs({
  options: { recordings: { type: "string" }, only: { type: "string" }, keep: { type: "boolean" } },
});
if (!values.recordings) throw new Error("Give --recordings FILE, as for differential.ts.");

/** The benchmark always uses this judge, and has no flag to change it. */
const JUDGE = "gpt-4.1-2025-04-14";
/** The seed that the benchmark derives from its default seed for the first trial. */
const SEED = 626729;
const DEFAULTS: Limits = { steps: 200, errors: 10 };

const folder = mkdtempSync(join(tmpdir(), "afterstate-conversations-"));
const run = (file: string, args: string[], env = process.env): Promise<unknown> =>
  promisify(execFile)(file, args, { env, cwd: folder, maxBuffer: 2 ** 28 });

/**
 * A request in a form to compare. It keeps 2.0 apart from 2, and has the tools as text, since a model reads their keys
 * in order. It drops the extra `name` that the benchmark puts beside a call's `function`, which the API doesn't have.
 */
function comparableRequest({ text }: MockRequest): unknown {
  const { messages, tools, ...rest } = parseWithNumberTypes<MockRequest["body"]>(text);
  for (const message of messages) for (const call of message.tool_calls ?? []) delete call.name;
  return { ...rest, temperature: Number(rest.temperature), tools: stringifyJson(tools), messages };
}

/** Plays the scripts in order through one program, and gives each episode's requests. */
async function record(scripts: readonly Script[], program: (url: string) => Promise<unknown>) {
  const episodes: { role: string; request: unknown }[][] = [];
  const endpoint = await mockEndpoint((request): MockReply => {
    const role = request.body.model === JUDGE ? "judge" : (request.body.model as "agent" | "user");
    if (role === "user" && request.body.messages.length === 2) episodes.push([]);
    const episode = episodes.at(-1) ?? [];
    const turn = episode.filter((each) => each.role === role).length;
    episode.push({ role, request: comparableRequest(request) });
    if (role === "judge") return '{"results": [{"expectedOutcome": "all", "reasoning": "", "metExpectation": true}]}';
    const replies = scripts[episodes.length - 1]?.[role] ?? [];
    return replies[turn] ?? replies.at(-1) ?? "";
  });
  await program(endpoint.url).finally(endpoint.close);
  return episodes;
}

let runs = 0;

/** `ids` must be in the order of the domain's tasks, in which both programs play them. */
async function compare(
  domain: string,
  ids: string[],
  scripts: Script[],
  limits: Limits,
  strict = false,
): Promise<void> {
  const name = strict ? `${domain}-strict` : domain;
  const prefix = join(folder, `${++runs}-${name}`);
  const [theirFolder, ourFolder, config] = ["tau2", "run", "config.json"].map((end) => `${prefix}-${end}`) as [
    string,
    string,
    string,
  ];
  const limitFlags = (start: string): string[] =>
    limits === DEFAULTS ? [] : [`${start}max-steps`, `${limits.steps}`, `${start}max-errors`, `${limits.errors}`];

  const theirs = await record(scripts, (url) => {
    const flags = [
      ...["--domain", domain, "--task-ids", ...ids, "--agent-llm", "openai/agent", "--user-llm", "openai/user"],
      ...["--max-concurrency", "1", "--max-retries", "0", "--save-to", theirFolder, ...limitFlags("--")],
      ...(domain === "banking_knowledge" ? ["--retrieval-config", "bm25"] : []),
      ...(strict ? ["--enforce-communication-protocol"] : []),
    ];
    return run(PYTHON, ["-m", "tau2.cli", "run", ...flags], pythonEnv(url));
  });
  const ours = await record(scripts, (base_url) => {
    const model = (called: string): object => ({ model: `openai/${called}`, base_url });
    const seeded = (called: string): object => ({ ...model(called), seed: SEED });
    writeFileSync(config, JSON.stringify({ models: [seeded("agent")], user: seeded("user"), judge: model(JUDGE) }));
    const flags = [
      ...["--config", config, "--out", ourFolder, "--concurrency", "1", "--attempts", "1", "--no-preflight"],
      ...["--tau2-data", DATA, "--tau2-domains", domain, ...limitFlags("--tau2-")],
      ...ids.flatMap((id) => ["--task", uidOf(domain, id)]),
      ...(strict ? ["--tau2-enforce-protocol"] : []),
    ];
    return run(process.execPath, [CLI, "eval", "tau2", ...flags], { ...process.env, OPENAI_API_KEY: "none" });
  });

  const { simulations } = JSON.parse(readFileSync(join(theirFolder, "results.json"), "utf8"));
  const trials = readFileSync(join(ourFolder, TRIALS_FILE), "utf8").trim().split("\n");
  for (const [index, { shows, ends }] of scripts.entries()) {
    const [wanted = [], made = []] = [theirs[index], ours[index]];
    const { termination_reason: ending, reward_info: reward } = simulations[index];
    const trial = JSON.parse(trials[index] ?? "{}");
    const same = wanted.length > 0 && equal(wanted, made);
    const asked = ["agent", "user", "judge"].map(
      (each) => `${wanted.filter(({ role }) => role === each).length} ${each}`,
    );
    reportCheck(
      same && ending === ends && terminationOf(trial.finish_reason) === ends && equal(trial.native, reward),
      `${name}, ${shows}: ${asked.join(", ")} requests; ${ending}, reward ${reward.reward}`,
    );
    if (!same) writeFileSync(`${prefix}-${index}.json`, stringifyJson({ wanted, made }));
  }
}

const range = (first: number): string[] => Array.from({ length: 9 }, (_, at) => String(first + at));
const telecom: string[] = JSON.parse(readFileSync(join(DATA, "tau2/domains/telecom/tasks.json"), "utf8")).map(
  ({ id }: { id: string }) => id,
);
const telecomBase = JSON.parse(readFileSync(join(DATA, "tau2/domains/telecom/split_tasks.json"), "utf8")).base;
const inBase = telecom.filter((id) => telecomBase.includes(id));
const RUNS: [domain: string, ids: string[], limits: Limits, scripts?: typeof scriptsFor][] = [
  ["airline", range(7), DEFAULTS],
  // These add bags, which they count in integers.
  ["airline", ["12", "17"], DEFAULTS, numberScripts],
  // The first two are judged.
  ["retail", range(2), { steps: 40, errors: 4 }],
  ["telecom", inBase.slice(-9), { steps: 60, errors: 4 }],
  // These add gigabytes, which they count in floats.
  ["telecom", inBase.filter((id) => id.includes("data_usage_exceeded")).slice(0, 2), DEFAULTS, numberScripts],
  ["banking_knowledge", range(18).map((id) => `task_0${id}`), { steps: 60, errors: 4 }],
];
for (const [domain, ids, limits, scripts = scriptsFor] of RUNS) {
  if (values.only && values.only !== domain) continue;
  const uids = ids.slice(0, 3).map((id) => uidOf(domain, id));
  const recordings = await Promise.all(recordingsOf(uids, values.recordings));
  recordings.sort((a, b) => uids.indexOf(a.uid) - uids.indexOf(b.uid));
  await compare(domain, ids, scripts(recordings, limits), limits);
}
const odd = { steps: 9, errors: 4 };
if (!values.only) await compare("retail", ["0", "1", "5"], strictScripts(odd), odd, true);

if (process.exitCode || values.keep) console.log(`The results, and any requests that differ, are in ${folder}.`);
else rmSync(folder, { recursive: true });
