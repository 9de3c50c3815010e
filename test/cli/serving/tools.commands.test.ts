import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { StdioClientTransport as NewerStdioTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { request } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { toolbox } from "../../../src/backends/index.js";
import { Episode, playSolution } from "../../../src/episode/index.js";
import { FolderScenario, loadScenario } from "../../../src/scenario/index.js";
import { accept, deskScenario, NEWEST, OLDER, sdkAgent, TALKATIVE } from "../../backends/mcp/relay/relay-helpers.js";
import { ROOT, serveTools, TOOLS_COMMAND } from "../../backends/mcp/scenario-helpers.js";
import { writeFolder } from "../../scratch.js";

/** The same scenario with its tools behind an MCP server. */
function behind(server, { parts }) {
  const servers = { travel: { ...server, setup: "load_state", snapshot: "dump_state" } };
  return new FolderScenario({ ...parts, config: { ...parts.config, servers }, tools: toolbox([], parts.tools.clock) });
}

/** Mistakes of every kind, for every tool. None of them changes the world. */
function wrongCalls(tools) {
  const unknown = ["search_flight", "load_state", "dump_state", "\ud800"].map((name) => ({ name, arguments: {} }));
  return tools.reduce((calls, { name, inputSchema: { properties, required = [] } }) => {
    const filled = (value) => Object.fromEntries(required.map((key) => [key, value(properties[key].examples[0])]));
    const nonsense = (example) => (typeof example === "string" ? "\u0000é\ud800" : example);
    const wrong = [{ surplus: 1 }, JSON.parse('{"__proto__":1}'), filled(() => [1]), filled(nonsense)];
    return calls.concat(wrong.map((args) => ({ name, arguments: args })));
  }, unknown);
}

/** All that an agent sees while it makes the mistakes and then solves the task, and the verdict. */
async function observe(scenario, id) {
  const task = scenario.catalog.get(`travel:${id}`);
  const episode = await Episode.start(scenario, task, {});
  const seen = [episode.opening.tools];
  const call = episode.call.bind(episode);
  episode.call = async (calls) => {
    const step = await call(calls);
    seen.push(step.results.map(({ content, error }) => ({ content, error })));
    return step;
  };
  await episode.call(wrongCalls(episode.opening.tools));
  await playSolution(episode, task);
  return { bytes: JSON.stringify(seen), verdict: episode.ending.verdict };
}

test("travel's six tasks give the same bytes in process, over stdio and over HTTP", { timeout: 180_000 }, async () => {
  const travel = await loadScenario("travel");
  const overStdio = behind({ command: [...TOOLS_COMMAND, "travel", "--trusted"] }, travel);
  const overHttp = behind({ url: await serveTools(["travel", "--trusted"]) }, travel);
  for (const id of ["t1", "t2", "t3", "t4", "t5", "t6"]) {
    const [inProcess, ...served] = await Promise.all([travel, overStdio, overHttp].map((each) => observe(each, id)));
    expect(inProcess.verdict).toBe("pass");
    for (const part of ["tool_not_found", "invalid_args", "execution_error", '"readOnly":true']) {
      expect(inProcess.bytes).toContain(part);
    }
    expect(served).toEqual([inProcess, inProcess]);
  }
});

function noisyScenario() {
  return writeFolder({
    "scenario.yaml": { name: "noisy", version: 1, description: "Logs as it works.", tools: "./tools.ts" },
    "tools.ts": `import { defineTool, z } from "afterstate";
      console.log("loading");
      export default [defineTool({ name: "greet", description: "Greets.", input: z.object({}), run: () => "Hello." })];`,
    "tasks/idle.yaml": { request: "Do nothing.", expect: "unchanged" },
  });
}

test("the SDK's client is served on stdio, with nothing else on stdout and no trusted tools", async () => {
  const [command, ...args] = [...TOOLS_COMMAND, noisyScenario()];
  const client = new Client({ name: "agent", version: "1" });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(new StdioClientTransport({ command, args, stderr: "ignore" }));
  onTestFinished(() => client.close());
  expect(await client.callTool({ name: "greet" })).toEqual({ content: [{ type: "text", text: "Hello." }] });
  expect((await client.callTool({ name: "dump_state" })).isError).toBe(true);
  expect(errors).toEqual([]);
});

test("--task serves that task's records, with its level's instructions, tools and documents", async () => {
  const uid = "lending:l3-test-001";
  const [command, ...args] = [...TOOLS_COMMAND, join(ROOT, "examples/levels"), "--task", uid];
  const client = new Client({ name: "agent", version: "1" });
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ command, args, stderr: "ignore" }));
  const task = (await loadScenario("examples/levels")).catalog.get(uid);
  const textOf = async (name, given) => (await client.callTool({ name, arguments: given })).content[0].text;
  expect(client.getInstructions()).toContain("DESK-1");
  expect(await textOf("read_documents", { codes: ["LOAN-20-S"] })).toContain(
    task.state.documents.get("LOAN-20-S").text(),
  );
  expect(task.request).toContain(JSON.parse(await textOf("get_member", { member_id: task.params.who })).name);
});

