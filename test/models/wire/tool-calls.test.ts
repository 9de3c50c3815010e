import { describe, expect, test } from "vitest";
import { APIS } from "../../../src/models/model-config.js";
import { CALLING, connect, converse, failure, RENT, replayed } from "../harness.js";

const nested = (depth) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;

describe.each(APIS)("calls over %s", (api) => {
  async function roundTrip(calls, turns = 2, tools = [RENT]) {
    const { model, requests } = await connect([CALLING[api](calls)], { api });
    const completions = await converse(model, turns, tools);
    const read = completions.flatMap(({ message }) => message.calls);
    return { read, sent: replayed(api, requests.at(-1).body), requests };
  }

  test.each([
    [{ bike: 1 }, { bike: 1 }],
    ['{"bike": 1}', { bike: 1 }],
    ["", {}],
    [null, {}],
    [undefined, {}],
  ])("arguments given as %j are read", async (written, expected) => {
    const { read, sent } = await roundTrip([{ id: "c1", name: "rent", arguments: written }]);
    expect(read[0]).toEqual({ id: "c1", name: "rent", arguments: expected });
    expect(sent).toEqual({ calls: [read[0]], answered: ["c1"] });
  });

  test.each([
    ["broken", '{"bike": "B-', /not valid JSON/],
    ["a list", "[1]", /must be a JSON object/],
    ["encoded twice", '"{}"', /must be a JSON object/],
    ["infinite", '{"n": 1e999}', /number that is too large/],
    ["57 deep", nested(57), /levels deep/],
    ["100,000 deep", nested(100_000), /levels deep/],
    ["over a mebibyte", JSON.stringify({ a: "x".repeat(2 ** 20) }), /too large/],
  ])("arguments that are %s become an error, replay as {} and stay on record", async (_name, written, problem) => {
    const { read, sent } = await roundTrip([{ id: "c1", name: "rent", arguments: written }]);
    expect(read[0].parseError).toMatch(problem);
    expect(read[0].rawArguments).toBe(written.slice(0, 16_384));
    expect(sent.calls).toEqual([{ id: "c1", name: "rent", arguments: {} }]);
  });

  test("arguments 56 deep are read", async () => {
    const { read } = await roundTrip([{ id: "c1", name: "rent", arguments: nested(56) }], 1);
    expect(read[0].arguments).toEqual(JSON.parse(nested(56)));
  });

  test("the calls of a batch share one frame's size limit", async () => {
    const call = { name: "rent", arguments: { a: "x".repeat(400_000) } };
    const { read } = await roundTrip([call, call, call, { name: "rent", arguments: { a: 1 } }], 1);
    expect(read.map(({ parseError }) => parseError !== undefined)).toEqual([false, false, true, false]);
    expect(JSON.stringify(read).length).toBeLessThan(2 ** 20);
  });

  test("empty and repeated ids are replaced, and good ones kept", async () => {
    const { read, sent } = await roundTrip(
      [
        { id: "", name: "rent" },
        { id: "call_0", name: "rent" },
      ],
      3,
    );
    const ids = read.map(({ id }) => id);
    expect(new Set(ids).size).toBe(6);
    expect(ids[1]).toBe("call_0");
    expect(sent.calls.map(({ id }) => id)).toEqual(ids.slice(0, 4));
    expect(sent.answered).toEqual(ids.slice(0, 4));
  });

  test("a made-up name is kept on record and replayed in a form that providers take", async () => {
    const { read, sent } = await roundTrip([{ id: "c1", name: "rent a bike<|end|>" }]);
    expect(read[0].name).toBe("rent a bike<|end|>");
    expect(sent.calls[0].name).toMatch(/^[\w-]{1,64}$/);
  });

  test("a tool whose own name providers refuse is called under an alias", async () => {
    const script = ({ body: { tools } }) => CALLING[api]([{ id: "c1", name: (tools[0].function ?? tools[0]).name }]);
    const { ask, requests } = await connect(script, { api });
    const { message } = await ask({ tools: [{ ...RENT, name: "bikes.rent" }] });
    expect(JSON.stringify(requests[0].body)).not.toContain("bikes.rent");
    expect(message.calls[0].name).toBe("bikes.rent");
  });

  test("half a surrogate pair is not sent back", async () => {
    const { sent } = await roundTrip([{ id: "c1", name: "rent", arguments: { a: "\ud83d", b: "\\ud83d 🚲" } }]);
    expect(sent.calls[0].arguments).toEqual({ a: "\ufffd", b: "\\ud83d 🚲" });
  });
});

describe("Mistral's call ids", () => {
  const call = { calls: [{ id: "call_from_a_gateway", name: "rent" }] };

  function expectNineCharacters(request) {
    const { calls, answered } = replayed("chat", request.body);
    expect(calls[0].id).toMatch(/^[a-zA-Z0-9]{9}$/);
    expect(answered).toEqual([calls[0].id]);
  }

  test("are used for a model of that family", async () => {
    const { model, requests } = await connect([call], { model: "local/Devstral-Small" });
    await converse(model);
    expectNineCharacters(requests[1]);
  });

  test("are used once a server asks for them", async () => {
    const refusal = failure(400, { message: "Tool call id was call_x but must be a-z, A-Z, 0-9, with a length of 9." });
    const { model, requests } = await connect([call, refusal, "Done."], { retries: 0 });
    expect((await converse(model))[1].message.text).toBe("Done.");
    expectNineCharacters(requests[2]);
  });
});

test("calls and text are read from the message, whatever finish_reason says", async () => {
  const { model } = await connect([
    { calls: [{ name: "rent" }], finish: "stop" },
    { text: "I will", finish: "tool_calls" },
    { calls: [{ name: "rent", arguments: '{"bike' }], finish: "tool_calls" },
    { text: "I wi", finish: "length" },
  ]);
  const [calling, talking, cut, long] = await converse(model, 4);
  expect(calling.message.calls).toHaveLength(1);
  expect(talking.message).toEqual({ role: "assistant", text: "I will", calls: [] });
  expect(cut.message.calls[0].parseError).toMatch(/not valid JSON/);
  expect([calling.truncated, long.truncated]).toEqual([false, true]);
});
