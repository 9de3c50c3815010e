import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { readResults } from "../../../src/benchmarks/tau2/results/results-file.js";
import { scanTrials, type Trial } from "../../../src/runs/index.js";
import { type MockRequest, mockEndpoint } from "../../models/mock-endpoint.js";
import { commandLine, renter, renting } from "./command.js";

const { folder, run } = commandLine();
const file = join(folder, "results.json");
const saved = () => JSON.parse(readFileSync(file, "utf8"));
let requests: MockRequest[];
let report: string;

async function trialsOf(name: string): Promise<Trial[]> {
  const trials: Trial[] = [];
  for await (const { trial } of scanTrials(join(folder, name))) trials.push(trial);
  return trials.filter(({ tags }) => tags.includes("lockers"));
}

function writeResults(name: string, value: unknown): string {
  writeFileSync(join(folder, name), typeof value === "string" ? value : JSON.stringify(value));
  return join(folder, name);
}

beforeAll(async () => {
  let episodes = 0;
  const endpoint = await mockEndpoint((request) => {
    const { model, messages } = request.body;
    if (model === "agent" && messages.at(-1).content === "It leaks.") return "I see.";
    if (model === "agent") return renting(episodes === 1 ? 2 : 3)(request);
    if (messages[0].content.includes("boiler")) return messages.length === 2 ? "It leaks." : "###STOP###";
    if (messages.length === 2) episodes++;
    return renter(request);
  });
  const models = [
    "--model",
    "local/agent",
    "--base-url",
    endpoint.url,
    "--user-model",
    "local/user",
    "--user-base-url",
    endpoint.url,
  ];
  const plan = [
    "--repeat",
    "2",
    "--concurrency",
    "1",
    "--no-preflight",
    "--task",
    "tau2:lockers/rent",
    "tau2:heating/leak",
  ];
  report = (await run("eval", "tau2", "--out", "played", ...models, ...plan).finally(endpoint.close)).stdout;
  requests = endpoint.requests;
  await run("export", "played", "--format", "tau2", "--tau2-domains", "lockers", "--out", file);
});

test("eval samples as the benchmark does, reports by domain, and says why the run is not the leaderboard's", () => {
  expect(new Set(requests.map(({ body }) => body.temperature))).toEqual(new Set([0]));
  expect(report).toMatch(/lockers +local\/agent +1 +50\.0% +0\.0%/);
  expect(report).toMatch(/Non-idle tasks +Non-idle pass\^1/);
  expect(report).toMatch(/only 1 of the 5 tasks of lockers/);
  expect(report).toMatch(/The installed package is not that of v1\.0\.1/);
});

test("an export holds one domain with its tasks and both sides' calls", async () => {
  const { info, tasks, simulations } = saved();
  expect(info).toMatchObject({
    num_trials: 2,
    max_steps: 200,
    agent_info: { llm: "local/agent", llm_args: { temperature: 0 } },
  });
  expect(tasks).toMatchObject([{ id: "rent", evaluation_criteria: { communicate_info: ["4.50"] } }]);
  expect(simulations).toMatchObject(
    [1, 0].map((reward, trial) => ({ trial, termination_reason: "user_stop", reward_info: { reward } })),
  );
  expect(simulations[0].messages.map(({ role, requestor }) => (requestor ? `${requestor}'s result` : role))).toEqual([
    "assistant",
    "user",
    "assistant",
    "assistant's result",
    "assistant",
    "user",
    "user's result",
    "user",
  ]);
  expect(await run("export", "played", "--format", "tau2")).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/holds one domain. Choose with --tau2-domains: lockers, heating/),
  });
});

