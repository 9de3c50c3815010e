import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { RunWriter, readLedger, readManifest } from "../../src/runs/index.js";
import { runProgram } from "../cli/run-cli.js";
import { scratchFolder } from "../scratch.js";
import { syntheticTrial, writeSyntheticRun } from "./synthetic-run.js";

const TRIALS = 3000;
const RUN = { results: { m: { "shop:a": "P".padEnd(TRIALS, "-") } } };

/**
 * A program that resumes the run in argv[1], and completes it with copies of its first line. argv[2] may be:
 * - "stay", to keep running at the end;
 * - "kill after N" or "kill during N", to get SIGKILL once repetition N is appended, or halfway through its line.
 *   It sends the signal itself, because one from outside may arrive before the first line or after the last.
 */
const WRITER = `
  import fs from "node:fs";
  import { syncBuiltinESMExports } from "node:module";
  import { RunWriter, readManifest, readTrialAt } from "${new URL("../../dist/runs/index.js", import.meta.url)}";
  const [, dir, mode] = process.argv;
  const kill = () => process.kill(process.pid, "SIGKILL");
  function killDuringNextWrite() {
    fs.writeFileSync = (fd, bytes) => {
      fs.writeSync(fd, bytes.subarray(0, bytes.length >> 1));
      kill();
    };
    syncBuiltinESMExports();
  }
  const writer = await RunWriter.open(dir, readManifest(dir), { resume: true });
  const first = await readTrialAt(dir, writer.ledger.ofTask("m", "shop:a")[0].span);
  console.log("open");
  let repetition = 1;
  try {
    for (; repetition <= ${TRIALS}; repetition++) {
      if (mode === "kill during " + repetition) killDuringNextWrite();
      if (!writer.ledger.get({ ...first, repetition })) writer.append({ ...first, repetition });
      if (mode === "kill after " + repetition) kill();
    }
  } catch (error) {
    console.log(JSON.stringify({ code: error.code, message: error.message, written: repetition - 1 }));
  }
  if (mode === "stay") setInterval(() => {}, 1000);
  else writer.close();`;
const NODE_ARGS = ["--input-type=module", "-e", WRITER];

async function startWriter(dir) {
  const child = spawn(process.execPath, [...NODE_ARGS, dir, "stay"], { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  await once(child.stdout, "data");
}

const resume = (dir, lockTimeoutMs = 600_000) =>
  RunWriter.open(dir, readManifest(dir), { resume: true, lockTimeoutMs });
const attempts = async (dir) => [...(await readLedger(dir, readManifest(dir))).statuses()].map((of) => of.attempts);

/** Leaves behind a lock file like this process's own, with `changes` made to its holder. */
async function leaveLock(dir, changes) {
  const file = join(dir, "writer.lock");
  const writer = await resume(dir);
  const holder = JSON.parse(readFileSync(file, "utf8"));
  writer.close();
  writeFileSync(file, "");
  const { ino } = statSync(file);
  writeFileSync(file, JSON.stringify({ ...holder, inode: ino, ...changes }));
  return file;
}

test("after kill -9 between two lines or inside one, resuming gives each trial exactly once", async () => {
  const dir = await writeSyntheticRun(RUN);
  const crashes = [
    { when: "after", repetition: 700, saved: 700 },
    { when: "during", repetition: 1400, saved: 1399 },
    { when: "after", repetition: 2100, saved: 2100 },
  ];
  for (const { when, repetition, saved } of crashes) {
    const { status } = await runProgram(process.execPath, [...NODE_ARGS, dir, `kill ${when} ${repetition}`]);
    expect([status, existsSync(join(dir, "writer.lock"))]).toEqual(["SIGKILL", true]);
    expect(await attempts(dir)).toEqual(Array(saved).fill(1));
    expect(readFileSync(join(dir, "trials.jsonl"), "utf8").endsWith("\n")).toBe(when === "after");
  }
  expect(await runProgram(process.execPath, [...NODE_ARGS, dir])).toMatchObject({ status: 0, stdout: "open\n" });
  expect(await attempts(dir)).toEqual(Array(TRIALS).fill(1));
  expect(existsSync(join(dir, "writer.lock"))).toBe(false);
});

test("a live writer keeps others out, and its lock means nothing in a copy of the folder", async () => {
  const dir = await writeSyntheticRun(RUN);
  await startWriter(dir);
  await expect(resume(dir)).rejects.toThrow(/process \d+ on .* is writing this run/);
  const copy = scratchFolder();
  cpSync(dir, copy, { recursive: true });
  (await resume(copy, 100)).close();
});

test.each([
  ["whose pid now belongs to another process", { started: "1" }],
  ["from a container that is gone", { pid_space: "elsewhere" }],
  ["that can't be read", { pid: "torn" }],
])("a lock %s doesn't block", async (_, changes) => {
  const dir = await writeSyntheticRun(RUN);
  await leaveLock(dir, changes);
  const writer = await resume(dir, 200);
  expect(writer.append(syntheticTrial(RUN, "m", "shop:a", 2, "P"))).toBe(true);
  writer.close();
});

test("a writer in another container is known by its heartbeat, whatever its clock says", async () => {
  const dir = await writeSyntheticRun(RUN);
  const file = await leaveLock(dir, { pid_space: "elsewhere" });
  let seconds = 0;
  const beating = setInterval(() => utimesSync(file, ++seconds, seconds), 50);
  onTestFinished(() => clearInterval(beating));
  await expect(resume(dir)).rejects.toMatchObject({ code: "run_locked" });
  clearInterval(beating);
});

test("a writer that lost its lock writes no more, and leaves the new holder's lock alone", async () => {
  const dir = await writeSyntheticRun(RUN);
  const first = await resume(dir);
  rmSync(join(dir, "writer.lock"));
  const second = await resume(dir);
  const trial = syntheticTrial(RUN, "m", "shop:a", 2, "P");
  expect(() => first.append(trial)).toThrow("taken by another writer");
  first.close();
  second.append(trial);
  second.close();
  expect(await attempts(dir)).toEqual([1, 1]);
});

test("when the file can't grow, the error says so, all before it is readable, and the run resumes", async () => {
  const dir = await writeSyntheticRun(RUN);
  const limited = await runProgram("sh", [
    "-c",
    'ulimit -f 101 && exec "$@"',
    "sh",
    process.execPath,
    ...NODE_ARGS,
    dir,
  ]);
  const failure = JSON.parse(limited.stdout.split("\n")[1]);
  expect(failure).toMatchObject({ code: "disk_full", message: expect.stringContaining("the disk is full") });
  expect(failure.written).toBeGreaterThan(10);
  expect(await attempts(dir)).toHaveLength(failure.written);
  await runProgram(process.execPath, [...NODE_ARGS, dir]);
  expect(await attempts(dir)).toEqual(Array(TRIALS).fill(1));
});
