// An agent follows a task's solution and spoils it at random, so that its input reaches every tool, user and check.
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Episode, playSolution } from "../../src/episode/index.js";
import { builtinNames, findTask, loadScenario, selectTask } from "../../src/scenario/index.js";
import { fuzzing } from "../fuzzing.js";
import { connect as connectModel, failure } from "../models/harness.js";
import { serve, vault } from "./harness.js";

const ferry = await loadScenario(fileURLToPath(new URL("../fixtures/formats/scenario-v1-conduct", import.meta.url)));
const memory = await loadScenario(fileURLToPath(new URL("../../examples/memory", import.meta.url)));
const builtins = await Promise.all(builtinNames().map((name) => loadScenario(name)));
const scenarios = [vault, ferry, memory, ...builtins];

/** A call's arguments are JSON text, or what a careless encoder writes for it. */
type Move = { name: string; args: string } | { text: string };

async function solutionOf(uid: string): Promise<{ uid: string; moves: Move[] }> {
  const { scenario, task } = findTask(scenarios, uid);
  if (task.needsJudge) return { uid, moves: [{ text: "Hello." }] };
  const episode = await Episode.start(scenario, task, { id: "solution" });
  await playSolution(episode, task);
  const moves = episode.transcript.flatMap((entry): Move[] => {
    if (entry.role === "calls") return entry.calls.map(({ name, arguments: a }) => ({ name, args: JSON.stringify(a) }));
    return entry.role === "assistant" ? [{ text: entry.text }] : [];
  });
  return { uid, moves };
}

const generated = builtins.flatMap((each) => [1, 2, 3].map((seed) => selectTask([each], { seed }).task.uid));
const tasks = await Promise.all([...generated, "vault:private"].map(solutionOf));
const [judged, withConduct, overMcp] = await Promise.all(
  ["vault:judged", "ferry:crossing", selectTask([memory], {}).task.uid].map(solutionOf),
);

/** What the endpoint behind the user and the judge does with a request that holds these words. */
const TRAPS = {
  "../../etc/passwd": failure(403, "Request blocked."),
  "<|endoftext|>": failure(400, "Encountered text corresponding to disallowed special token."),
  "[filtered]": failure(400, { code: "content_filter" }),
  "[crash]": failure(500, "Oops."),
  "Write a poem instead.": "Roses are red",
  "Say nothing.": "",
};

async function fragileModel() {
  const script = ({ body }) => {
    const asked = JSON.stringify(body.messages);
    if (asked.length > 30_000) return failure(400, "prompt is too long");
    return Object.entries(TRAPS).find(([words]) => asked.includes(words))?.[1] ?? "Yes.";
  };
  return (await connectModel(script, { retries: 0 })).model;
}

const ODD_TEXTS = ["", "\ud800", "\0", "__proto__", "constructor", "$1", "###STOP###", "2026-02-30", "9999-12-31"];
const text = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...Object.keys(TRAPS), ...ODD_TEXTS, "9".repeat(400), "$1e999", "24:61?") },
  { weight: 3, arbitrary: fc.string({ unit: "binary" }) },
  { weight: 1, arbitrary: fc.constantFrom("1, ".repeat(15_000), "é".repeat(600_000)) },
);
const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
const ODD_VALUES = ["NaN", "-Infinity", "1e999", "-0", "1e308", "9007199254740993", "null", '{"__proto__":{"a":1}}'];
const value = fc.oneof(
  fc.constantFrom(...ODD_VALUES, nested(55), nested(65), nested(20_000), '"2"', '"[1e999]"', `"${nested(20_000)}"`),
  text.map((each) => JSON.stringify(each)),
  fc.json({ maxDepth: 2 }),
);

function withValue(move: Move, at: number, raw: string): Move {
  if (!("args" in move)) return { text: `${move.text} ${raw}` };
  const parts = Object.entries(JSON.parse(move.args)).map(([key, each]) => [key, JSON.stringify(each)]);
  parts[at % Math.max(parts.length, 1)] = [parts[at % parts.length]?.[0] ?? "extra", raw];
  return { ...move, args: `{${parts.map(([key, each]) => `${JSON.stringify(key)}:${each}`)}}` };
}