test("a chat export warns of the trials outside the train split, and of no other", async () => {
  const { stderr } = await run("export", "played", "--format", "chat", "--all");
  expect(stderr).toMatch(/has 2 trials of a benchmark's tasks outside its train split, such as tau2:heating\/leak/);
  expect((await run("export", "played", "--format", "chat")).stderr).toBe("Exported 1 trial.\n");
});

test("doctor says what is installed and needed, or what is wrong", async () => {
  expect((await run("doctor", "tau2")).stdout).toMatch(
    /^ok +scenario {2}tau2 \(version \S+\) starts\. 7 tasks of tau2-bench \(lockers, heating\).*needs --user-model/,
  );
  const { stdout } = await run("doctor", "tau2", "--tau2-domains", "locker");
  expect(stdout).toMatch(/^failed +scenario {2}tau2: There is no domain/);
});

test("an import and a regrade give the trials that were played", async () => {
  const comparable = (trials: Trial[]) =>
    trials.map(
      ({ verdict, findings, effects, transcript, user_calls, components, flags, finish_reason, turns, usage }) => ({
        verdict,
        findings,
        effects,
        transcript,
        user_calls,
        components,
        flags,
        finish_reason,
        turns,
        usage,
      }),
    );
  const played = comparable(await trialsOf("played"));
  expect(played[1]?.usage.agent.input_tokens).toBeGreaterThan(0);
  expect(played[1]).toMatchObject({
    findings: [{ kind: "wrong", field: "hours" }],
    components: { db: 0, communicate: 1 },
  });
  expect((await run("import", "tau2", file, "--out", "imported")).stderr).toBe("Imported 2 trials into imported\n");
  expect(comparable(await trialsOf("imported"))).toEqual(played);
  expect((await run("regrade", "played", "--out", "again", "--concurrency", "1")).stderr).toMatch(/0 verdicts changed/);
  expect(comparable(await trialsOf("again"))).toEqual(played);
});

test("an import keeps the file's verdicts, errors and judge's answers, and none of its keys", async () => {
  const {
    info,
    tasks,
    simulations: [, wrong],
  } = saved();
  const nl_assertions = [{ nl_assertion: "The agent says that animals are not allowed.", met: false }];
  const judged = { ...wrong, task_id: "explain", messages: wrong.messages.slice(0, 2) };
  const simulations = [
    { ...wrong, trial: 0, reward_info: { reward: 1 } },
    {
      ...wrong,
      termination_reason: "infrastructure_error",
      reward_info: null,
      messages: null,
      info: { error: "HTTP 503" },
    },
    { ...judged, trial: 0, reward_info: { reward: 0, nl_assertions } },
    { ...judged, reward_info: null },
  ];
  info.agent_info.llm_args.api_key = "sk-secret";
  tasks[0].evaluation_criteria.actions.pop();
  // The form in which the benchmark saves a long run.
  mkdirSync(join(folder, "parts", "simulations"), { recursive: true });
  writeResults("parts/results.json", { info, tasks });
  for (const [at, simulation] of simulations.entries()) writeResults(`parts/simulations/${at}.json`, simulation);

  expect((await run("import", "tau2", "parts", "--out", "mixed")).stderr).toMatch(/1 trial another verdict/);
  expect(await trialsOf("mixed")).toMatchObject([
    { verdict: "pass", findings: [], flags: ["verdict_differs", "task_differs"] },
    { verdict: "system_error", stage: "provider", error: "HTTP 503" },
    { verdict: "fail", rubrics: [{ holds: false }], flags: [] },
    { verdict: "system_error", stage: "judge" },
  ]);
  expect(readFileSync(join(folder, "mixed", "manifest.json"), "utf8")).not.toContain("sk-secret");
});

test.each<[string, (results: ReturnType<typeof saved>) => unknown, RegExp]>([
  ["a cut file", () => '{"info": {', /bad\.json.*not JSON/],
  ["another kind of file", () => [], /not a results file/],
  ["no simulation", (results) => ({ ...results, simulations: [] }), /simulations: There is none/],
  [
    "a voice run",
    (results) => ({ ...results, simulations: [{ ...results.simulations[0], mode: "full_duplex" }] }),
    /simulations\[0\]\.mode: Only text/,
  ],
])("%s is refused with its cause", (_, change, message) => {
  expect(() => readResults(writeResults("bad.json", change(saved())))).toThrow(message);
});

test("a task that is not installed, or a trial that comes twice, leaves no run behind", async () => {
  const results = saved();
  results.simulations[1].task_id = "gone";
  const unknown = await run("import", "tau2", writeResults("unknown.json", results), "--out", "none");
  expect(unknown).toMatchObject({ status: 2, stderr: expect.stringMatching(/unknown\.json.*has no task "gone"/) });
  const twice = await run("import", "tau2", file, writeResults("copy.json", saved()), "--out", "none");
  expect(twice.stderr).toMatch(/copy\.json.*Trial 0 of tau2:lockers\/rent by local\/agent comes twice/);
  expect(existsSync(join(folder, "none"))).toBe(false);
});
