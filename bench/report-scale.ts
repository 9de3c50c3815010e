// Time and peak memory of `afterstate report` on made-up runs. Needs a build, and 2.3 GB in the temporary folder.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NO_USAGE } from "../src/models/index.js";
import { completeRecord, createManifest, RunWriter, TRIALS_FILE, trialOf } from "../src/runs/index.js";
import { DEFAULT_TURN_POLICY } from "../src/scenario/index.js";
import { CLI, PRINT_RESOURCES } from "./rig/child.js";

const REPETITIONS = 20;
const CASES = [
  { tasks: 507, transcriptBytes: 20_000 },
  { tasks: 5000, transcriptBytes: 1000 },
  { tasks: 5000, transcriptBytes: 20_000 },
];

async function writeRun(dir: string, tasks: number, transcriptBytes: number): Promise<void> {
  const uids = Array.from({ length: tasks }, (_, at) => `made-up:${at}`);
  const rules = {
    turns: DEFAULT_TURN_POLICY,
    contextOverflow: "graded",
    closingLine: false,
    evaluationOnly: false,
  } as const;
  const scenario = { name: "made-up", version: "1", hash: "0", rules, provenance: {}, instructions: "" };
  const manifest = await createManifest({
    scenarios: [{ ...scenario, listTools: async () => [] }],
    tasks: uids.map((uid, at) => ({ uid, scenario: scenario.name, split: "test", tags: [`tag-${at % 5}`] })),
    models: [{ id: "made-up", kind: "scripted", settings: {} }],
    repetitions: REPETITIONS,
  });
  const transcript = Array.from({ length: transcriptBytes / 500 }, () => ({
    role: "user" as const,
    text: "word ".repeat(95),
  }));
  const writer = await RunWriter.open(dir, manifest);
  for (const [at, taskUid] of uids.entries()) {
    for (let repetition = 1; repetition <= REPETITIONS; repetition++) {
      const verdict = repetition > at % 25 ? "fail" : "pass";
      const record = completeRecord({ scenario: scenario.name, scenarioHash: "0", taskUid, verdict, transcript });
      writer.append(trialOf(record, { model: "made-up", repetition, attempt: 1, usage: NO_USAGE }));
    }
  }
  writer.close();
}

function measureReport(dir: string): { seconds: string; cpu_seconds: string; peak_mb: string } {
  const args = ["--import", PRINT_RESOURCES, CLI, "report", dir];
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  const used: NodeJS.ResourceUsage = JSON.parse(stderr);
  return {
    seconds: ((performance.now() - start) / 1000).toFixed(1),
    cpu_seconds: ((used.userCPUTime + used.systemCPUTime) / 1e6).toFixed(1),
    peak_mb: (used.maxRSS / 1000).toFixed(0),
  };
}

const rows = [];
for (const { tasks, transcriptBytes } of CASES) {
  const dir = mkdtempSync(join(tmpdir(), "afterstate-report-"));
  try {
    await writeRun(dir, tasks, transcriptBytes);
    const file_mb = (statSync(join(dir, TRIALS_FILE)).size / 1e6).toFixed(0);
    rows.push({ trials: tasks * REPETITIONS, transcript_bytes: transcriptBytes, file_mb, ...measureReport(dir) });
  } finally {
    rmSync(dir, { recursive: true });
  }
}
console.table(rows);
