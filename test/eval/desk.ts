import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import { evalCommand } from "../../src/cli/evaluating/eval.js";
import { mockEndpoint } from "../models/mock-endpoint.js";
import { scratchFolder } from "../scratch.js";

/** A scenario of two tools. Its tasks ask to "Note <text>". */
export const DESK = fileURLToPath(new URL("desk", import.meta.url));

export function file(name, text, dir = scratchFolder()) {
  writeFileSync(join(dir, name), typeof text === "string" ? text : JSON.stringify(text));
  return join(dir, name);
}

export const linesOf = (dir) =>
  readFileSync(join(dir, "trials.jsonl"), "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

export const manifestOf = (dir) => JSON.parse(readFileSync(join(dir, "manifest.json"), "utf8"));

export const note = (text) => ({ name: "add_note", arguments: { text } });

/** An agent that does the desk's tasks well, and passes the preflight. */
export function competent({ body }) {
  const last = body.messages.at(-1);
  if (last.role === "tool") return "Noted. <DONE>";
  if (last.content.includes("locker")) return { calls: [{ name: "get_locker_code", arguments: { locker: 7 } }] };
  if (last.content === "Note my colour") return "Which colour?";
  return last.content.startsWith("Note ") ? { calls: [note(last.content.slice(5))] } : "Very well. <DONE>";
}

export const refusal = (status, message, code?) => ({ status, body: { error: { message, code } } });

export async function endpoint(script, models?) {
  const mock = await mockEndpoint(script, models);
  onTestFinished(() => mock.close());
  return mock;
}

/** A config's entry for a mock, which is not retried. */
export const entry = (mock, more = {}) => ({ model: "local/mock", base_url: mock.url, retries: 0, ...more });

/** Runs a command's action in this process. */
export async function captured(action) {
  const output = { stdout: "", stderr: "" };
  const spies = ["stdout", "stderr"].map((name) =>
    vi.spyOn(process[name], "write").mockImplementation((text, ...rest) => {
      output[name] += text;
      rest.find((each) => typeof each === "function")?.();
      return true;
    }),
  );
  try {
    await action();
    return { ...output, status: process.exitCode ?? 0 };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}

/** `eval --json` with these flags, and with `config` as its config file. */
export async function runEval(flags, config?, names = [DESK]) {
  const out = flags.out ?? join(scratchFolder(), "run");
  const all = { json: true, preflight: false, config: config && file("config.json", config), ...flags, out };
  const result = await captured(() => evalCommand(names, all));
  return { ...result, out, lines: linesOf(out), report: JSON.parse(result.stdout) };
}
