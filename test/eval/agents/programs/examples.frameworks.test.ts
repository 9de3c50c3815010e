// The agents of examples/agents on their real frameworks. `.ci/run frameworks` puts their Python first on PATH.
import { readFileSync } from "node:fs";
import { expect, it, vi } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../../../src/package/index.js";
import { freePorts, launch, launchCli } from "../../../cluster/processes.js";
import { scratchFolder } from "../../../scratch.js";
import { DESK, endpoint, linesOf, runEval } from "../../desk.js";
import { deskClerk } from "./scripted-model.js";

const EXAMPLES = packagePath("examples", "agents");
const SPOKEN = ["Note my colour", "Which colour?", "Note teal", "Noted. <DONE>"];

/** Three replies, each of 800 new, 200 cached and 50 written tokens, at the makers' prices for a million. */
const costAt = (input: number, cached: number, output: number) =>
  (3 * (800 * input + 200 * cached + 50 * output)) / 1e6;
const GPT_5_MINI = costAt(0.25, 0.025, 2);
const HAIKU_4_5 = costAt(1, 0.1, 5);

function expectPassed(line, cost: number) {
  expect(line, line.agent_output).toMatchObject({ verdict: "pass", finish_reason: "done" });
  expect(line.transcript.flatMap(({ text }) => text ?? [])).toEqual(SPOKEN);
  expect(line.usage.agent).toMatchObject({ input_tokens: 3000, cached_input_tokens: 600, output_tokens: 150 });
  expect(line.usage.agent.cost_usd).toBeCloseTo(cost, 10);
}

it("has both frameworks' agents talk to the user and pass, and counts what they cost", async () => {
  const model = await endpoint(deskClerk);
  for (const provider of ["OPENAI", "ANTHROPIC"]) {
    vi.stubEnv(`${provider}_BASE_URL`, model.url);
    vi.stubEnv(`${provider}_API_KEY`, `real-${provider}-key`);
  }
  const flags = { config: `${EXAMPLES}/programs.yaml`, task: ["desk:ask"], preflight: true, maxCost: 1, attempts: 1 };
  const { lines } = await runEval(flags);
  const lineOf = (label: string) => lines.find((line) => line.model === label);
  expectPassed(lineOf("openai-agents"), GPT_5_MINI);
  expectPassed(lineOf("pydantic-ai"), HAIKU_4_5);
  for (const line of lines) expect(line.asides).toEqual([{ index: 3, text: "One moment." }]);
  const sent = model.requests.map(({ path, headers }) => `${path} ${headers.authorization ?? headers["x-api-key"]}`);
  expect([sent.length, new Set(sent)]).toEqual([
    6,
    new Set(["/v1/responses Bearer real-OPENAI-key", "/v1/messages real-ANTHROPIC-key"]),
  ]);
}, 300_000);

it("grades the example service with the commands of Compose, run as processes on loopback", async () => {
  const model = await endpoint(deskClerk);
  const [servicePort, agentPort] = await freePorts(2);
  const { services } = parse(readFileSync(packagePath("docker", "compose.yaml"), "utf8"), { merge: true });
  const local = (word: string) =>
    word
      .replace(/\$\{\w+:-([^}]*)\}/, "$1")
      .replace(/^travel$/, DESK)
      .replace(/0\.0\.0\.0|service-eval|agent-service/, "127.0.0.1")
      .replace(/8080|8001/, (port) => `${port === "8080" ? servicePort : agentPort}`);
  const [, command] = /^CMD (.*)/m.exec(readFileSync(`${EXAMPLES}/Dockerfile`, "utf8"));
  const [program, ...args] = JSON.parse(command).map(local);
  const keys = { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "the service's own", PYTHONDONTWRITEBYTECODE: "1" };
  await launch(program, [...args, "--app-dir", EXAMPLES], keys).says(/Uvicorn running/);

  const out = `${scratchFolder()}/run`;
  const run = launchCli([
    ...services["service-eval"].entrypoint.slice(2).map(local),
    "--task=desk:ask",
    `--out=${out}`,
  ]);
  expect(await run.ended, run.stderr).toBe(0);
  expectPassed(linesOf(out)[0], GPT_5_MINI);
}, 300_000);

it("shows in the manual the example that is run here", () => {
  const [, shown] = /```python\n(.*?)```/s.exec(readFileSync(packagePath("docs", "agents.md"), "utf8"));
  expect(readFileSync(`${EXAMPLES}/with_openai_agents.py`, "utf8")).toContain(shown);
});
