// The benchmark's hash tells 2 from 2.0, so each way in must hand Python the number that was written.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { WebSocket } from "ws";
import { scanTrials, type Trial } from "../../../src/runs/index.js";
import { type MockEndpoint, type MockReply, type MockRequest, mockEndpoint } from "../../models/mock-endpoint.js";
import { post } from "../../server/agent/mcp-agent.js";
import { commandLine } from "./command.js";

const { env, folder, run, serve } = commandLine();
Object.assign(env, { TAU2_DOMAINS: "parcels", AFTERSTATE_ADMIN_TOKEN: "an-admin-token-for-this-test" });

const SIZES = "[2e0,-0.0,-0,1E21,1000000000000000000000,9007199254740993]";
const posting = (boxes: string) => `{"boxes":${boxes},"kilos":2.0,"label":{"to":"Forlì","sizes":${SIZES}}}`;
const READ_SIZES = "[2.0, -0.0, 0, 1e+21, 1000000000000000000000, 9007199254740993]";
const read = (boxes: string) => `[${boxes}, 2.0, {'to': 'Forl\\xec', 'sizes': ${READ_SIZES}}]`;

/** JSON text with `args` in place of the text "ARGS". */
const withArguments = (value: unknown, args: string): string => JSON.stringify(value).replaceAll('"ARGS"', args);

function sender({ body: { messages } }: MockRequest): MockReply {
  if (messages.length === 2) return "Two boxes, please.";
  return messages.at(-1).role === "tool" ? "###STOP###" : { calls: [{ name: "pay", arguments: '{"euros":5.0}' }] };
}

/** Posts the boxes over whichever API it is asked by. The model named `floats` writes 2.0 of them. */
function clerk({ path, body, text }: MockRequest): MockReply {
  const args = posting(body.model === "floats" ? "2.0" : "2");
  const posted = text.includes("Forl");
  if (path.endsWith("/completions")) return posted ? "Please pay." : { calls: [{ name: "post", arguments: args }] };
  if (path.endsWith("/responses")) {
    const call = { type: "function_call", call_id: "c1", name: "post", arguments: args };
    return { body: { output: [posted ? { type: "message", content: [{ text: "Please pay." }] } : call] } };
  }
  const block = posted ? { type: "text", text: "Please pay." } : { type: "tool_use", name: "post", input: "ARGS" };
  if (!body.stream) return { body: withArguments({ content: [block] }, args) };
  const events = [{ type: "content_block_start", index: 0, content_block: block }, { type: "message_stop" }];
  const stream = events.map((event) => `data: ${withArguments(event, args)}\n\n`).join("");
  return { headers: { "content-type": "text/event-stream" }, body: stream };
}

let endpoint: MockEndpoint;
let stop: () => unknown;
let url: string;
let user: string[];

beforeAll(async () => {
  endpoint = await mockEndpoint((request) => (request.body.model === "user" ? sender : clerk)(request));
  user = ["--user-model", "local/user", "--user-base-url", endpoint.url];
  ({ url, stop } = await serve("tau2", "helpdesk", ...user));
});

afterAll(() => Promise.all([stop(), endpoint.close()]));

describe("a server", () => {
  const CONVERSATION = "/scenarios/tau2";
  const TOOLS = `${CONVERSATION}/tools`;
  const single = { type: "call_tool", tool_name: "post", arguments: "ARGS" };
  const batch = { type: "call_tool", parallel_tool_calls: [{ name: "post", arguments: "ARGS" }] };
  const rpc = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "post", arguments: "ARGS" } };

  async function openSession(base: string) {
    return { "x-session-id": JSON.parse((await post(`${url}${base}/reset`, {})).text).session_id as string };
  }
  const overHttp = (base: string, route: string, body: object) => async (args: string) =>
    (await post(`${url}${base}${route}`, withArguments(body, args), await openSession(base))).text;
  const overSocket = (base: string, route: string, frame: object) => async (args: string) => {
    const socket = new WebSocket(`${url.replace("http", "ws")}${base}${route}`, { headers: await openSession(base) });
    await once(socket, "open");
    socket.send(withArguments(frame, args));
    return String((await once(socket, "message").finally(() => socket.close()))[0]);
  };
  async function overAgentUrl(args: string) {
    const issued = await post(`${url}${CONVERSATION}/agent`, {}, await openSession(CONVERSATION));
    return (await post(JSON.parse(issued.text).url, withArguments(rpc, args))).text;
  }

  it.each([
    ["a call on a socket", overSocket(CONVERSATION, "/ws", { type: "step", data: single })],
    ["a batch on a socket", overSocket(CONVERSATION, "/ws", { type: "step", data: batch })],
    ["a call over HTTP", overHttp(CONVERSATION, "/step", { action: single })],
    ["the tool dialect on a socket", overSocket(TOOLS, "/ws", { type: "step", data: single })],
    ["the tool dialect over HTTP", overHttp(TOOLS, "/step", { action: single })],
    ["JSON-RPC in a frame", overSocket(TOOLS, "/ws", { type: "mcp", data: rpc })],
    ["JSON-RPC on a socket", overSocket(TOOLS, "/mcp", rpc)],
    ["JSON-RPC over HTTP", overHttp(TOOLS, "/mcp", rpc)],
    ["an agent URL", overAgentUrl],
  ])("hands the tool the numbers of %s, from an object and from text", async (_, send) => {
    expect(await send(posting("2"))).toContain(JSON.stringify(read("2")));
    expect(await send(JSON.stringify(posting("2.0")))).toContain(JSON.stringify(read("2.0")));
    expect(await send(posting("1e999"))).toContain("hold a number that is too large");
  });

  it("keeps them beside half a surrogate pair, and in the transcript that it sends", async () => {
    const reply = await overHttp(CONVERSATION, "/step", { action: single })(posting('"\\ud800"'));
    expect(reply).toContain(JSON.stringify(read("'\\ufffd'")));
    expect(reply).toContain('"kilos":2.0');
  });

  it("refuses a call with so many floats that other sessions would wait for it", async () => {
    const [send, args] = [
      overHttp(CONVERSATION, "/step", { action: single }),
      posting(`[${Array(10_001).fill("1.0")}]`),
    ];
    for (const sent of [args, JSON.stringify(args)]) {
      const { observation } = JSON.parse(await send(sent));
      expect(observation).toMatchObject({
        tool_error: "invalid_args",
        tool_result: expect.stringContaining("more than 10000"),
      });
    }
  });

  it("turns 2.0 into 2 for a scenario that doesn't take arguments verbatim", async () => {
    expect(await overHttp("/scenarios/helpdesk", "/step", { action: single })(posting("2"))).toContain('"kilos":2,');
  });
});