test("on stdio, requests from a pipe that has already ended are still answered", () => {
  const input = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"nothing"}}\n';
  const { status, stdout } = spawnSync(TOOLS_COMMAND[0], [...TOOLS_COMMAND.slice(1), "travel"], { input });
  expect([status, JSON.parse(String(stdout))]).toMatchObject([0, { id: 1, result: { isError: true } }]);
});

test("over HTTP, the token, Host and Origin are checked, and health needs no token", async () => {
  const url = await serveTools([noisyScenario()], { AFTERSTATE_TOKEN: "test-token" });
  const status = async (address, headers) => (await request(address, { headers })).statusCode;
  const authorization = "Bearer test-token";
  expect(await status(new URL("/health", url))).toBe(200);
  expect(await status(url)).toBe(401);
  expect(await status(url, { authorization })).toBe(405);
  expect(await status(url, { authorization, origin: "https://elsewhere.example" })).toBe(403);
  expect(await status(url, { authorization, host: "elsewhere.example" })).toBe(403);
});

test.each([
  [[join(ROOT, "examples/memory"), "--trusted"], "whose state --trusted can't load"],
  [["travel", "--host", "localhost"], "--host needs --port"],
])("`tools %s` is refused in one line", (args, cause) => {
  const { status, stderr } = spawnSync(TOOLS_COMMAND[0], [...TOOLS_COMMAND.slice(1), ...args], { encoding: "utf8" });
  expect({ status, lines: stderr.trim().split("\n") }).toEqual({ status: 2, lines: [expect.stringContaining(cause)] });
});

test.for([OLDER, NEWEST])("a scenario's server logs and asks through `tools` on stdio, in %s", async (revision) => {
  const [command, ...args] = [...TOOLS_COMMAND, deskScenario(TALKATIVE)];
  const transport = new NewerStdioTransport({ command, args });
  const { call, heard } = await sdkAgent(transport, revision, { elicitation: () => accept() });
  const _meta = revision === NEWEST ? { "io.modelcontextprotocol/logLevel": "info" } : {};
  expect(JSON.parse((await call("greet", {}, _meta)).content[0].text)).toEqual(accept());
  expect(heard).toMatchObject({ logs: ["hello"], questions: [{ message: "Go on?" }] });
});

test("when its input ends, `tools` gives up open questions, answers every call and stops the scenario's server", () => {
  const clientInfo = { name: "agent", version: "1" };
  const input = [
    { method: "initialize", params: { protocolVersion: OLDER, capabilities: { elicitation: {} }, clientInfo } },
    { method: "tools/call", params: { name: "ask_much", arguments: { length: 1 } } },
    { method: "tools/call", params: { name: "long_number" } },
  ].map((message, id) => `${JSON.stringify({ jsonrpc: "2.0", id, ...message })}\n`);
  const [command, ...args] = [...TOOLS_COMMAND, deskScenario(TALKATIVE)];
  const { status, stdout } = spawnSync(command, args, { input: input.join(""), encoding: "utf8", timeout: 50_000 });
  expect(stdout).toContain("the caller gave none");
  expect(stdout).toContain('"structuredContent":{"id":9007199254740993}');
  expect(status).toBe(0);
});

test("each session of `tools` has the scenario's server to itself, until the session ends", async () => {
  const url = await serveTools([join(ROOT, "examples/memory")]);
  const [one, two] = [await sdkAgent(url, OLDER), await sdkAgent(url, OLDER)];
  await one.call("create_entities", { entities: [{ name: "Marker", entityType: "test", observations: [] }] });
  const holds = async ({ call }) => JSON.stringify((await call("read_graph")).structuredContent).includes("Marker");
  expect([await holds(one), await holds(two)]).toEqual([true, false]);
  await one.client.transport.terminateSession();
  expect(await (await fetch(new URL("/health", url))).json()).toMatchObject({ sessions: 1 });
});
