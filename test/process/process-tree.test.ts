import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { afterTimeout, BACKEND_FAILURE, folder, open, UNRULY } from "../backends/mcp/unruly.js";
import { expectGone, isRunning } from "../running.js";
import { scratchFolder } from "../scratch.js";

/** The shell stays as the server's parent, as npx and uvx do. */
const WRAPPED = ["sh", "-c", '"$@"; exit', "sh", ...UNRULY, "--stubborn"];

describe("a call ends as a backend failure", () => {
  test("when the child dies, even if a grandchild holds its pipes; other episodes go on", async () => {
    const [{ backend, json, warnings }, other] = await Promise.all([open(), open()]);
    const grandchild = await json("spawn");
    await expect(backend.call("die", {})).rejects.toMatchObject({
      ...BACKEND_FAILURE,
      message: 'MCP server "desk" exited (3). Its stderr ended: dying over private-marker',
    });
    await expect(backend.effects()).rejects.toMatchObject(BACKEND_FAILURE);
    await expectGone(grandchild);
    expect(warnings).toEqual([]);
    expect(await other.json("echo", { a: 1 })).toEqual({ a: 1 });
  });

  test("when the child is killed between calls", async () => {
    const { backend, json } = await open();
    process.kill((await json("whoami")).pid, "SIGKILL");
    await expect(backend.call("echo", {})).rejects.toMatchObject(BACKEND_FAILURE);
  });

  test("when the child hangs, and the child is stopped", async () => {
    const { backend, json } = await open();
    const { pid } = await json("whoami");
    expect(await afterTimeout(() => backend.call("hang", {}))).toMatchObject({
      ...BACKEND_FAILURE,
      message: expect.stringContaining("did not answer tools/call"),
    });
    await expectGone(pid);
  });

  test("when the backend is closed during the call", async () => {
    const { backend } = await open();
    const call = backend.call("hang", {}).catch((error) => error);
    await Promise.all([backend.close(), backend.close()]);
    expect(await call).toMatchObject(BACKEND_FAILURE);
  });
});

describe("processes and folders are cleaned up", () => {
  test("on close, with a wrapped server, grandchildren that ignore SIGTERM and a scratch folder", async () => {
    const { backend, json } = await open({ command: WRAPPED, env: { SCRATCH: "$scratch" } });
    const { pid, env } = await json("whoami");
    const pids = [pid, await json("spawn")];
    if (process.platform === "linux") pids.push(await json("spawn", { detached: true }));
    expect(pids.every(isRunning) && existsSync(env.SCRATCH)).toBe(true);
    await backend.close();
    await expectGone(...pids);
    expect(existsSync(dirname(env.SCRATCH))).toBe(false);
  });

  test("when a server never finishes starting", async () => {
    const report = join(scratchFolder(), "report.json");
    const failure = await afterTimeout(
      () => open({ command: [...UNRULY, "--mute"], env: { REPORT: report } }),
      async () => {
        while (!statSync(report, { throwIfNoEntry: false })?.size) await sleep(20);
      },
    );
    expect(failure).toMatchObject({
      ...BACKEND_FAILURE,
      message: expect.stringContaining("did not answer initialize"),
    });
    const { pid, tmp } = JSON.parse(readFileSync(report, "utf8"));
    await expectGone(pid);
    expect(existsSync(tmp)).toBe(false);
  });

  test.each([
    ["exits", "process.exit()"],
    ["is killed", 'process.kill(process.pid, "SIGKILL")'],
  ])("when afterstate itself %s", async (_, ending) => {
    const script = `
      import { ExternalBackends } from "../../../dist/backends/external/index.js";
      const servers = { desk: { command: ${JSON.stringify(WRAPPED)}, snapshot: false } };
      const start = { rowsFor() {}, timeoutMs: 50000, warn() {} };
      const backend = await new ExternalBackends({ folder: ".", servers, stores: new Map(), specs: {} }).open(start);
      const json = async (tool) => JSON.parse((await backend.call(tool, {})).content);
      process.stdout.write(JSON.stringify([await json("whoami"), await json("spawn")]), () => ${ending});`;
    const host = spawn(process.execPath, ["--input-type=module", "-e", script], {
      cwd: folder,
      stdio: ["ignore", "pipe", "inherit"],
    });
    const [{ pid, env }, grandchild] = JSON.parse(String(await once(host.stdout, "data")));
    await expectGone(pid, grandchild);
    await expect.poll(() => existsSync(dirname(env.TMPDIR)), { timeout: 30_000 }).toBe(false);
  });
});
