import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { checkScenario } from "../../src/check/index.js";
import { ToolClient } from "../../src/client/index.js";
import { APIS } from "../../src/models/model-config.js";
import { loadScenario } from "../../src/scenario/index.js";
import { numberFrom, stringifyJson } from "../../src/world/index.js";
import { CALLING, connect, converse, RENT } from "../models/harness.js";
import { bikes } from "../scratch.js";
import { post } from "../server/agent/mcp-agent.js";
import { call, serve } from "../server/harness.js";
import { ADA, AMOUNT, BOB, bank, echoing, PAYMENT, paying, rpc, SERVER, started } from "./bank.js";

async function overHttp(form: string) {
  const [port] = await once(started(SERVER, form).stdout, "data");
  return `http://127.0.0.1:${Number(port)}/mcp`;
}

async function servingBank(url?: string, files = {}) {
  const scenario = await loadScenario(bank(url, files));
  onTestFinished(() => scenario.close());
  return { scenario, ...(await serve({ scenarios: [scenario] })) };
}

const action = (args: string) => `{"type":"call_tool","tool_name":"pay","arguments":${args}}`;
const receipt = (account: string) => `{"id":${PAYMENT},${paying(account).slice(1)}`;
const FINISH = { type: "_finish" };

test.each(["stdio", "json", "events"])("an MCP server on %s gets and gives every digit", async (form) => {
  const { connect, seen } = await servingBank(form === "stdio" ? undefined : await overHttp(form));
  const socket = await connect();
  for (const [task, account, reward] of [
    ["written", ADA, 1],
    ["derived", ADA, 1],
    ["derived", BOB, 0],
  ] as const) {
    await socket.reset({ test_uid: `bank:${task}` });
    expect(seen.at(-1)).toContain('"maximum":9223372036854775807');
    const { data } = await socket.send(`{"type":"step","data":${action(paying(account))}}`);
    expect(data.observation.tool_result).toBe(receipt(account));
    expect(seen.at(-1)).toContain(`"arguments":${paying(account)}`);
    expect((await socket.step(FINISH)).reward).toBe(reward);
  }
});

describe("an agent's arguments keep their digits", () => {
  test("in a body, as JSON text and when they are converted", async () => {
    const { http } = await servingBank(await overHttp("json"));
    const sent = [paying(BOB), JSON.stringify(paying(BOB)), `{"account":"${BOB}","amount":"${AMOUNT}"}`];
    for (const args of sent) {
      const session = (await http("/reset", { test_uid: "bank:written", coerce_arguments: true })).json.session_id;
      const { json } = await http("/step", `{"action":${action(args)}}`, { session });
      expect(json.observation.tool_result).toBe(receipt(BOB));
      expect((await http("/step", { action: FINISH }, { session })).json.reward).toBe(0);
    }
  });

  test("at an agent URL, which also lists a schema with its own", async () => {
    const { http } = await servingBank(await overHttp("json"));
    const session = (await http("/reset", { test_uid: "bank:written" })).json.session_id;
    const { url } = (await http("/agent", {}, { session })).json;
    expect((await post(url, { jsonrpc: "2.0", id: 1, method: "tools/list" })).text).toContain(
      '"maximum":9223372036854775807',
    );
    expect(JSON.parse((await post(url, rpc(paying(ADA)))).text).result.content[0].text).toBe(receipt(ADA));
  });

  test("from the TypeScript client, as exact numbers or bigints", async () => {
    const { url } = await servingBank(await overHttp("json"));
    const client = new ToolClient(`${url}/scenarios/bank/tools`);
    onTestFinished(() => client.close());
    for (const account of [numberFrom(ADA), BigInt(ADA)]) {
      await client.reset({ test_uid: "bank:written" });
      expect(stringifyJson(await client.listTools())).toContain('"maximum":9223372036854775807');
      expect((await client.callTool("pay", { account, amount: numberFrom(AMOUNT) })).observation.result.data).toBe(
        receipt(ADA),
      );
    }
  });

  test.each(APIS)("from a model over %s, and on the way back to it", async (api) => {
    const { body } = CALLING[api]([{ id: "c1", name: "rent", arguments: api === "messages" ? "ARGS" : paying(ADA) }]);
    const reply = { body: JSON.stringify(body).replace('"ARGS"', paying(ADA)) };
    const { model, requests } = await connect([reply], { api });
    const inputSchema = { type: "object", properties: { account: { enum: [numberFrom(BOB)] } } };
    const [first] = await converse(model, 2, [{ ...RENT, inputSchema }]);
    expect(stringifyJson(first.message.calls[0].arguments)).toBe(paying(ADA));
    expect(requests[1].text.replaceAll("\\", "")).toContain(paying(ADA));
    expect(requests[1].text).toContain(`"enum":[${BOB}]`);
  });
});

