import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ToolClient } from "../../src/client/index.js";
import { LogWriter } from "../../src/server/log.js";
import { MAIN } from "../cli/run-cli.js";
import { scratchFolder } from "../scratch.js";
import { VAULT } from "./harness.js";

const onPosix = test.skipIf(process.platform === "win32");

/** A server behind a line of shell, with an empty folder for its module cache. */
async function serveWith(shell: string, stderr: number | "pipe") {
  const args = ["-c", `${shell}; exec "$@"`, "sh", process.execPath, MAIN, "serve", VAULT, "--port", "0"];
  const child = spawn("sh", args, { stdio: ["ignore", "pipe", stderr], env: { TMPDIR: scratchFolder() } });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  const url = /serving at (\S+)/.exec(String(await once(child.stdout, "data")))?.[1];
  async function play(episodes: number) {
    const client = new ToolClient(`${url}/scenarios/vault/tools`);
    for (let played = 0; played < episodes; played++) {
      await client.reset({ test_uid: "vault:plain", episode_id: "\u009b".repeat(255) });
      expect((await client.step({ type: "_finish" })).done).toBe(true);
    }
    await client.close();
  }
  return { child, exited, url, play };
}

onPosix("a server on a full disk starts, serves on, counts the lost lines and stops when told", async () => {
  const log = openSync(join(scratchFolder(), "serve.log"), "a");
  const { child, exited, url, play } = await serveWith("trap '' XFSZ; ulimit -f 0", log);
  await play(10);
  await vi.waitFor(async () =>
    expect(await (await fetch(`${url}/metrics`)).text()).toContain("afterstate_log_lines_lost_total 10\n"),
  );
  child.kill("SIGTERM");
  expect(await exited).toEqual([0, null]);
  closeSync(log);
});

onPosix("a reader that has stalled holds up neither episodes nor the exit", async () => {
  const { child, exited, play } = await serveWith("true", "pipe");
  await play(400);
  child.kill("SIGTERM");
  expect(await exited).toEqual([0, null]);
});

test("controls that a terminal would obey are escaped, and the line still parses", async () => {
  const file = join(scratchFolder(), "log");
  const fd = openSync(file, "a");
  const writer = new LogWriter(fd);
  const id = "a\u009b2J\u202eb\u007f";
  for (let line = 0; line < 3; line++) writer.write(`${JSON.stringify({ id })}\n`);
  await writer.close();
  closeSync(fd);
  const text = readFileSync(file, "utf8");
  expect(text).toMatch(/^[ -~\n]+$/);
  expect(
    text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).id),
  ).toEqual([id, id, id]);
});

test.skipIf(!existsSync("/dev/full"))("lines that meet no space are counted", async () => {
  const fd = openSync("/dev/full", "w");
  const writer = new LogWriter(fd);
  for (let line = 0; line < 5; line++) writer.write("line\n");
  await writer.close();
  closeSync(fd);
  expect(writer.lostLines).toBe(5);
});
