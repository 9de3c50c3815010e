import { appendFileSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventsOf } from "../../src/events/index.js";
import {
  agentPromptOf,
  attemptOf,
  episodeRecordOf,
  openRecorder,
  RunWriter,
  readLedger,
  readManifest,
  readTrialAt,
  scanHeads,
  scanTrials,
  trialOf,
} from "../../src/runs/index.js";
import { scratchFolder } from "../scratch.js";
import {
  syntheticManifest,
  syntheticRecord,
  syntheticScenario,
  syntheticTrial,
  writeSyntheticRun,
} from "./synthetic-run.js";

const RUN = { results: { m: { "shop:a": "PW-", "shop:b": "EI-" } } };
const line = (repetition, outcome, uid = "shop:a") => syntheticTrial(RUN, "m", uid, repetition, outcome);
const resume = async (dir, run = RUN) => RunWriter.open(dir, await syntheticManifest(run), { resume: true });

async function all(scan) {
  const entries = [];
  for await (const entry of scan) entries.push(entry);
  return entries;
}
const verdicts = async (dir) => (await all(scanTrials(dir))).map(({ trial }) => trial.verdict);

test("an episode comes back from disk as it went in", async () => {
  const base = syntheticRecord("shop:a", "X");
  const played = {
    ...base,
    evidence: JSON.parse('{"__proto__": {"x": 1}, "text": "\\u2028 \\ud800 é \\n"}'),
    detail: ',"body_crc32":1,',
    error: 'a head that says ,"body_crc32":1,',
    rubrics: [{ question: "Polite?", holds: false }],
    transcript: [
      ...base.transcript,
      { role: "calls", calls: [{ id: "c2", name: "x", arguments: {}, parseError: "bad", rawArguments: "{" }] },
      { role: "tool", id: "c2", name: "x", content: "no", error: "invalid_args", directResponse: "Sorry." },
    ],
  };
  const record = { ...played, events: eventsOf(played.transcript) };
  const attempt = { ...attemptOf(line(3, "P")), reasoning: [{ index: 1, text: "Hm." }] };
  const dir = await writeSyntheticRun(RUN);
  const writer = await resume(dir);
  writer.append(trialOf(record, attempt));
  writer.close();

  const { trial: head, span } = (await all(scanHeads(dir))).at(-1);
  const trial = await readTrialAt(dir, span);
  expect(episodeRecordOf(trial)).toEqual(record);
  expect(JSON.stringify(trial.evidence)).toBe(JSON.stringify(record.evidence));
  expect(attemptOf(trial)).toEqual(attempt);
  expect(trial).toMatchObject(head);
  expect(head.problems).toEqual({ missing: 0, wrong: 0, extra: 1, rubric: 1, conduct: 0 });
});

test("the first pass or fail of a trial counts, and an interruption hides no error", async () => {
  const dir = await writeSyntheticRun(RUN);
  const writer = await resume(dir);
  const added = [line(2, "P"), line(1, "E"), line(1, "I", "shop:b"), line(3, "E"), line(3, "P"), line(3, "W")];
  expect(added.map((trial) => writer.append(trial))).toEqual([false, false, false, false, true, false]);
  writer.close();
  const statuses = [...(await readLedger(dir, readManifest(dir))).statuses()];
  expect(statuses).toEqual([...writer.ledger.statuses()]);
  expect(statuses.map(({ verdict, attempts, errors }) => [verdict, attempts, errors])).toEqual([
    ["pass", 2, 1],
    ["fail", 2, 0],
    ["pass", 3, 1],
    ["system_error", 2, 1],
    ["interrupted", 1, 0],
  ]);
});

test("a used folder is left alone without resume, and so are trials without a manifest", async () => {
  const dir = await writeSyntheticRun(RUN);
  const before = readManifest(dir);
  await expect(writeSyntheticRun(RUN, dir)).rejects.toThrow(/already holds a run.*--resume/);
  const writer = await resume(dir);
  writer.close();
  expect(writer.manifest).toEqual(before);
  expect(await verdicts(dir)).toHaveLength(4);

  const orphan = scratchFolder();
  writeFileSync(join(orphan, "trials.jsonl"), "precious");
  await expect(resume(orphan)).rejects.toThrow(/holds trials but no manifest/);
});

test.each([
  [{ plan: { repetitions: 5 } }, "repetitions: 3 → 5"],
  [{ scenario: { hash: "other" } }, 'scenarios.shop.hash: "hash-of-shop" → "other"'],
  [{ plan: { faults: { rate: 0.1 } } }, 'faults: null → {"rate":0.1}'],
  [{ plan: { models: [{ id: "m", kind: "model", settings: { seed: 1 } }] } }, "models.m.settings.seed: (absent) → 1"],
  [{ plan: { actors: { judge: { id: "j", settings: {} } } } }, "judge_model: null"],
  [
    { results: { m: { "shop:a": "PPP" } } },
    "tasks: 2 → 1, and shop:b is in only one of the two lists; check the flags that select them, such as --limit",
  ],
])("resuming refuses a change and names it: %j", async (change, named) => {
  await expect(resume(await writeSyntheticRun(RUN), { ...RUN, ...change })).rejects.toThrow(named);
});

test("a run continued by another version says so", async () => {
  const dir = await writeSyntheticRun(RUN);
  const upgraded = { ...(await syntheticManifest(RUN)), afterstate_version: "9.0.0" };
  for (let times = 0; times < 2; times++) (await RunWriter.open(dir, upgraded, { resume: true })).close();
  expect(readManifest(dir).notices).toEqual([expect.stringContaining("continued by 9.0.0")]);
});