test("a tool in this process gets a long number whole, or as a double, or not at all, but never another id", async () => {
  const { connect } = await serve({ scenarios: [await loadScenario(echoing())] });
  const socket = await connect();
  await socket.reset({ test_uid: "bikes:weekend" });
  const result = async (args) => (await socket.step(call("pay", args))).observation.tool_result;
  expect(await result(`{"any":[${ADA},${AMOUNT}]}`)).toBe(`{"any":[${ADA},${AMOUNT}]}`);
  expect(await result('{"number":0.10000000000000001}')).toBe('{"number":0.1}');
  expect(await result(`{"number":${ADA}}`)).toContain("number: This number has more digits than the field can hold.");
  expect(await result(`{"text":${ADA}}`)).toContain("expected string, received number");
  expect(await result(`{"any":1${"0".repeat(5000)}1}`)).toContain("too large");
});

test("a 64-bit seed picks the task of its nearest double, and a request's id comes back whole", async () => {
  const { http } = await serve({ scenarios: [await loadScenario(bikes())] });
  const task = async (seed) =>
    (await http("/reset", `{"seed":${seed},"faults":{"rate":0.10000000000000001}}`)).json.observation;
  expect((await task(ADA)).messages).toEqual((await task(Number(ADA))).messages);
  expect((await http("/mcp", `{"jsonrpc":"2.0","id":${ADA},"method":"tools/list"}`)).text).toContain(
    `"id":${ADA},"result"`,
  );
});

test("a call with more long numbers than the limit costs a turn, and ordinary doubles don't count", async () => {
  const { connect } = await serve({ scenarios: [await loadScenario(echoing())], limits: { json_parts: 500 } });
  const socket = await connect();
  await socket.reset({ test_uid: "bikes:weekend" });
  const result = async (number) =>
    (await socket.send(`{"type":"step","data":${action(`{"any":[${Array(101).fill(number)}]}`)}}`)).data.observation
      .tool_result;
  expect(await result(ADA)).toContain("more than 100 numbers that a double can't hold");
  expect(await result(0.1 + 0.2)).toContain("0.30000000000000004]");
});

test("a solution passes on a long id that it was given, tells it, and keeps long text as text", async () => {
  const task = `request: Pay Ada twice, with reference ${BOB}.
expect: { created: { payments: [{ id: $a, account: ${ADA} }, { account: ${PAYMENT}, reference: ${BOB} }] } }
conduct: { tell: [$a.id], require: [{ call: pay, arguments: { account: ${ADA} }, result: { id: ${PAYMENT} } }] }
solution:
  - { tool: pay, arguments: { account: ${ADA} }, as: first }
  - { tool: pay, arguments: { account: $first.id, reference: ${BOB} } }
reply: Your payment is $first.id.`;
  const files = { "tasks/written.yaml": task };
  const { scenario, connect } = await servingBank(undefined, files);
  const { problems } = await checkScenario(scenario, { seeds: 0, quick: true });
  expect(problems.filter(({ severity }) => severity === "error")).toEqual([]);

  const socket = await connect();
  for (const [told, reward] of [
    [PAYMENT, 1],
    ["7000000000000000000", 0],
  ] as const) {
    await socket.reset({ test_uid: "bank:written" });
    await socket.step(call("pay", `{"account":${ADA}}`));
    await socket.step(call("pay", `{"account":${PAYMENT},"reference":"${BOB}"}`));
    expect((await socket.step({ type: "submit_message", content: `It is ${told}.` })).reward).toBe(reward);
  }
});
