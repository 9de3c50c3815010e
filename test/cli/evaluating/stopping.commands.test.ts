import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, it } from "vitest";
import { Random } from "../../../src/world/index.js";
import { competent, DESK, endpoint, linesOf } from "../../eval/desk.js";
import { scratchFolder } from "../../scratch.js";
import { afterstate, MAIN, runProgram } from "../run-cli.js";

function start(args) {
  const child = spawn(process.execPath, [MAIN, ...args]);
  const ended = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  return {
    child,
    ended: ended.then(([[code, signal], stdout, stderr]) => ({ status: code ?? signal, stdout, stderr })),
  };
}

function evalArgs(mock, out, repeat) {
  const model = ["--model", "local/mock", "--base-url", mock.url];
  return ["eval", DESK, ...model, "--skip-judged", "--repeat", `${repeat}`, "--out", out, "--resume", "--json"];
}

const scoredKeys = (out) =>
  linesOf(out)
    .filter(({ verdict }) => verdict !== "interrupted")
    .map(({ task_uid, repetition, verdict }) => `${task_uid} ${repetition} ${verdict}`);

it("gives each trial exactly once after kill -9 at random points", async () => {
  const random = new Random("kill");
  const out = join(scratchFolder(), "run");
  let victim: ChildProcess | undefined;
  let countdown = 0;
  const mock = await endpoint((request) => {
    // A little later, so that the signal finds the process at work rather than waiting for this reply.
    if (--countdown === 0) setTimeout(() => victim?.kill("SIGKILL"), random.int(0, 3));
    return countdown < -20 && victim ? new Promise(() => {}) : competent(request);
  });
  for (let kills = 0; kills < 4; kills++) {
    countdown = kills === 0 ? 1 : random.int(3, 70);
    const { child, ended } = start(evalArgs(mock, out, 60));
    victim = child;
    expect((await ended).status).toBe("SIGKILL");
  }
  expect(linesOf(out).length).toBeGreaterThan(0);
  [victim, countdown] = [undefined, -1];
  const { status, stdout } = await afterstate(...evalArgs(mock, out, 60));
  expect([status, JSON.parse(stdout).models[0].passed]).toEqual([0, 180]);
  expect([scoredKeys(out).length, new Set(scoredKeys(out)).size]).toEqual([180, 180]);
}, 180_000);

it("stops cleanly on Ctrl-C while requests hang, keeps their spend, and resumes", async () => {
  const out = join(scratchFolder(), "run");
  let hung = 0;
  const mock = await endpoint((request, index) => {
    if (index < 20 || hung >= 8 || request.body.messages.at(-1).role !== "tool") return competent(request);
    if (++hung === 8) child.kill("SIGINT");
    return new Promise(() => {});
  });
  const { child, ended } = start(evalArgs(mock, out, 20));
  const stopped = await ended;
  expect(stopped).toMatchObject({ status: 1, stderr: expect.stringMatching(/Interrupted[\s\S]*--resume/) });
  expect(JSON.parse(stopped.stdout).models[0]).toMatchObject({ errors: 0, complete: false });
  expect(
    linesOf(out).filter(({ verdict, usage }) => verdict === "interrupted" && usage.agent.requests > 0),
  ).toHaveLength(8);
  expect((await afterstate(...evalArgs(mock, out, 20))).status).toBe(0);
  expect([scoredKeys(out).length, new Set(scoredKeys(out)).size]).toEqual([60, 60]);
});

it("stops when the file can't grow, with everything before readable, and resumes", async () => {
  const out = join(scratchFolder(), "run");
  const args = ["eval", DESK, "--agent", "reference", "--skip-judged", "--repeat", "100", "--out", out, "--resume"];
  const full = await runProgram("/bin/sh", ["-c", 'ulimit -f 100; exec "$@"', "sh", process.execPath, MAIN, ...args]);
  expect(full).toMatchObject({ status: 2, stderr: expect.stringContaining("the disk is full") });
  const before = linesOf(out).length;
  expect(JSON.parse((await afterstate("report", out, "--json")).stdout).models[0].passed).toBe(before);
  expect(before).toBeGreaterThan(0);
  expect((await afterstate(...args)).status).toBe(0);
  expect(new Set(scoredKeys(out)).size).toBe(300);
});

it("refuses a wrong flag with one line", async () => {
  const { status, stderr } = await afterstate("eval", DESK, "--agent", "idle", "--fail-under", "80");
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^[^\n]*--fail-under[^\n]*80%\.\n$/)]);
});
