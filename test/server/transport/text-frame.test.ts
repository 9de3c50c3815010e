import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { encodeJson } from "../../../src/server/transport/encode.js";
import { allocateFrame, copyOutOfBlock } from "../../../src/server/transport/text-frame.js";

test("a WebSocket client reads frames on both sides of each length at which the header grows", async () => {
  const sizes = [4, 125, 126, 30_000, 30_001, 30_002, 65_535, 65_536, 300_000];
  const values = sizes.map((size, at) => [`${at}`.repeat(size - '[""]'.length)]);
  const frames = await Promise.all(values.map((value) => encodeJson(value, allocateFrame)));
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.close());
  server.on("connection", (socket, request) => {
    for (const frame of frames) request.socket.write(frame);
    socket.close();
  });
  await once(server, "listening");

  const client = new WebSocket(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const texts: unknown[] = [];
  client.on("message", (data, isBinary) => texts.push(isBinary || JSON.parse(String(data))));
  await once(client, "close");
  expect(texts).toEqual(values);
});

test("a frame that waits keeps only its own bytes", async () => {
  const frame = await encodeJson({ reward: 1 }, allocateFrame);
  const kept = copyOutOfBlock(frame);
  expect(frame.buffer.byteLength).toBeGreaterThan(frame.length);
  expect(Buffer.from(kept.buffer).toString("latin1")).toBe('\x81\x0c{"reward":1}');
});
