import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, open, UNRULY } from "../backends/mcp/unruly.js";
import { afterstate, runProgram } from "../cli/run-cli.js";
import { writeFolder } from "../scratch.js";

const CONTROLS = /[^\P{Cc}\n]|\p{Bidi_Control}/u;

test("what a child wrote to stderr is quoted without control characters", async () => {
  const { message } = await open({ command: [...UNRULY, "--shouting"] }).catch((error) => error);
  expect(message).toMatch(/exited \(3\)\. Its stderr ended: no licence found$/);
  expect(message).not.toMatch(CONTROLS);
});

test("a server's error message reaches the terminal without control characters", async () => {
  const command = [process.execPath, join(folder, "unruly-server.mjs")];
  const servers = { desk: { command, env: { REFUSAL: "\u001b[2JNo \u0007licence" }, snapshot: false } };
  const scenario = writeFolder({
    "scenario.yaml": JSON.stringify({ name: "desk", version: 1, description: "A.", instructions: "B.", servers }),
    "tasks/idle.yaml": "request: Do nothing.\nexpect: unchanged\nsolution: []\n",
  });
  const { stdout, stderr } = await afterstate("eval", scenario, "--agent", "idle", "--out", join(scenario, "run"));
  expect(stdout + stderr).toContain("No licence");
  expect(stdout + stderr).not.toMatch(CONTROLS);
});

test("on a simulated Windows, npx is started through the command interpreter, with its arguments quoted", async () => {
  const bin = writeFolder({ "npx.cmd": "@echo off\n", "cmd.exe": '#!/bin/sh\necho "$@"\n' });
  chmodSync(join(bin, "cmd.exe"), 0o755);
  const script = `
    Object.defineProperty(process, "platform", { value: "win32" });
    Object.assign(process.env, ${JSON.stringify({ PATH: bin, PATHEXT: ".cmd", comspec: join(bin, "cmd.exe") })});
    const { childChannel } = await import(${JSON.stringify(new URL("../../dist/process/child-channel.js", import.meta.url))});
    const listener = { line: ({ text }) => console.log(text), lost() {}, maxBytes: () => 1000, warn() {} };
    childChannel({ command: ["npx", "-y", "a&b"], cwd: "." })(listener);`;
  const { stdout } = await runProgram(process.execPath, ["--input-type=module", "-e", script]);
  expect(stdout).toContain(`/c ""${join(bin, "npx.cmd")}" "-y" "a&b""`);
});
