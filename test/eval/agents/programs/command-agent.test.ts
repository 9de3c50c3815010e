import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { doctor } from "../../../../src/cli/evaluating/doctor.js";
import { regrade } from "../../../../src/cli/evaluating/regrade.js";
import { show } from "../../../../src/cli/reading/show.js";
import { anchorFiles } from "../../../../src/eval/agents/programs/command-line.js";
import { MAIN } from "../../../cli/run-cli.js";
import { scratchFolder } from "../../../scratch.js";
import { captured, DESK, endpoint, file, linesOf, manifestOf, note, runEval } from "../../desk.js";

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

test("a program gets its task, an empty folder and one URL, and none of the operator's secrets", async () => {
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
])(
  "the way that %j ends is put down to the agent or the provider, whichever is at fault",
  async (command, line, warning) => {
    const { lines, stderr } = await play(command);
    expect(lines).toMatchObject([line]);
    expect(stderr).toMatch(warning);
  },
);

test("a command that can't start stops the run, and scores nothing", async () => {
  const { lines, stderr, status } = await play("no-such-agent", { task: ["desk:nothing"], repeat: 20, concurrency: 1 });
  expect([status, lines]).toMatchObject([1, [{ verdict: "system_error", stage: "provider" }]]);
  expect(stderr).toMatch(/can't start: .*no-such-agent/);
});

test("a program that overruns fails, even where nothing should change", async () => {
  const { lines } = await play("sleep 600", { task: ["desk:nothing"], agentSeconds: 1 });
  expect(lines).toMatchObject([{ verdict: "fail", finish_reason: "agent_timeout" }]);
});

test("a verdict that is still with the judge is waited for when the program has gone", async () => {
  const dir = scratchFolder();
  const report = join(dir, "report");
  const judge = await endpoint(async () => {
    file("report.judging", "", dir);
    await vi.waitUntil(() => !isAlive(read(report).pids[0]), { timeout: 20_000 });
    return '{"answer": "yes"}';
  });
  const flags = { task: ["desk:polite"], judgeModel: "local/judge", judgeBaseUrl: judge.url };
  const { lines } = await play(`${PROGRAM} leave ${report}`, flags);
  expect(lines).toMatchObject([{ verdict: "pass", finish_reason: "done" }]);
  expect(judge.requests).toHaveLength(1);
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
  [{ agentCommand: 'echo "Sorry' }, "The shell can't read the command of program"],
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

const shown = async (out: string) => (await captured(() => show(out, undefined, {}))).stdout;
const spoken = ({ transcript }) => transcript.flatMap(({ text }) => text ?? []);
const REFUSAL = { task: ["desk:nothing"] };

test("a program's standard output is its reply, and the judge reads it", async () => {
  const judge = await endpoint(['{"answer": "yes"}']);
  const flags = { task: ["desk:polite"], judgeModel: "local/judge", judgeBaseUrl: judge.url };
  const { lines } = await play(`${PROGRAM}; printf '\\033[1mNoted,\\033[0m\\r\\nthank you.\\n'`, flags);
  expect(lines).toMatchObject([{ verdict: "pass", finish_reason: "done", reply: "Noted,\nthank you." }]);
  expect(JSON.stringify(judge.requests[0].body)).toMatch(/^(?!.*last words).*thank you/);
});

test.each(["echo Sorry, I can't.", `echo "Sorry, I can't."`])("%s is a reply", async (command) => {
  expect((await play(command, REFUSAL)).lines).toMatchObject([{ verdict: "pass", reply: "Sorry, I can't." }]);
});

test("with turns it is run again in the same folder with the conversation, until the episode ends", async () => {
  const report = join(scratchFolder(), "report");
  const command = `if [ -e asked ]; then printf %s "$AFTERSTATE_MESSAGES" >${report}; echo "No. <DONE>"
    else touch asked; echo "Which colour?"; fi`;
  const { lines, out } = await play(command, { task: ["desk:ask"], agentTurns: true });
  expect(read(report)).toEqual([
    { role: "user", content: "Note my colour" },
    { role: "assistant", content: "Which colour?" },
    { role: "user", content: "Note teal" },
  ]);
  expect(lines).toMatchObject([{ finish_reason: "done", agent_output: "Which colour?\nNo. <DONE>\n" }]);
  expect(JSON.stringify(manifestOf(out))).not.toContain("finish_task");
});

test.each([
  ["never says that it is done", "echo Goodbye.", { finish_reason: "user_done" }],
  ["asks for ever", "echo Which one?", { finish_reason: "agent_limit", turns: 6 }],
  ["falls silent", "[ -e seen ] || echo Which one?; touch seen", { finish_reason: "agent_exit", turns: 1 }],
  ["removes its folder", 'rm -r "$PWD"; echo Goodbye.', { finish_reason: "user_done" }],
  ["is missing later", "[ -e seen ] && exit 127; touch seen; echo Which one?", { finish_reason: "agent_crash" }],
  ["outgrows the variable", "yes 'Which one?' | head -c 70000", { finish_reason: "agent_limit", turns: 2 }],
])("a program with turns that %s comes to an end", async (_, command, line) => {
  expect((await play(command, { task: ["desk:ask"], agentTurns: true })).lines).toMatchObject([line]);
});

test("a question from a program without turns is its last reply, and the operator gets a hint", async () => {
  const { lines, stderr } = await play("echo Which colour?", { task: ["desk:ask"] });
  expect(spoken(lines[0])).toEqual(["Note my colour", "Which colour?"]);
  expect(stderr).toContain("give --agent-turns");
});

test("a crash fails a task on which nothing should change, also when graded again, and show prints its output", async () => {
  vi.stubEnv("CRM_TOKEN", "t0p-s3cret");
  const command = `echo Sorry.; printf 'Traceback\\n\\033]0;title\\007  ImportError: %s\\n' "$CRM_TOKEN" >&2; exit 1`;
  const { lines, out, report } = await play(command, { ...REFUSAL, agentEnv: ["CRM_TOKEN"] });
  expect(lines).toMatchObject([{ verdict: "fail", reward: 0, reply: "", error: "The agent exited (1)." }]);
  expect(await shown(out)).toMatch(
    /output +Sorry.\n +Traceback\n +ImportError: \[hidden\]\n.*agent +The agent exited/s,
  );
  expect(report.models[0]).toMatchObject({
    failure_causes: [{ name: "The agent crashed" }],
    setup_signs: { agent_crash: 1 },
  });
  const again = join(scratchFolder(), "again");
  await captured(() => regrade(out, [], { out: again, json: true }));
  expect(linesOf(again)).toMatchObject([{ verdict: "fail", agent_output: lines[0].agent_output }]);
});

test("the time limit covers all turns together", async () => {
  const { lines } = await play("sleep 0.4; echo Which one?", { task: ["desk:ask"], agentTurns: true, agentSeconds: 1 });
  expect(lines).toMatchObject([{ finish_reason: "agent_timeout" }]);
  expect(lines[0].turns).toBeLessThan(3);
});

test("a flood is stopped, and only the end of a long reply is kept", async () => {
  const [flood] = (await play("yes", REFUSAL)).lines;
  expect(flood).toMatchObject({
    verdict: "fail",
    finish_reason: "agent_crash",
    error: expect.stringMatching(/256 MiB/),
  });
  expect(flood.agent_output).toHaveLength(8192);
  const [long] = (await play("yes é | head -c 3000000; echo The end.", REFUSAL)).lines;
  expect(long).toMatchObject({
    verdict: "pass",
    flags: ["output_cut"],
    reply: expect.stringMatching(/^[é\n]+The end.$/),
  });
  expect(Buffer.byteLength(long.reply)).toBeLessThanOrEqual(2 ** 16);
});

test("--instructions come before the scenario's in a program's variable", async () => {
  const instructions = file("prompt.md", "Be brief.");
  const { lines } = await play('echo "$AFTERSTATE_INSTRUCTIONS"', { ...REFUSAL, instructions });
  expect(lines[0].reply).toMatch(/^Be brief.\s+You keep notes.*finish_task/s);
});

const replies = (lines) => Object.fromEntries(lines.map(({ model, reply }) => [model, reply]));

test("a repeated --agent-command runs each, under its own label", async () => {
  const agentCommand = ["echo a", "echo b"];
  expect(replies((await runEval({ ...REFUSAL, agentCommand })).lines)).toEqual({ program: "a", "program-2": "b" });
  expect(replies((await runEval({ ...REFUSAL, agentCommand, agentLabel: ["x", "y"] })).lines)).toEqual({
    x: "a",
    y: "b",
  });
  await expect(runEval({ agentCommand, agentLabel: ["x"] })).rejects.toThrow("one --agent-label for each");
});

test("a config's programs run side by side, with files beside the config, and --agent picks one", async () => {
  vi.stubEnv("TONE", "warm");
  const dir = scratchFolder();
  file("agent.sh", 'echo "$TONE $SIZE <DONE>"', dir);
  const programs = [
    { label: "old", command: "sh agent.sh", env: ["TONE"] },
    { label: "new", command: "sh agent.sh", turns: true, env: { TONE: `very \${TONE}`, SIZE: 2 } },
  ];
  const config = file("c.json", { programs, agents: ["idle"] }, dir);
  const { lines, out } = await runEval({ ...REFUSAL, config });
  expect(replies(lines)).toEqual({ idle: "", old: "warm  <DONE>", new: "very warm 2 <DONE>" });
  expect(Object.keys(manifestOf(out).models[1].settings)).toEqual(["command_sha256", "seconds"]);
  expect(Object.keys(replies((await runEval({ ...REFUSAL, config, agent: ["new"] })).lines))).toEqual(["new"]);
});

test.each([
  [{ label: "a" }, "either command or endpoint"],
  [{ command: "true", endpoint: "http://127.0.0.1:1" }, "either command or endpoint"],
  [{ endpoint: "http://127.0.0.1:1", turns: true }, "only with command"],
  [{ comand: "true" }, "command"],
  [{ command: "true", env: { A: `\${AFTERSTATE_TOKEN}` } }, "not for an agent"],
  [{ command: "true", env: { A: `\${NO_SUCH_VARIABLE}` } }, "NO_SUCH_VARIABLE is not set"],
  [{ command: "true", model: "gpt-5" }, "provider/name"],
])("the config's program %j is refused", (program, problem) =>
  expect(runEval(REFUSAL, { programs: [program] })).rejects.toThrow(problem),
);

test("doctor has each program begin a task, and says what went wrong", async () => {
  const commands = ["echo Which one?", "echo ImportError >&2; exit 1", "no-such-agent", "true"];
  const config = file("c.json", { programs: commands.map((command) => ({ command, turns: true })) });
  const { stdout, status } = await captured(() => doctor([DESK], { config, json: true }));
  expect([status, ...JSON.parse(stdout).checks.slice(0, 4)]).toMatchObject([
    1,
    { status: "ok", message: expect.stringContaining("wrote 3 messages") },
    { status: "failed", message: expect.stringMatching(/program-2 .*exited \(1\).*ImportError/) },
    { status: "failed", message: expect.stringMatching(/program-3 .*can't start: .*no-such-agent/) },
    { status: "warning", code: "empty_reply" },
  ]);
});
