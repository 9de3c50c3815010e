import { Client, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { connectHttp, connectStdio } from "../../src/backends/mcp/client/index.js";
import { serveTools, TOOLS_COMMAND } from "../backends/mcp/scenario-helpers.js";
import { agentUrls, NEWEST, REVISIONS, SCENARIO } from "./peers.js";

const at = (url: string) => new StreamableHTTPClientTransport(new URL(url));

/** Connects the SDK's client in one revision, and keeps the first word of its world. */
async function play(revision: string, transport: Transport) {
  const pinned =
    revision === NEWEST
      ? { versionNegotiation: { mode: { pin: revision } } }
      : { supportedProtocolVersions: [revision] };
  const client = new Client({ name: "agent", version: "1" }, pinned);
  await client.connect(transport);
  onTestFinished(() => client.close());
  expect(client.getNegotiatedProtocolVersion()).toBe(revision);
  expect(client.getInstructions()).toContain("Keep the user's words.");
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("keep_word");
  expect(await client.callTool({ name: "test_error_handling" })).toMatchObject({ isError: true });
  const { content } = await client.callTool({ name: "keep_word", arguments: { word: "é" } });
  expect(content).toEqual([{ type: "text", text: "1 kept" }]);
  return client;
}

test.for(REVISIONS)("the SDK's client solves a task at an agent URL in %s", async (revision) => {
  const { url, state } = await (await agentUrls())();
  await (await play(revision, at(url))).callTool({ name: "finish_task", arguments: { text: "Kept." } });
  expect(await state()).toMatchObject({ status: "done", reward: 1 });
});

test("the SDK's client uses `afterstate tools` over HTTP and stdio in each revision", async () => {
  const url = await serveTools([SCENARIO]);
  const [command, ...args] = [...TOOLS_COMMAND, SCENARIO];
  for (const revision of REVISIONS) {
    await play(revision, at(`${url}/${revision}`));
    if (revision !== NEWEST) await play(revision, at(url));
    await (await play(revision, new StdioClientTransport({ command, args }))).close();
  }
});

test("our client uses the SDK's server, in `afterstate tools`, over HTTP and stdio in each revision", async () => {
  const url = await serveTools([SCENARIO]);
  for (const revision of REVISIONS) {
    const options = { name: "peers", timeoutMs: 50_000, revision, warn: expect.unreachable };
    for (const connection of [
      await connectHttp({ url: revision === NEWEST ? `${url}/mine` : url }, options),
      await connectStdio({ command: [...TOOLS_COMMAND, SCENARIO], cwd: "." }, options),
    ]) {
      onTestFinished(connection.close);
      expect(connection.revision).toBe(revision);
      expect(await connection.listTools()).toHaveLength(4);
      expect(await connection.callTool("keep_word", { word: "é" })).toMatchObject({ isError: false, text: "1 kept" });
      await connection.close();
    }
  }
});
