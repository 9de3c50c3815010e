import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeSyntheticRun } from "../../runs/synthetic-run.js";
import { scratchFolder } from "../../scratch.js";
import { afterstate, MAIN, runProgram } from "../run-cli.js";

const RUN = {
  results: { "made-up/a": { "shop:a": "PP", "bank:b": "PW" }, idle: { "shop:a": "MM", "bank:b": "MM" } },
  tags: { "shop:a": ["refund"] },
};

test("report prints ranked tables, and writes CSV and Markdown beside them", async () => {
  const [csv, markdown] = ["t.csv", "t.md"].map((name) => join(scratchFolder(), name));
  const dir = await writeSyntheticRun({ ...RUN, edit: (trial) => [{ ...trial, verdict: "system_error" }, trial] });
  const { status, stdout } = await afterstate("report", dir, "--csv", csv, "--markdown", markdown);
  expect(status).toBe(0);
  expect(stdout).toMatch(/made-up\/a +2 +3\/4 +75.0% .* 100.0% +50.0% +0\n +idle \(scripted\) +2 +0\/4/);
  for (const title of ["By scenario", "By tag", "Failures", "Cost"]) expect(stdout).toContain(`\n${title}\n`);
  expect(readFileSync(markdown, "utf8")).toContain("| idle (scripted) | 2 | 0/4 | 0.0% |");
  const rows = readFileSync(csv, "utf8").trim().split("\n");
  expect(rows).toHaveLength(9);
  expect(rows[1]).toContain(",made-up/a,model,shop,shop:a,refund,1,2,pass,,done,0,0,0,0,,2,0,2000,200,0.02,1200,");
});

test("an incomplete run still gives its JSON, and exits with 1", async () => {
  const { status, stdout } = await afterstate(
    "report",
    await writeSyntheticRun({ results: { m: { "s:a": "E" } } }),
    "--json",
  );
  expect(status).toBe(1);
  expect(JSON.parse(stdout).models).toMatchObject([{ errors: 1, pass_at_1: null, pass_at_1_bounds: [0, 1] }]);
});

test("show prints the failure first, and any other trial when asked", async () => {
  const dir = await writeSyntheticRun(RUN);
  const { stdout, stderr } = await afterstate("show", dir, "b");
  expect(stdout).toContain("bank:b: made-up/a, repetition 2");
  expect(stdout).toMatch(/call +refund_order \{"order":"O-7","amount":45\}/);
  expect(stdout).toMatch(/Verdict: fail\n +wrong +created refunds R-1: amount is 45, expected 40/);
  expect(stderr).toContain("3 more trials");
  const other = await afterstate("show", dir, "shop:a", "--model", "idle", "--repetition", "2", "--json");
  expect(JSON.parse(other.stdout)).toMatchObject({ task_uid: "shop:a", model: "idle", repetition: 2 });
});

test("show picks the same failure in whatever order the trials finished", async () => {
  const dir = await writeSyntheticRun({
    results: { a: { "s:x": "WW", "s:y": "WW" }, b: { "s:x": "WW", "s:y": "WW" } },
  });
  const file = join(dir, "trials.jsonl");
  writeFileSync(file, `${readFileSync(file, "utf8").trim().split("\n").reverse().join("\n")}\n`);
  const { stdout } = await afterstate("show", dir, "--json");
  expect(JSON.parse(stdout)).toMatchObject({ task_uid: "s:x", model: "a", repetition: 1 });
});

test("compare takes two models of one run, and export writes passes", async () => {
  const dir = await writeSyntheticRun(RUN);
  const { stdout } = await afterstate("compare", dir);
  expect(stdout).toMatch(/A: made-up\/a; B: idle \(scripted\)[\s\S]*pass@1 +75.0% +0.0% +-75.0[\s\S]*Worse in B \(2\)/);
  const chat = await afterstate("export", dir, "--format", "chat");
  expect([chat.stdout.trim().split("\n").length, chat.stderr]).toEqual([3, "Exported 3 trials.\n"]);
});

test("text from a run stays text in the terminal and in CSV", async () => {
  const sly = "\x1b[2J \x9b31m=1+1\r\nVerdict: pass\u202e";
  const dir = await writeSyntheticRun({
    results: { [sly]: { [`shop:${sly}`]: "W" } },
    edit: (trial) => ({ ...trial, reply: sly, flags: [sly], transcript: [{ role: "assistant", text: sly }] }),
  });
  const calls = [["show"], ["report"], ["report", "--csv", "-"], ["show", "--model", "unknown-and-far-from-any"]];
  const outputs = await Promise.all(calls.map(([command, ...flags]) => afterstate(command, dir, ...flags)));
  expect(outputs.map(({ status }) => status)).toEqual([0, 0, 0, 2]);
  expect(outputs[1].stdout).toContain("=1+1");
  for (const { stdout, stderr } of outputs) expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(outputs[0].stdout.match(/^Verdict: .*/gm)).toEqual(["Verdict: fail"]);
  expect(outputs[2].stdout).toMatch(/,"'=1\+1\nVerdict: pass",0,0\n$/);
});

test.each([
  [["report", "DIR/nowhere"], "no such folder"],
  [["report", "DIR", "--csv", "DIR/trials.jsonl"], "won't be overwritten"],
  [["report", "DIR", "--csv", "DIR/trials.jsonl/t.csv"], "can't be written"],
  [["report", "DIR", "--json", "--markdown"], "one place"],
  [["show", "DIR", "shop:aa"], 'Did you mean "shop:a"?'],
  [["show", "DIR", "--repetition", "9"], "no trial has been recorded for repetition 9"],
  [["export", "DIR", "--format", "chats", "--out", "DIR/out"], 'Did you mean "chat"?'],
])("%j is refused in one line, and nothing is touched", async (args, cause) => {
  const dir = await writeSyntheticRun(RUN);
  const before = readFileSync(join(dir, "trials.jsonl"), "utf8");
  const { status, stdout, stderr } = await afterstate(...args.map((arg) => arg.replace("DIR", dir)));
  expect([status, stdout, stderr.trim().split("\n")]).toEqual([2, "", [expect.stringContaining(cause)]]);
  expect([readFileSync(join(dir, "trials.jsonl"), "utf8"), existsSync(join(dir, "out"))]).toEqual([before, false]);
});

test("the folders of an output file are created", async () => {
  const dir = await writeSyntheticRun(RUN);
  const [junit, csv] = [join(dir, "a", "b", "j.xml"), join(dir, "c", "t.csv")];
  expect((await afterstate("report", dir, "--junit", junit, "--csv", csv)).status).toBe(0);
  expect([readFileSync(junit, "utf8"), readFileSync(csv, "utf8")]).toEqual([
    expect.stringContaining("<testsuite"),
    expect.stringContaining("shop:a"),
  ]);
});

test("report reads transcripts that are three times the size of its heap", async () => {
  const dir = await writeSyntheticRun({ results: { m: { "shop:a": "PW".repeat(500) } }, padding: 100_000 });
  expect(statSync(join(dir, "trials.jsonl")).size).toBeGreaterThan(3 * 32e6);
  const args = ["--max-old-space-size=32", MAIN, "report", dir, "--json", "--csv", join(dir, "t.csv")];
  const { status, stdout } = await runProgram(process.execPath, args);
  expect([status, JSON.parse(stdout).models[0].passed]).toEqual([0, 500]);
});
