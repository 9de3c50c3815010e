import { expect, onTestFinished, test } from "vitest";
import { RpcProcess } from "../../src/process/rpc-process.js";
import { afterTimeout, BACKEND_FAILURE } from "../backends/mcp/unruly.js";

const HELPER = `
  process.stdout.write("starting\\nstill starting… ");
  require("readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (method === "die") process.stderr.write("out of memory", () => process.exit(3));
    else if (method !== "hang") console.log(JSON.stringify({ jsonrpc: "2.0", id, [method]: params }));
  });`;

function start() {
  const helper = new RpcProcess("The helper", { command: [process.execPath, "-e", HELPER], cwd: "." }, 50_000);
  onTestFinished(() => helper.close());
  return helper;
}

test("a result or an error resolves its own request, and an exit rejects with the end of the program's stderr", async () => {
  const helper = start();
  const replies = await Promise.all([helper.request("result", { a: 1 }), helper.request("error", { message: "No." })]);
  expect(replies).toEqual([{ result: { a: 1 } }, { error: { message: "No." } }]);
  const failure = { ...BACKEND_FAILURE, message: "The helper exited (3). Its stderr ended: out of memory" };
  await expect(helper.request("die", {})).rejects.toMatchObject(failure);
  await expect(helper.request("result", {})).rejects.toMatchObject(failure);
});

test("a request that gets no answer in time rejects", async () => {
  const helper = start();
  expect(await afterTimeout(() => helper.request("hang", {}))).toMatchObject({
    ...BACKEND_FAILURE,
    message: "The helper did not answer hang within 50000 ms",
  });
});
