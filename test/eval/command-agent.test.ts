import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { anchorFiles } from "../../src/eval/agents/command-line.js";
import { MAIN } from "../cli/run-cli.js";
import { scratchFolder } from "../scratch.js";
import { DESK, endpoint, file, linesOf, manifestOf, note, runEval } from "./desk.js";

afterEach(() => vi.unstubAllEnvs());

const PROGRAM = "node test/eval/program.mjs";
const play = (agentCommand: string, flags = {}, config?: object) =>
  runEval({ agentCommand, task: ["desk:milk"], attempts: 1, ...flags }, config);
const read = (path: string) => JSON.parse(readFileSync(path, "utf8"));

function isAlive(pid: number): boolean {
  const stat = `/proc/${pid}/stat`;
  return existsSync(stat) && !/\) Z/.test(readFileSync(stat, "utf8"));
}

test("the example program, on the official client, talks to the user and passes", async () => {
  const model = await endpoint(["Which colour?", { calls: [note("teal")] }, "Noted. <DONE>"]);
  vi.stubEnv("OPENAI_BASE_URL", model.url);
  const flags = { task: ["desk:ask"], agentEnv: ["OPENAI_BASE_URL"], agentLabel: "mine" };
  const { lines, out, status } = await play("node examples/trainers/mcp-agent.mjs", flags);
  expect([status, lines[0]]).toMatchObject([0, { model: "mine", verdict: "pass", finish_reason: "done" }]);
  expect(lines[0].usage.agent).toMatchObject({ cost_usd: null });
  const manifest = manifestOf(out);
  expect(JSON.stringify(manifest.models)).toMatch(/^(?!.*mcp-agent).*"kind":"program"/);
  const [system] = model.requests[0]?.body.messages ?? [];
  expect(manifest.prompts[lines[0].prompts[0]]).toBe(system.content);
  expect(JSON.stringify(manifest.toolsets[lines[0].toolset])).toContain("finish_task");
});

test("a program gets its task, an empty folder and one URL, and nothing of ours", async () => {
  for (const name of ["AFTERSTATE_TOKEN", "AFTERSTATE_ADMIN_TOKEN", "OPENAI_API_KEY"]) vi.stubEnv(name, "hush");
  const report = join(scratchFolder(), "report");
  const { lines } = await play(`${PROGRAM} look ${report}`);
  const { env, cwd, files, statuses } = read(report);
  expect(lines[0]).toMatchObject({ verdict: "pass", finish_reason: "agent_exit" });
  expect(
    Object.keys(env)
      .filter((name) => name.startsWith("AFTERSTATE"))
      .sort(),
  ).toEqual(["INSTRUCTIONS", "MCP_URL", "MESSAGES", "TASK"].map((name) => `AFTERSTATE_${name}`));
  for (const secret of ["hush", DESK, "desk:milk", lines[0].episode_id])
    expect(JSON.stringify(env)).not.toContain(secret);
  expect([files, existsSync(cwd), statuses]).toEqual([[], false, [404, 404, 404, 404, 404]]);
  expect((await fetch(env.AFTERSTATE_MCP_URL, { method: "POST" })).status).toBe(404);
});

test.each([
  [`${PROGRAM} 3`, { verdict: "fail", finish_reason: "agent_crash" }, /exited \(3\) in desk:milk. last words at <url>/],
  [`${PROGRAM} 127`, { verdict: "fail", finish_reason: "agent_crash" }, /exited \(127\)/],
  ["kill -9 $$", { verdict: "fail", finish_reason: "agent_crash" }, /SIGKILL.*called no tool/],
  ["exit 75", { verdict: "system_error", stage: "provider" }, /reports an outage/],
])("the end of %j has its owner", async (command, line, warning) => {
  const { lines, stderr } = await play(command);
  expect(lines).toMatchObject([line]);
  expect(stderr).toMatch(warning);
});

test("a command that can't start stops the run, and scores nothing", async () => {
  const { lines, stderr, status } = await play("no-such-agent", { task: ["desk:nothing"], repeat: 20, concurrency: 1 });
  expect([status, lines]).toMatchObject([1, [{ verdict: "system_error", stage: "provider" }]]);
  expect(stderr).toMatch(/can't start: .*no-such-agent/);
});

test("a program that overruns is graded as it stands", async () => {
  const { lines } = await play("sleep 600", { agentSeconds: 1 });
  expect(lines).toMatchObject([{ verdict: "fail", finish_reason: "agent_timeout" }]);
});

test("a verdict that is still with the judge is waited for when the program has gone", async () => {
  const judge = await endpoint(() => new Promise((answer) => setTimeout(answer, 1000, '{"answer": "yes"}')));
  const flags = { task: ["desk:polite"], judgeModel: "local/judge", judgeBaseUrl: judge.url };
  expect((await play(`${PROGRAM} finish`, flags)).lines).toMatchObject([{ verdict: "pass", finish_reason: "done" }]);
});

test("stopping the run ends every process of a program, also those that resist or left its group", async () => {
  const [report, out] = [join(scratchFolder(), "report"), join(scratchFolder(), "run")];
  const args = ["eval", DESK, "--task", "desk:milk", "--out", out, "--agent-command", `${PROGRAM} hang ${report}`];
  const cli = spawn(process.execPath, [MAIN, ...args], { stdio: "ignore" });
  const { pids } = await vi.waitFor(() => read(report), { timeout: 50_000 });
  expect(pids.filter(isAlive)).toHaveLength(3);
  cli.kill("SIGINT");
  await once(cli, "exit");
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
  expect(linesOf(out)).toEqual([]);
});

test.each([
  [{ agentEnv: ["AFTERSTATE_TOKEN"] }, "not for an agent"],
  [{ agentEnv: ["NO_SUCH_VARIABLE"] }, "is not set"],
  [{ agentEnv: ["KEY=hush"] }, /^(?!.*hush).*without values/],
  [{ agentCommand: " " }, "is empty"],
  [{ agentCommand: undefined, agent: ["idle"], agentSeconds: 5 }, "need --agent-command"],
  [{ envUrl: "http://127.0.0.1:1" }, "in process only"],
  [{ maxCost: 1 }, "--max-cost"],
])("%j is refused", (flags, problem) => expect(play("true", flags)).rejects.toThrow(problem));

test("words that name files here are made absolute, and no others", () => {
  const dir = scratchFolder();
  for (const name of ["a.py", "b c.py", "run"]) file(name, "", dir);
  expect(anchorFiles(`python a.py "b c.py" run ./run; echo "see a.py" none.py . $x/a.py`, dir)).toBe(
    `python '${dir}/a.py' '${dir}/b c.py' run '${dir}/run'; echo "see a.py" none.py . $x/a.py`,
  );
});
