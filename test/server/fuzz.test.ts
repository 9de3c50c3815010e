import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzzing } from "../fuzzing.js";
import { serve } from "./harness.js";

const runs = fuzzing(1, 150);

const KEYS =
  `type data action test_uid split index seed faults rate kinds reward messages episode_id request_id tool_name
  arguments call_id parallel_tool_calls name parse_error content terminal_tool_calls metadata text jsonrpc method params id
  session_id start stop __proto__ constructor toString`.split(/\s+/);
const WORDS =
  `reset step state mcp fork call_tool list_tools submit_message _finish add_note list_notes send_message finish_task
  vault:plain vault:private train test progress 2.0 tools/call tools/list __proto__ constructor`.split(/\s+/);

const word = fc.constantFrom(...WORDS);
const value = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    word,
    fc.jsonValue({ maxDepth: 1, stringUnit: "binary" }),
    fc.array(tie("value"), { maxLength: 3 }),
    tie("object"),
  ),
  object: fc.dictionary(fc.constantFrom(...KEYS), tie("value"), { maxKeys: 4 }),
})).value;
const nearly = (shape: Record<string, fc.Arbitrary<unknown>>) =>
  fc.record(
    Object.fromEntries(
      Object.entries(shape).map(([key, good]) => [
        key,
        fc.oneof({ weight: 6, arbitrary: good }, { weight: 1, arbitrary: value }),
      ]),
    ),
  );

const args = fc.oneof(nearly({ text: fc.string({ unit: "binary" }) }), value);
const action = fc.oneof(
  nearly({ type: fc.constant("call_tool"), tool_name: word, arguments: args }),
  nearly({
    type: fc.constant("call_tool"),
    parallel_tool_calls: fc.array(nearly({ name: word, arguments: args }), { maxLength: 3 }),
  }),
  nearly({ type: fc.constant("submit_message"), content: fc.string({ unit: "binary" }) }),
  value,
);
const reset = nearly({
  test_uid: fc.constantFrom("vault:plain", "vault:private", null),
  seed: fc.nat(),
  faults: fc.option(nearly({ rate: fc.constant(0.5) })),
});
const rpc = nearly({ jsonrpc: fc.constant("2.0"), method: word, params: nearly({ name: word, arguments: args }) });
const frame = fc.oneof(
  { weight: 4, arbitrary: nearly({ type: fc.constant("step"), data: action }) },
  { weight: 1, arbitrary: nearly({ type: fc.constant("reset"), data: reset }) },
  { weight: 1, arbitrary: nearly({ type: fc.constant("mcp"), data: rpc }) },
  { weight: 1, arbitrary: fc.uint8Array().map((bytes) => Buffer.from(bytes)) },
);

function expectNoHarm({ seen, logs }: { seen: string[]; logs: string[] }) {
  expect(
    [...seen.splice(0), ...logs.splice(0)].filter((text) =>
      /MARKER|unexpected|EXECUTION_ERROR|"system_error":true/.test(text),
    ),
  ).toEqual([]);
  expect(Object.keys(Object.prototype)).toEqual([]);
}

test.each(["", "/scenarios/vault/tools"])(
  "any frames to %j get one reply each, and cause no failure or leak",
  async (base) => {
    const server = await serve();
    const env = await server.connect(`${base}/ws`);
    const property = fc.asyncProperty(fc.array(frame, { maxLength: 8 }), async (frames) => {
      await Promise.all([env.reset(), ...frames.map(env.send)]);
      expect((await env.send({ type: "state" })).type).toBe("state");
      expectNoHarm(server);
    });
    await fc.assert(property, runs);
  },
);

test("any body to any route gets an answer under 500", async () => {
  const server = await serve();
  const request = fc.oneof(
    fc.tuple(fc.constant("/step"), nearly({ action, request_id: fc.string() })),
    fc.tuple(fc.constant("/reset"), reset),
    fc.tuple(fc.constant("/mcp"), rpc),
    fc.tuple(
      fc.constantFrom("/vault/task", "/vault/task_range", "/vault/num_tasks"),
      nearly({ split: word, index: fc.integer(), stop: fc.nat(9) }),
    ),
    fc.tuple(fc.constantFrom("/reset", "/step", "/fork", "/mcp", "/constructor/tasks"), fc.string()),
  );
  const property = fc.asyncProperty(
    fc.constantFrom("", "/scenarios/vault/tools"),
    fc.array(request, { maxLength: 4 }),
    async (base, requests) => {
      const session = (await server.http(`${base}/reset`, {})).json.session_id;
      for (const [path, body] of requests)
        expect((await server.http(base + path, body, { session })).status).toBeLessThan(500);
      await server.http(`${base}/close`, "", { session });
      expectNoHarm(server);
    },
  );
  await fc.assert(property, runs);
});
