import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const TOOLS_COMMAND = [process.execPath, join(ROOT, "dist/cli/main.js"), "tools"];
const OPEN = { actors: {}, toolTimeoutMs: 50_000, warn() {} };

/** Makes the calls in a fresh episode of the task, and grades what they leave. */
export async function play(scenario, id, calls) {
  const task = scenario.catalog.get(`${scenario.name}:${id}`);
  const { backend } = await scenario.open(task, OPEN);
  try {
    for (const [tool, args] of calls) await backend.call(tool, args);
    const remains = { effects: await backend.effects(), transcript: [], reply: "Done.", finishReason: "done" };
    const { passed, findings } = await scenario.grade(task, remains, {});
    return { passed, findings: findings.map(({ kind, table }) => `${kind} ${table}`) };
  } finally {
    await backend.close();
  }
}

/** A folder that is removed when the test ends. What is not text is written as JSON, which is YAML too. */
export function writeFolder(files) {
  const folder = mkdtempSync(join(tmpdir(), "afterstate-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  return folder;
}

/** Runs `afterstate tools` over HTTP until the test ends, and gives its address. */
export async function serveTools(args, env = {}) {
  const child = spawn(TOOLS_COMMAND[0], [...TOOLS_COMMAND.slice(1), ...args, "--port", "0"], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill());
  for await (const line of createInterface({ input: child.stdout })) {
    const [address] = line.match(/http:\S+/) ?? [];
    if (address) return address;
  }
  throw new Error("afterstate tools ended without printing its address");
}