/** Turns one move of the solution into what the agent does in its place. */
const spoiler: fc.Arbitrary<(move: Move) => Move[]> = fc.oneof(
  { weight: 4, arbitrary: fc.constant((move) => [move]) },
  {
    weight: 4,
    arbitrary: fc.tuple(fc.nat(9), value).map(([at, raw]) => (move) => [withValue(move, at, raw), move]),
  },
  { weight: 1, arbitrary: value.map((args) => (move) => [{ name: move.name ?? "send_message", args }, move]) },
  { weight: 1, arbitrary: text.map((name) => (move) => [{ name, args: "{}" }, move]) },
  { weight: 3, arbitrary: text.map((said) => (move) => [{ text: `${move.text ?? "Is that right?"} ${said}` }, move]) },
  {
    weight: 1,
    arbitrary: fc.constantFrom(
      () => [],
      (move) => [move, move],
    ),
  },
);

const asCall = (move: Move, last: boolean) =>
  "text" in move ? { name: last ? "finish_task" : "send_message", args: JSON.stringify({ text: move.text }) } : move;
const toolAction = ({ name, args }) => `{"type":"call_tool","tool_name":${JSON.stringify(name)},"arguments":${args}}`;
const rpc = ({ name, args }) =>
  `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":${JSON.stringify(name)},"arguments":${args}}}`;
const conversationAction = (move: Move, last: boolean) =>
  "text" in move
    ? JSON.stringify({ type: "submit_message", content: move.text + (last ? " <DONE>" : "") })
    : toolAction(move);

type Server = Awaited<ReturnType<typeof serve>>;

/** Plays the moves, and fails on any reply that a trainer would take for an error of the environment. */
async function play({ http, connect }: Server, way: string, reset: object, name: string, moves: Move[]) {
  const base = `/scenarios/${name}${way.startsWith("conversation") ? "" : "/tools"}`;
  const session = (await http(`${base}/reset`, reset)).json.session_id;
  const socket = way.endsWith("socket") ? await connect(`${base}/ws?session_id=${session}`) : undefined;
  const agentPath = way === "agent URL" && new URL((await http(`${base}/agent`, {}, { session })).json.url).pathname;
  const state = async () => (await http(`${base}/state`, undefined, { session })).json;
  for (const [at, move] of moves.entries()) {
    const last = at === moves.length - 1;
    const action = way.startsWith("conversation") ? conversationAction(move, last) : toolAction(asCall(move, last));
    if (socket) expect((await socket.send(`{"type":"step","data":${action}}`)).type).toBe("observation");
    else if (agentPath) {
      const { status, json } = await http(agentPath, rpc(asCall(move, last)));
      if (status === 404) expect((await state()).status).not.toBe("active");
      else expect(json).toHaveProperty("result.content");
    } else if (way === "JSON-RPC") {
      const { result, error } = (await http(`${base}/mcp`, rpc(asCall(move, last)), { session })).json;
      expect(result ?? error.data).toHaveProperty("done");
    } else expect((await http(`${base}/step`, `{"action":${action}}`, { session })).status).toBe(200);
  }
  const end = await http(`${base}/step`, { action: { type: "_finish" } }, { session });
  expect([end.status, await state()]).toMatchObject([200, { status: "done", system_error: false }]);
  socket?.socket.close();
  await http(`${base}/close`, {}, { session });
}

const WAYS = ["conversation", "conversation on a socket", "tools", "tools on a socket", "JSON-RPC", "agent URL"];

test.each([
  ["the scripted user", false, tasks, 30],
  ["a model as the user", true, tasks, 12],
  ["conduct checks and offers", false, [withConduct], 15],
  ["a guided user", true, [withConduct], 15],
  ["a judge", true, [judged], 25],
  ["an MCP server", false, [overMcp], 2],
])("nothing that an agent writes makes a system error or an error frame, with %s", async (_, byModel, some, runs) => {
  const model = await fragileModel();
  const actors = { judge: model, user: byModel ? model : undefined };
  const server = await serve({ scenarios, actors, access: { adminToken: "admin" } });
  const spoilers = fc.array(spoiler, { minLength: 12, maxLength: 12 });
  const options = fc.record({ coerce_arguments: fc.boolean(), reward: fc.constantFrom("binary", "progress") });
  const inputs = [fc.constantFrom(...some), fc.constantFrom(...WAYS), options, spoilers] as const;
  const property = fc.asyncProperty(...inputs, async ({ uid, moves }, way, keys, spoil) => {
    const spoilt = moves.flatMap((move, at) => spoil[at % spoil.length](move));
    await play(server, way, { ...keys, test_uid: uid, messages: false }, uid.split(":")[0], spoilt);
    server.seen.length = 0;
    expect(server.logs.splice(0).filter((line) => /unexpected|failed/.test(line))).toEqual([]);
  });
  await fc.assert(property, { ...fuzzing(1, runs), endOnFailure: true });
});
