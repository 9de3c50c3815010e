import { spawn } from "node:child_process";
import { Duplex } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { connectStream } from "../../../../src/backends/mcp/client/connection.js";
import { BACKEND_FAILURE, folder, UNRULY } from "../unruly.js";

test("any duplex stream of JSON lines is a connection, until it ends", async () => {
  const child = spawn(UNRULY[0], UNRULY.slice(1), { cwd: folder });
  onTestFinished(() => void child.kill());
  const stream = Duplex.from({ readable: child.stdout, writable: child.stdin });
  const connection = await connectStream(stream, { name: "desk", timeoutMs: 50_000, warn() {} });
  expect(await connection.listTools()).toHaveLength(15);
  const answers = await Promise.all([1, 2].map((a) => connection.callTool("echo", { a })));
  expect(answers.map((answer) => answer.text)).toEqual(['{"a":1}', '{"a":2}']);
  await expect(connection.callTool("die", {})).rejects.toMatchObject(BACKEND_FAILURE);
  await connection.close();
  expect(stream.destroyed).toBe(true);
});
