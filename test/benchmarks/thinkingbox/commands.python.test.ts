import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { MAIN } from "../../cli/run-cli.js";
import { mockEndpoint } from "../../models/mock-endpoint.js";
import { isRunning } from "../../running.js";
import { DATA, PYTHONPATH, temporaryFolder } from "./desk.js";

const folder = temporaryFolder();
const env = { PATH: process.env.PATH, PYTHONPATH, XDG_CACHE_HOME: folder, TMPDIR: folder, OPENENV_TB_DATASET: DATA };
afterAll(() => rmSync(folder, { recursive: true }));

const run = (args: string[], more = {}) =>
  promisify(execFile)(process.execPath, [MAIN, ...args], { env: { ...env, ...more } });

it("evaluates from the adapter's two variables, says why the run is not canonical, and exports for tb agg", async () => {
  const endpoint = await mockEndpoint(({ body }) => (body.model === "judge" ? "Yes" : "Sorry, no. <DONE>"));
  onTestFinished(endpoint.close);
  const model = (deployment: string) => ({
    type: "aoai",
    deployment,
    endpoint_url: `${endpoint.url}/chat/completions`,
  });
  const config = { mcp_proxy: "unused", orchestrator: { agent_model: model("agent") }, judge_model: model("judge") };
  const [file, out] = [join(folder, "config.yaml"), join(folder, "run")];
  writeFileSync(file, JSON.stringify(config));

  const tasks = ["--task", "desk.py:test_polite_refusal", "desk.py:test_two_books"];
  const { stdout } = await run(["eval", "thinkingbox", "--out", out, "--no-preflight", ...tasks], {
    OPENENV_TB_CONFIG: file,
  });
  expect(stdout).toMatch(/Not a canonical ThinkingBox-Bench run: the data differs/);

  const exported = (await run(["export", out, "--format", "thinkingbox"])).stdout.trim().split("\n");
  const lines = exported.map((line) => JSON.parse(line)).sort((a, b) => a.uid.localeCompare(b.uid));
  expect(lines).toMatchObject([
    { uid: "desk.py:test_polite_refusal", test_result: { result: true, reward: 1 }, finish_reason: "done" },
    { uid: "desk.py:test_two_books", test_result: { result: false }, is_system_error: false },
  ]);
  expect(lines[0].messages.map(({ role }: { role: string }) => role)).toEqual([
    "system",
    "system",
    "user",
    "assistant",
  ]);
});

it("refuses tasks that need a judge up front, and names the way to leave them out", async () => {
  const refused = run(["eval", "thinkingbox", "--agent", "reference", "--out", join(folder, "unused")]);
  await expect(refused).rejects.toMatchObject({ code: 2, stderr: expect.stringContaining("--skip-judged") });
});

it("leaves no process and no folder behind when it is killed during a call that never returns", async () => {
  const server = spawn(process.execPath, [MAIN, "serve", "thinkingbox", "--port", "0"], { env });
  onTestFinished(() => void server.kill());
  const [url] = /http:\S+/.exec(String((await once(server.stdout, "data"))[0])) ?? [];
  const post = async (path: string, body: object) =>
    (
      await fetch(`${url}${path}`, {
        method: "POST",
        body: JSON.stringify(body),
        headers: { "content-type": "application/json" },
      })
    ).json();
  const { session_id } = await post("/reset", { test_uid: "desk.py:test_two_books" });
  const step = (action: string) =>
    post(`/step?session_id=${session_id}`, {
      action: { type: "call_tool", tool_name: "back_office", arguments: { action } },
    });
  const { pid, parent } = JSON.parse((await step("tell")).observation.tool_result);

  step("hang").catch(() => {});
  const isBusy = (thread: string) => readFileSync(`/proc/${pid}/task/${thread}/stat`, "utf8").includes(") R ");
  await expect.poll(() => readdirSync(`/proc/${pid}/task`).some(isBusy), { timeout: 30_000 }).toBe(true);
  server.kill("SIGKILL");
  const left = () => [
    ...[pid, parent].filter(isRunning),
    ...readdirSync(folder).filter((name) => name.startsWith("afterstate-")),
  ];
  await expect.poll(left, { timeout: 30_000 }).toEqual([]);
});
