import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { serveOnWorkers } from "../cli/serving/workers.js";
import { endpoint, linesOf } from "../eval/desk.js";
import { expectGone } from "../running.js";
import { scratchFolder } from "../scratch.js";
import { message } from "../server/agent/mcp-agent.js";
import { commandLine, renter, renting } from "./tau2/command.js";
import { DATA, PYTHONPATH } from "./thinkingbox/desk.js";

const tau2 = commandLine();
const TELL = { action: { type: "call_tool", tool_name: "back_office", arguments: { action: "tell" } } };

it("gives each worker a bridge of ThinkingBox's own, and leaves none when the primary is killed", async () => {
  const folder = scratchFolder();
  const env = { PYTHONPATH, XDG_CACHE_HOME: scratchFolder(), TMPDIR: folder, OPENENV_TB_DATASET: DATA };
  const { server, harness } = await serveOnWorkers([], env, "thinkingbox");
  const task = { test_uid: "desk.py:test_two_books" };
  const [a, b] = [await harness(task), await harness(task)];
  const replies = [await a.http("/step", TELL, b.session), await b.http("/step", TELL, a.session)];
  const pids = replies
    .map(({ json }) => JSON.parse(json.observation.tool_result))
    .flatMap(({ pid, parent }) => [pid, parent]);
  expect(new Set(pids).size).toBe(4);
  await server.stop("SIGKILL");
  await expectGone(...pids);
  await expect
    .poll(() => readdirSync(folder).filter((name) => name.startsWith("afterstate-")), { timeout: 30_000 })
    .toEqual([]);
});

it("plays tau2-bench on workers, and passes on a call with its numbers as they were written", async () => {
  const mock = await endpoint((request) => (request.body.model === "user" ? renter : renting(2))(request));
  const user = ["--user-model", "local/user", "--user-base-url", mock.url];
  const out = join(scratchFolder(), "run");
  const agent = ["--model", "local/agent", "--base-url", mock.url, "--no-preflight"];
  const task = ["--task", "tau2:lockers/rent", "--repeat", "4"];
  expect((await tau2.run("eval", "tau2", ...task, ...agent, ...user, "--workers", "2", "--out", out)).status).toBe(0);
  expect(linesOf(out).map(({ verdict }) => verdict)).toEqual(Array(4).fill("pass"));

  const env = { ...tau2.env, AFTERSTATE_ADMIN_TOKEN: "operator" } as Record<string, string>;
  const { harness } = await serveOnWorkers(user, env, "tau2");
  const keys = { test_uid: "tau2:lockers/rent", episode_id: "float" };
  const [a, b] = [await harness(keys), await harness(keys)];
  const call = message("tools/call", { session_id: a.id, name: "rent", arguments: { hours: 2 } });
  await b.http("/mcp", JSON.stringify(call).replace('"hours":2', '"hours":2.0'));
  await b.http("/step", { action: { type: "_finish" } }, a.session);
  expect((await b.http("/admin/episodes/float")).text).toMatch(/hours\\?":2\.0/);
});