describe("a run", () => {
  const VERDICTS = { chat: "pass", floats: "fail", responses: "pass", messages: "pass", streamed: "pass" };
  const config = join(folder, "models.json");
  const evaluate = (...flags: string[]) => run("eval", "tau2", "--config", config, "--no-preflight", ...flags);

  async function trialsOf(name: string): Promise<Trial[]> {
    const trials: Trial[] = [];
    for await (const { trial } of scanTrials(join(folder, name))) trials.push(trial);
    return trials;
  }
  /** By model: the verdict, with the flags, which would tell of a replay that gave another result. */
  async function verdictsOf(name: string) {
    const trials = await trialsOf(name);
    return Object.fromEntries(
      trials.map(({ model, verdict, flags }) => [model.slice("local/".length), verdict + flags]),
    );
  }
  function expectHistories(): void {
    const last = (model: string) => endpoint.requests.findLast(({ body }) => body.model === model) as MockRequest;
    const dumped = `{"boxes": 2, "kilos": 2.0, "label": {"to": "Forl\\u00ec", "sizes": ${READ_SIZES}}}`;
    expect(last("chat").body.messages.at(-2).tool_calls[0].function.arguments).toBe(dumped);
    expect(last("chat").body.tool_choice).toBe("auto");
    expect(last("responses").body.input.at(-2).arguments).toBe(dumped);
    expect(last("messages").text).toContain('"input":{"boxes":2,"kilos":2.0,');
    expect(last("user").body.messages.at(-2).tool_calls[0].function.arguments).toBe('{"euros": 5.0}');
  }

  beforeAll(async () => {
    const model = (name: string, more = {}) => ({ model: `local/${name}`, base_url: endpoint.url, ...more });
    const models = [
      model("chat"),
      model("floats"),
      model("responses", { api: "responses" }),
      model("messages", { api: "messages", max_tokens: 1000 }),
      model("streamed", { api: "messages", max_tokens: 64_000 }),
    ];
    writeFileSync(config, JSON.stringify({ models }));
    await evaluate("--out", "played", ...user);
  });

  it("fails the agent that writes 2.0 boxes, over each API, and sends each model its own numbers back", async () => {
    expect(await verdictsOf("played")).toEqual(VERDICTS);
    expectHistories();
    expect((await run("show", "played", "tau2:parcels/post", "--model", "local/floats")).stdout).toContain(
      '"boxes":2.0',
    );
  });

  it("gives the same verdicts and requests when played on a server", async () => {
    endpoint.requests.length = 0;
    await evaluate("--out", "remote", "--env-url", url);
    expect(await verdictsOf("remote")).toEqual(VERDICTS);
    expectHistories();
  });

  it("has the reference agent write the task's own numbers", async () => {
    await run("eval", "tau2", "--agent", "reference", "--out", "reference");
    expect(await trialsOf("reference")).toMatchObject([{ verdict: "pass" }]);
  });

  it("keeps its verdicts when it is regraded", async () => {
    await run("regrade", "played", "--out", "regraded");
    expect(await verdictsOf("regraded")).toEqual(VERDICTS);
  });

  it("keeps the numbers through an export and an import", async () => {
    await run("export", "played", "--format", "tau2", "--model", "local/chat", "--out", "results.json");
    expect(readFileSync(join(folder, "results.json"), "utf8")).toMatch(/"sizes":\[2\.0,-0\.0,.*"euros":5\.0/);
    await run("import", "tau2", "results.json", "--out", "imported");
    expect(await verdictsOf("imported")).toEqual({ chat: "pass" });
    const { stdout } = await run("export", "imported", "--format", "chat");
    expect(JSON.parse(stdout).messages[3].tool_calls[0].function.arguments).toContain('"boxes":2,"kilos":2.0');
  });
});
