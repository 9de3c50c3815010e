// The evaluator's own cost a trial, against an endpoint that answers at once. Needs a build.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { packagePath } from "../src/package/package-info.js";
import { PRINT_RESOURCES } from "./child-resources.js";

const TASKS = 10;
const CONCURRENCY = 256;

interface ChatRequest {
  readonly messages: readonly { readonly role: string }[];
  readonly tools: readonly { readonly function: { readonly name: string } }[];
}

/** Two requests a trial: a call of the first tool, then a last reply. */
const endpoint = createServer(async (request, response) => {
  const { messages, tools } = (await json(request)) as ChatRequest;
  const call = { id: "call", type: "function", function: { name: tools[0]?.function.name, arguments: "{}" } };
  const message = messages.at(-1)?.role === "tool" ? { content: "Done. <DONE>" } : { tool_calls: [call] };
  response.end(JSON.stringify({ choices: [{ message }] }));
});
await once(endpoint.listen({ port: 0, host: "127.0.0.1", backlog: 1024 }), "listening");

async function measure(trials: number): Promise<{ cpuMs: number; peakMb: number }> {
  const out = mkdtempSync(join(tmpdir(), "afterstate-eval-"));
  const url = `http://127.0.0.1:${(endpoint.address() as AddressInfo).port}/v1`;
  const flags = {
    model: "local/instant",
    "base-url": url,
    limit: TASKS,
    repeat: trials / TASKS,
    concurrency: CONCURRENCY,
    out,
  };
  const args = [
    "--import",
    PRINT_RESOURCES,
    packagePath("dist/cli/main.js"),
    "eval",
    "travel",
    "--skip-judged",
    "--no-preflight",
  ];
  try {
    const given = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    const { stderr } = await promisify(execFile)(process.execPath, [...args, ...given]);
    const used: NodeJS.ResourceUsage = JSON.parse(stderr.trim().split("\n").at(-1) ?? "");
    return { cpuMs: (used.userCPUTime + used.systemCPUTime) / 1000, peakMb: used.maxRSS / 1000 };
  } finally {
    rmSync(out, { recursive: true });
  }
}

const startUp = await measure(TASKS);
const rows = [];
for (const trials of [1000, 10_000]) {
  const run = await measure(trials);
  const cpu_ms_a_trial = ((run.cpuMs - startUp.cpuMs) / (trials - TASKS)).toFixed(2);
  rows.push({ trials, cpu_ms_a_trial, peak_mb: run.peakMb.toFixed(0) });
}
console.table(rows);
endpoint.close();