test.each([
  [1, 4],
  [2, 3],
  [700, 3],
])("a last line that lacks %i bytes is read past, and repaired before the next", async (lost, kept) => {
  const dir = await writeSyntheticRun(RUN);
  const file = join(dir, "trials.jsonl");
  truncateSync(file, readFileSync(file).length - lost);
  expect(await verdicts(dir)).toHaveLength(kept);
  const writer = await resume(dir);
  writer.append(line(3, "P"));
  writer.close();
  const entries = await all(scanTrials(dir));
  expect(entries).toHaveLength(kept + 1);
  expect(writer.ledger.get(line(3, "P")).span).toEqual(entries.at(-1).span);
});

test("a reader that follows a growing file sees each line once, whatever it finds at the end", async () => {
  const source = await writeSyntheticRun(RUN);
  const bytes = readFileSync(join(source, "trials.jsonl"));
  for (const step of [97, bytes.indexOf("\n")]) {
    const dir = scratchFolder();
    const seen = [];
    for (let at = 0; at < bytes.length; at += step) {
      appendFileSync(join(dir, "trials.jsonl"), bytes.subarray(at, at + step));
      seen.push(...(await all(scanHeads(dir, seen.at(-1)?.next))));
    }
    expect(seen.map(({ span }) => span)).toEqual((await all(scanHeads(source))).map(({ span }) => span));
  }
});

test("lines longer than the read buffer are read whole", async () => {
  const dir = await writeSyntheticRun({ ...RUN, padding: 1_500_000 });
  expect(await verdicts(dir)).toEqual(["pass", "fail", "system_error", "interrupted"]);
});

test("a line from outside the plan is refused before it is written", async () => {
  const dir = await writeSyntheticRun(RUN);
  const writer = await resume(dir);
  expect(() => writer.append(line(4, "P"))).toThrow("no repetition 4");
  expect(() => writer.append(line(1, "P", "shop:z"))).toThrow('no task "shop:z"');
  writer.close();
  expect(await verdicts(dir)).toHaveLength(4);
});

test("prompts and tools that differ by task are kept in full, once each", async () => {
  const dir = await writeSyntheticRun(RUN);
  const agentPrompt = () => ({
    prompts: ["You serve the customers of shop.", "Be brief."],
    tools: [{ name: "wave", description: "Waves.", inputSchema: { type: "object" } }],
  });
  for (const uid of ["shop:a", "shop:b"]) {
    const writer = await resume(dir);
    writer.append(line(3, "P", uid), agentPrompt());
    writer.close();
  }
  const manifest = readManifest(dir);
  const heads = await all(scanHeads(dir));
  expect([manifest.prompts, manifest.toolsets].map((kept) => Object.keys(kept).length)).toEqual([2, 2]);
  expect(agentPromptOf(manifest, heads.at(-1).trial)).toEqual(agentPrompt());
  expect(agentPromptOf(manifest, heads[0].trial).tools[0].name).toBe("refund_order");
});

test("a stored parameter survives each rewrite of the manifest, and a resume without it is refused", async () => {
  const run = { ...RUN, parameters: { unknown_setting: [1] } };
  const dir = await writeSyntheticRun(run);
  await expect(resume(dir)).rejects.toThrow("parameters.unknown_setting: [1] → (absent)");
  const upgraded = { ...(await syntheticManifest(run)), afterstate_version: "9.0.0" };
  const writer = await RunWriter.open(dir, upgraded, { resume: true });
  writer.append(line(3, "P"), { prompts: ["Be brief."], tools: [] });
  writer.close();
  const { notices, prompts, parameters } = readManifest(dir);
  expect([notices.length, Object.values(prompts).at(-1), parameters]).toEqual([1, "Be brief.", run.parameters]);
});

test("a recorder counts repetitions by task, across restarts", async () => {
  const dir = scratchFolder();
  for (const uids of [["shop:a", "shop:b", "shop:a"], ["shop:a"]]) {
    const recorder = await openRecorder(dir, [syntheticScenario("shop")], {});
    for (const uid of uids) recorder.add(syntheticRecord(uid));
    recorder.close();
  }
  expect((await all(scanHeads(dir))).map(({ trial }) => trial.repetition)).toEqual([1, 1, 2, 3]);
  await expect(openRecorder(dir, [syntheticScenario("shop", { version: "2" })], {})).rejects.toThrow("shop.version");
});

test("usage that can't be true is recorded as unknown", async () => {
  const attempt = attemptOf(line(3, "P"));
  const usage = { ...attempt.usage, output: -5, costUsd: Number.NaN };
  const dir = await writeSyntheticRun({
    ...RUN,
    edit: () => trialOf(syntheticRecord("shop:a"), { ...attempt, usage }),
  });
  const [{ trial }] = await all(scanHeads(dir));
  expect(trial.usage.agent).toMatchObject({ input_tokens: 1000, output_tokens: null, cost_usd: null });
});

test("a line of megabytes comes back whole, and the next is found after it", async () => {
  const dir = await writeSyntheticRun(RUN);
  const writer = await resume(dir);
  const long = { ...line(3, "E"), detail: "é".repeat(2 ** 20) };
  for (const trial of [long, line(3, "P")]) writer.append(trial);
  writer.close();
  expect([...(await readLedger(dir, readManifest(dir))).statuses()]).toEqual([...writer.ledger.statuses()]);
  const { span } = (await all(scanHeads(dir))).at(-2);
  expect((await readTrialAt(dir, span)).detail).toBe(long.detail);
});
