import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { encodeJson } from "../../../src/server/transport/encode.js";
import { outlineOf } from "../../../src/server/transport/outline.js";
import { serve } from "../harness.js";

const PRIVATE = { test_uid: "vault:private", messages: false };
const TOOLS = "/scenarios/vault/tools";

/** Arguments as they stand in the request's text, and what the agent is told. */
const BROKEN = [
  ['{"text": NaN}', "NaN"],
  ["-Infinity", "NaN or Infinity"],
  ['{"text": 1e999}', "too large a number"],
  [`{"text": ${"[".repeat(65)}${"]".repeat(65)}}`, "json_depth"],
  [`{"text": ${"[".repeat(200_000)}${"]".repeat(200_000)}}`, "json_parts"],
  [`{"text": "${'}\\"'.repeat(400_000)}"}`, "frame_bytes"],
  [`{${Array.from({ length: 20_000 }, (_, at) => `"k${at}":0`)}}`, "keys"],
  ['"{\\"text\\": "', "not valid JSON"],
  ["[1]", "must be a JSON object"],
] as const;

type Server = Awaited<ReturnType<typeof serve>>;
const rpcCall = (args: string) =>
  `{"method":"tools/call","params":{"arguments":${args},"name":"add_note"},"jsonrpc":"2.0","id":7}`;
const action = (args: string) => `{"arguments":${args},"type":"call_tool","tool_name":"add_note"}`;

/** Each way in: its base URL, and how it sends arguments and finds the text of the answer. */
const WAYS: Record<string, [string, (server: Server, session: string, args: string) => Promise<string>]> = {
  "a step over HTTP": [
    "",
    async ({ http }, session, args) =>
      (await http("/step", `{"action":${action(args)}}`, { session })).json.observation.tool_result,
  ],
  "a batch": [
    "",
    async ({ http }, session, args) => {
      const calls = `[{"name":"add_note","arguments":${args},"call_id":"mine"}]`;
      const { json } = await http("/step", `{"action":{"type":"call_tool","parallel_tool_calls":${calls}}}`, {
        session,
      });
      return json.observation.tool_results.find(({ call_id }) => call_id === "mine").content;
    },
  ],
  "the tool dialect on a socket": [
    TOOLS,
    async ({ connect }, session, args) => {
      const env = await connect(`${TOOLS}/ws?session_id=${session}`);
      const { data } = await env.send(`{"data":${action(args)},"type":"step"}`);
      env.socket.close();
      await env.closed;
      return data.observation.result.data;
    },
  ],
  "JSON-RPC": [
    TOOLS,
    async ({ http }, session, args) => {
      const { result, error } = (await http(`${TOOLS}/mcp`, rpcCall(args), { session })).json;
      return result?.data ?? error.message;
    },
  ],
  "an agent URL": [
    "",
    async ({ http }, session, args) => {
      const { json } = await http(new URL((await http("/agent", {}, { session })).json.url).pathname, rpcCall(args));
      expect(json.id).toBe(7);
      return json.result.content[0].text;
    },
  ],
};

describe.each(Object.entries(WAYS))("through %s", (_, [base, send]) => {
  test("unreadable arguments are a tool error that takes a turn, and JSON text is parsed", async () => {
    const server = await serve();
    const session = (await server.http(`${base}/reset`, PRIVATE)).json.session_id;
    for (const [args, told] of BROKEN) expect(await send(server, session, args)).toContain(told);
    expect(JSON.parse(await send(server, session, '"{\\"text\\": \\"milk\\"}"'))).toMatchObject({ text: "milk" });
    const [held] = server.context.sessions;
    await held?.episode?.finish("done");
    expect(held?.episode?.record).toMatchObject({ turns: BROKEN.length + 1, effects: { length: 1 } });
  });
});

test("an oversized message keeps its ends, and so still ends the episode", async () => {
  const env = await (await serve()).connect();
  await env.reset(PRIVATE);
  const content = `Start ${'"€\n\u0001'.repeat(200_000)} <DONE>`;
  const { observation } = await env.step({ type: "submit_message", content });
  expect(observation).toMatchObject({ finish_reason: "done", response: expect.stringMatching(/^Start .* <DONE>$/s) });
  expect(observation.response.length).toBeLessThan(5000);
});

test("a model's null text, and names that are no text, take a turn", async () => {
  const env = await (await serve()).connect();
  await env.reset(PRIVATE);
  const named = await env.step({ type: "call_tool", tool_name: 5, call_id: 1 });
  expect(named.observation).toMatchObject({ tool_name: "5", call_id: "1", tool_error: "tool_not_found" });
  const batch = await env.step({ type: "call_tool", parallel_tool_calls: [{ name: null }] });
  expect(batch.observation.tool_results).toMatchObject([{ tool_error: "tool_not_found" }]);
  expect((await env.step({ type: "submit_message", content: null })).observation.steps_taken).toBe(3);
  const withCalls = { type: "submit_message", content: 5, terminal_tool_calls: [{ name: "x" }] };
  expect(await env.step(withCalls)).toMatchObject({ done: true, observation: { finish_reason: "end_turn_tool" } });
});

test("the outline of a small request is the request, and text that is no JSON has none", async () => {
  const small = fc.jsonValue({ maxDepth: 3, stringUnit: "binary" });
  await fc.assert(
    fc.asyncProperty(small, fc.constantFrom(0, 2), async (value, indent) => {
      const text = JSON.stringify({ value }, null, indent);
      expect(await outlineOf(Buffer.from(text))).toEqual(JSON.parse(text));
      expect(await outlineOf(Buffer.from(text.slice(0, -1)))).toBeUndefined();
    }),
  );
});

test("a long reply is encoded as JSON.stringify would, and other work runs meanwhile", async () => {
  const messages = Array.from({ length: 64 }, (_, at) => ({ at, text: '"é\ud800'.repeat(50_000), none: undefined }));
  const reply = { data: { observation: { messages, list: [undefined], none: undefined }, reward: null } };
  let ran = false;
  setImmediate(() => (ran = true));
  const bytes = await encodeJson(reply);
  expect([ran, bytes.toString() === JSON.stringify(reply)]).toEqual([true, true]);
});
