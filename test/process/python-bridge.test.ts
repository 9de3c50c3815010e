import { expect, onTestFinished, test } from "vitest";
import { PythonBridge } from "../../src/process/python-bridge.js";

/** Stands in for the Python side, and answers each call with its parameters. */
const ECHO = `
  require("readline").createInterface(process.stdin).on("line", (line) => {
    const { id, params } = JSON.parse(line);
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result: { value: params } }));
  });`;

test("an unpaired surrogate never reaches Python, in a value or in a key", async () => {
  const bridge = new PythonBridge({ command: [process.execPath, "-e", ECHO], cwd: "." });
  onTestFinished(() => bridge.close());
  const sent = (args: object) => bridge.call("echo", { args });
  expect(await sent({ a: ["\ud800", "😀", "\\ud800"] })).toEqual({ args: { a: ["\uFFFD", "😀", "\\ud800"] } });
  expect(await sent({ a: [{ "b\udc00": 1 }] })).toEqual({ args: { a: [{ "b\uFFFD": 1 }] } });
});
