import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, vi } from "vitest";
import { MAIN } from "../run-cli.js";

/** Starts `afterstate record` with tasks/new.yaml as its output, and waits until it has printed its URLs. */
export async function startRecording(folder: string) {
  const args = [
    "record",
    folder,
    "--out",
    "tasks/new.yaml",
    "--request",
    "Rent me B-3 for two days. I am R-7.",
    "--port",
    "0",
  ];
  const child = spawn(process.execPath, [MAIN, ...args]);
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const closed = once(child, "close").then(([status]) => ({ status, output }));
  await vi.waitFor(() => expect(output).toContain("Ctrl-C"), 50_000);
  const [playground, agentUrl] = output.match(/http:\S+/g);
  return { child, closed, playground, agentUrl };
}
