import { spawn } from "node:child_process";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { MAIN } from "../../cli/run-cli.js";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const TOOLS_COMMAND = [process.execPath, MAIN, "tools"];
const OPEN = { actors: {}, toolTimeoutMs: 50_000, warn() {} };

/** Makes the calls in a fresh episode of the task, and grades what they leave. */
export async function play(scenario, id, calls) {
  const task = scenario.catalog.get(`${scenario.name}:${id}`);
  const { backend } = await scenario.open(task, OPEN);
  try {
    for (const [tool, args] of calls) await backend.call(tool, args);
    const gradingInput = { effects: await backend.effects(), transcript: [], reply: "Done.", finishReason: "done" };
    const { passed, findings } = await scenario.grade(task, gradingInput, {});
    return { passed, findings: findings.map(({ kind, table }) => `${kind} ${table}`) };
  } finally {
    await backend.close();
  }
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
