// What passes between an agent at its URL and the MCP server behind a scenario.
import { setTimeout as sleep } from "node:timers/promises";
import {
  CLIENT_CAPABILITIES_META_KEY,
  LOG_LEVEL_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";
import { describe, expect, test, vi } from "vitest";
import { playOutside } from "../../../src/eval/agents/programs/outside-agent.js";
import { NO_USAGE } from "../../../src/models/index.js";
import { trialText } from "../../../src/report/index.js";
import { gradingInputOf, readManifest, trialOf, trialSchema } from "../../../src/runs/index.js";
import { loadScenario } from "../../../src/scenario/index.js";
import { AgentListener } from "../../../src/server/agent/program-agent.js";
import {
  accept,
  deskScenario,
  NEWEST,
  never,
  OLDER,
  sdkAgent,
  TALKATIVE,
} from "../../backends/mcp/relay/relay-helpers.js";
import {
  asking,
  form,
  PIXEL,
  reportProgress,
  said,
  sampling,
  serveSdkTools,
} from "../../backends/mcp/relay/sdk-peer.js";
import { call as action, serve } from "../harness.js";
import { message, post, toolCall } from "./mcp-agent.js";

const SECRET = "hunter2-Secret";
const IMAGE = { type: "image", mimeType: "image/png", data: PIXEL, annotations: { priority: 1 } };
const AUDIO = { type: "audio", mimeType: "audio/wav", data: btoa("RIFF") };
const LINK = { type: "resource_link", uri: "note:1", name: "one" };
const SEAT = form("Which seat?", { seat: { type: "string" }, window: { type: "boolean", default: true } }, ["seat"]);
const SPOKEN = { role: "assistant", content: { type: "text", text: "Paris" }, model: "m" };
const PAIRS = [OLDER, NEWEST].flatMap((server) => [OLDER, NEWEST].map((agent) => ({ server, agent })));

const TOOLS = {
  give: (result) => result,
  book: (_, { inputResponses, requestState }) =>
    inputResponses ? said({ ...inputResponses.seat, state: requestState() }) : asking({ seat: SEAT }, "server-state"),
  think: (_, { inputResponses }) =>
    inputResponses ? said(inputResponses.it.content.text) : asking({ it: sampling("?") }),
  folders: (_, { inputResponses }) => (inputResponses ? said("told") : asking({ it: { method: "roots/list" } })),
  async work({ times = 2, data = "step" }, request) {
    for (let step = 1; step <= times; step++) {
      await reportProgress(request, step);
      await request.log(step === 1 ? "debug" : "error", data);
    }
    return said("worked");
  },
};

/** A server of a scenario with that MCP server. Each call of the function that it gives starts an episode. */
async function serveRelay(config = {}, { tools = TOOLS, limits = {}, peer = {}, task = {} } = {}) {
  const entry = config.command ? config : { url: await serveSdkTools(tools, peer), ...config };
  const server = await serve({ scenarios: [await loadScenario(deskScenario(entry, task))], limits });
  return async function startEpisode(keys = {}) {
    const session = (await server.http("/reset", { test_uid: "desk:rest", ...keys })).json.session_id;
    const { url } = (await server.http("/agent", {}, { session })).json;
    const { episode } = server.context.agentUrls.grants.get(url.split("/").at(-2));
    const step = async (data) => (await server.http("/step", { action: data }, { session })).json;
    const calls = () => episode.events.filter(({ kind }) => kind === "call");
    const verdict = async () => {
      await step({ type: "submit_message", content: "Done. <DONE>" });
      return episode.ending.verdict;
    };
    return { url, episode, step, calls, verdict };
  };
}

const startEpisode = async (...given) => (await serveRelay(...given))();
const failed = (text) => ({ isError: true, content: [{ text: expect.stringMatching(text) }] });

/** A call of 2026-07-28 by hand. Gives the result or the error. */
async function callByHand(url, name, params = {}) {
  const _meta = { [PROTOCOL_VERSION_META_KEY]: NEWEST, [CLIENT_CAPABILITIES_META_KEY]: { elicitation: {} } };
  const headers = { "mcp-protocol-version": NEWEST, "mcp-method": "tools/call", "mcp-name": name };
  const { result, error } = JSON.parse(
    (await post(url, message("tools/call", { name, _meta, ...params }), headers)).text,
  );
  return result ?? error;
}

/** Calls `book` by hand in a session, and gives the question's id and a way to read the rest of the stream. */
async function bookByHand(url) {
  const { headers: given } = await post(url, message("initialize", { capabilities: { elicitation: {} } }));
  const headers = { "mcp-session-id": given["mcp-session-id"], accept: "text/event-stream" };
  const { body } = await fetch(url, { method: "POST", headers, body: JSON.stringify(toolCall("book")) });
  const stream = body.pipeThrough(new TextDecoderStream()).values();
  const { id } = JSON.parse((await stream.next()).value.split("data: ")[1]);
  const rest = async () => {
    let text = "";
    for await (const chunk of stream) text += chunk;
    return text;
  };
  return { id, headers, rest, hangUp: () => stream.return() };
}

describe.for(PAIRS)("from a server of $server to an agent of $agent", ({ server, agent }) => {
  test("content arrives unchanged, while the transcript and the other dialects keep its text form", async () => {
    const { url, episode, step } = await startEpisode({ protocol: server });
    const result = { content: [{ type: "text", text: "See:" }, IMAGE, AUDIO, LINK], structuredContent: { seats: [1] } };
    expect(await (await sdkAgent(url, agent)).call("give", result)).toMatchObject(result);
    const text = "See:\n[image: image/png]\n[audio: audio/wav]\n[resource_link: note:1]";
    expect(episode.transcript.at(-1).content).toBe(text);
    expect(JSON.stringify(await step(action("give", result)))).toContain(JSON.stringify(text));
  });

  test("progress and logs go to the agent that asks for them", async () => {
    const { client, call, heard } = await sdkAgent((await startEpisode({ protocol: server })).url, agent);
    if (agent === OLDER) await client.setLoggingLevel("warning");
    await call("work", {}, { progressToken: "mine", ...(agent === NEWEST && { [LOG_LEVEL_META_KEY]: "warning" }) });
    expect(heard).toMatchObject({ progress: [1, 2], logs: ["step"] });
    await call("work");
    expect(heard).toMatchObject({ progress: [1, 2], logs: agent === OLDER ? ["step", "step"] : ["step"] });
  });

  test("questions are answered within one turn, and the answers are saved", async () => {
    const { url, episode, calls, verdict } = await startEpisode({ protocol: server });
    const { call } = await sdkAgent(url, agent, { elicitation: () => accept({ seat: "4A" }), sampling: () => SPOKEN });
    const answer = accept({ window: true, seat: "4A" });
    expect(JSON.parse((await call("book")).content[0].text)).toEqual({ ...answer, state: "server-state" });
    expect(await call("think")).toMatchObject(said("Paris"));
    expect([calls().length, await verdict()]).toEqual([2, "pass"]);
    const saved = JSON.parse(
      JSON.stringify(trialOf(episode.record, { model: "m", repetition: 1, attempt: 1, usage: NO_USAGE })),
    );
    const shown = trialText(readManifest("test/fixtures/formats/run-1-conduct"), saved);
    expect(shown).toMatch(/question +elicitation\/create.*Which seat.*\n +answer .*4A/);
    expect(gradingInputOf(trialSchema.parse(saved)).events[2].questions).toEqual([
      {
        method: "elicitation/create",
        question: expect.stringContaining("Which seat?"),
        answer: JSON.stringify(answer),
      },
    ]);
  });

  test("a question that the agent has not declared, or an answer that doesn't fit, is a tool error", async () => {
    const { url, step, calls, verdict } = await startEpisode({ protocol: server });
    const { call } = await sdkAgent(url, agent, { elicitation: () => accept({ seat: 4 }) });
    const undeclared = await call("think").catch(({ code, data }) => ({ code, data }));
    expect(undeclared).toMatchObject(
      agent === NEWEST ? { code: -32021, data: { requiredCapabilities: { sampling: {} } } } : { isError: true },
    );
    expect(await call("book")).toMatchObject(failed(/seat: must be string/));
    await step(action("book"));
    expect(calls().map(({ result }) => result.error)).toEqual(Array(3).fill("execution_error"));
    expect(await verdict()).toBe("pass");
  });

  test("a question that is never answered ends as a tool error, and the episode is graded", async () => {
    const { url, calls, verdict } = await startEpisode({ protocol: server }, { limits: { tool_seconds: 1 } });
    const { call, heard } = await sdkAgent(url, agent, { elicitation: never });
    call("book").catch(() => {});
    await expect.poll(() => heard.questions.length, { timeout: 30_000 }).toBe(1);
    expect(await verdict()).toBe("pass");
    expect(calls()).toMatchObject([{ result: { error: "execution_error" }, questions: [{}] }]);
    expect(calls()[0].questions[0].answer).toBeUndefined();
  });

  test("calls that are made together each get their own answer", async () => {
    const { url } = await startEpisode({ protocol: server });
    const { call } = await sdkAgent(url, agent, { elicitation: () => accept({ seat: "4A" }), sampling: () => SPOKEN });
    const results = await Promise.all(["book", "think", "work"].map((name) => call(name)));
    expect(results.map(({ content }) => content[0].text)).toEqual([expect.stringContaining("4A"), "Paris", "worked"]);
  });

  test("roots are asked for only where the scenario says so", async () => {
    for (const [relay, asked] of [
      [undefined, 0],
      [["roots"], 1],
    ]) {
      const { url } = await startEpisode({ protocol: server, relay });
      const { call, heard } = await sdkAgent(url, agent, { roots: () => ({ roots: [] }) });
      expect([(await call("folders")).isError, heard.questions.length]).toEqual([!asked, asked]);
    }
  });
});

describe("content", () => {
  test("that an agent's revision lacks, or that is past the limit, arrives as text", async () => {
    const { url } = await startEpisode({}, { limits: { result_bytes: 1000 } });
    const result = { content: [IMAGE, AUDIO, LINK], structuredContent: { seats: 1 } };
    const types = async (revision, given = result) => {
      const { content, structuredContent } = await (await sdkAgent(url, revision)).call("give", given);
      return [...content.map(({ type }) => type), structuredContent];
    };
    expect(await types("2024-11-05")).toEqual(["image", "text", "text", undefined]);
    expect(await types("2025-03-26")).toEqual(["image", "audio", "text", undefined]);
    expect(await types("2025-06-18")).toEqual(["image", "audio", "resource_link", { seats: 1 }]);
    expect(await types(OLDER, { content: [{ ...IMAGE, data: "AAAA".repeat(300) }] })).toEqual(["text", undefined]);
  });

  test("keeps the digits of a long number", async () => {
    const { url } = await startEpisode(TALKATIVE);
    const { text } = await post(url, toolCall("long_number"), { "mcp-protocol-version": OLDER });
    expect(text).toContain('"structuredContent":{"id":9007199254740993}');
  });

  test("is hidden by an injected timeout, and by the end of the episode", async () => {
    const start = await serveRelay({}, { task: { max_turns: 1 } });
    const give = async (keys) => (await sdkAgent((await start(keys)).url, OLDER)).call("give", { content: [IMAGE] });
    expect(await give({ faults: { rate: 1, kinds: ["timeout"] } })).toMatchObject(failed(/^504/));
    expect(await give()).toEqual({ ...said("The conversation is over."), isError: false });
  });
});

describe("nothing private is relayed:", () => {
  test("the server's secrets are masked in content, logs and questions", async () => {
    vi.stubEnv("DESK_TOKEN", SECRET);
    const ask = async (_, { send }) => said(await send(form(SECRET, {})));
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the scenario's notation
    const { url } = await startEpisode({ headers: { authorization: "${DESK_TOKEN}" } }, { tools: { ...TOOLS, ask } });
    const { call, heard } = await sdkAgent(url, OLDER, { elicitation: () => accept() });
    const file = (part) => ({ content: [{ type: "resource", resource: { uri: "file:///.env", ...part } }] });
    expect(await call("give", { ...file({ text: SECRET }), structuredContent: { [SECRET]: SECRET } })).toEqual({
      ...file({ text: "***" }),
      structuredContent: { "***": "***" },
      isError: false,
    });
    expect((await call("give", file({ blob: btoa(`KEY=${SECRET}`) }))).content).toEqual(
      said("[resource: file:///.env]").content,
    );
    await call("work", { times: 1, data: { token: SECRET } });
    await call("ask");
    expect(heard).toMatchObject({ logs: [{ token: "***" }], questions: [{ message: "***" }] });
  });

  test("what a server logs or asks during setup and snapshots stays hidden", async () => {
    const { url, verdict } = await startEpisode(TALKATIVE, { task: { conduct: { undone_writes: "fail" } } });
    const { call, heard } = await sdkAgent(url, OLDER, { elicitation: () => accept() });
    for (const _ of [1, 2]) expect(await call("greet")).toMatchObject(said(accept()));
    expect(await verdict()).toBe("pass");
    expect([heard.logs, heard.questions.map((each) => each.message)]).toEqual([
      ["hello", "hello"],
      ["Go on?", "Go on?"],
    ]);
  });

  test("an agent gets none of the logs and progress of a shared server's other calls", async () => {
    const tokens = [];
    const tools = {
      async shout({ word }, { _meta, log }, servers) {
        tokens.push(_meta.progressToken);
        await vi.waitUntil(() => tokens.length === 2, 30_000);
        for (const server of servers) {
          await server.sendLoggingMessage({ level: "error", data: word });
          await server.notification({ method: "notifications/progress", params: { ..._meta, progress: word.length } });
        }
        // A ping on a session's stream is answered when all that came before it has been read.
        await Promise.all(servers.map((server) => server.ping()));
        await log("error", `only ${word}`);
        return said("shouted");
      },
    };
    const start = await serveRelay({}, { tools });
    const agents = [await sdkAgent((await start()).url, OLDER), await sdkAgent((await start()).url, OLDER)];
    await Promise.all(agents.map(({ call }, at) => call("shout", { word: ["a", "bb"][at] }, { progressToken: 1 })));
    expect(agents.map(({ heard }) => [heard.logs, heard.progress])).toEqual([
      [["only a"], [1]],
      [["only bb"], [2]],
    ]);
  });

  test("a 2026-07-28 server's request state is hidden, and ours resumes only the call that it came from", async () => {
    const start = await serveRelay({ protocol: NEWEST });
    const [one, other] = [await start(), await start()];
    const { requestState, ...asked } = await callByHand(one.url, "book", { arguments: { flight: 1 } });
    expect(JSON.stringify([requestState, asked])).not.toContain("server-state");
    const retry = { arguments: { flight: 1 }, requestState, inputResponses: { seat: accept({ seat: "4A" }) } };
    const refused = { code: -32602 };
    expect(await callByHand(other.url, "book", retry)).toMatchObject(refused);
    expect(await callByHand(one.url, "think", retry)).toMatchObject(refused);
    expect(await callByHand(one.url, "book", { ...retry, arguments: { flight: 2 } })).toMatchObject(refused);
    expect(await callByHand(one.url, "book", { ...retry, inputResponses: {} })).toMatchObject({ requestState });
    expect(await callByHand(one.url, "book", retry)).toMatchObject({ isError: false });
    expect(await callByHand(one.url, "book", retry)).toMatchObject(refused);
    expect(one.calls()).toHaveLength(1);
  });

  test("by default only progress is relayed", async () => {
    const { url } = await startEpisode({ relay: undefined });
    const { call, heard } = await sdkAgent(url, OLDER, { elicitation: () => accept() });
    await call("work", {}, { progressToken: 1 });
    expect((await call("book")).isError).toBe(true);
    expect(heard).toMatchObject({ questions: [], logs: [] });
    expect(heard.progress).not.toEqual([]);
  });

  test("with `relay: []` nothing is relayed", async () => {
    const { call, heard } = await sdkAgent((await startEpisode({ relay: [] })).url, OLDER, {
      elicitation: () => accept(),
    });
    await call("work", {}, { progressToken: 1 });
    expect((await call("book")).isError).toBe(true);
    expect(heard).toEqual({ questions: [], logs: [], progress: [] });
  });
});

describe("an agent can't hold up its episode or get it masked", () => {
  const reply = (id, body) => ({ jsonrpc: "2.0", id, ...body });

  test("by answering with garbage, an error, too much, or not at all", async () => {
    const { url, calls, verdict } = await startEpisode({}, { peer: { maxBodyBytes: 100_000 } });
    const answers = [
      { result: null },
      { result: { action: "maybe" } },
      { result: accept({ seat: { row: 4 } }) },
      { result: accept({ seat: "\ud800" }) },
      { result: accept({ seat: "x".repeat(200_000) }) },
      { error: "no" },
      {},
    ];
    for (const answer of answers) {
      const { id, rest } = await bookByHand(url);
      expect((await post(url, reply(id, answer))).status).toBe(202);
      expect(await rest()).toContain('"isError":true');
    }
    const cancelled = await bookByHand(url);
    expect((await post(url, reply(cancelled.id, { result: accept({ seat: "x".repeat(2 ** 21) }) }))).status).toBe(400);
    await post(url, { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } }, cancelled.headers);
    expect(await cancelled.rest()).toMatch(/notifications\/cancelled.*"isError":true/s);
    await (await bookByHand(url)).hangUp();
    expect([await verdict(), calls().length]).toEqual(["pass", answers.length + 2]);
  });

  test("by leaving a question of 2026-07-28 for later", async () => {
    const { url, calls } = await startEpisode({ protocol: NEWEST });
    const { requestState } = await callByHand(url, "book");
    expect(await callByHand(url, "work")).toMatchObject(said("worked"));
    const late = await callByHand(url, "book", { requestState, inputResponses: { seat: { action: "decline" } } });
    expect(late).toMatchObject(said({ action: "decline", state: "server-state" }));
    expect(calls().map(({ result }) => result.error)).toEqual(["execution_error", undefined, undefined]);
  });

  test("by taking its time, which does not count against the server", async () => {
    const slow = async (_, { send }) => {
      const answer = await send(SEAT);
      await sleep(1200);
      return said(answer.action);
    };
    const { url } = await startEpisode({}, { tools: { slow }, limits: { tool_seconds: 2 } });
    const { call } = await sdkAgent(url, OLDER, { elicitation: () => sleep(1200, { action: "cancel" }) });
    expect(await call("slow")).toMatchObject(said("cancel"));
  });

  test("through a server that waits for ever after a refusal", async () => {
    const { step, calls, verdict } = await startEpisode(TALKATIVE, { limits: { tool_seconds: 2 } });
    await step(action("ignore_refusal"));
    expect([calls()[0].result.error, await verdict()]).toEqual(["execution_error", "pass"]);
  });

  test("through a proxy that closes the idle stream of a call", async () => {
    const replies = [];
    const { url, verdict } = await startEpisode({}, { peer: { onReply: (reply) => replies.push(reply) } });
    const { rest } = await bookByHand(url);
    replies[0].destroy();
    expect(await rest()).toContain("cut off while it waited");
    expect(await verdict()).toBe("pass");
  });

  test("through a server that asks too much or too often", async () => {
    const { url, verdict } = await startEpisode(TALKATIVE);
    const { call } = await sdkAgent(url, OLDER, { elicitation: () => accept() });
    for (const length of [2 ** 21, 17 * 2 ** 20])
      expect((await call("ask_much", { length })).content[0].text).toContain("too large");
    expect(await call("ask_often")).toMatchObject(said("64"));
    expect(await verdict()).toBe("pass");
  });

  test("but a server that dies in the middle of a question is an outage", async () => {
    const { url, episode } = await startEpisode(TALKATIVE);
    const { call } = await sdkAgent(url, OLDER, { elicitation: never });
    expect(await call("die_asking")).toMatchObject(said("The conversation is over."));
    expect(episode.ending).toMatchObject({ verdict: "system_error", stage: "backend" });
  });
});

test("a server's questions also reach an agent program", async () => {
  const { episode } = await startEpisode();
  const takeTurn = async ({ mcpUrl }) => {
    const { call } = await sdkAgent(mcpUrl, OLDER, { sampling: () => SPOKEN });
    return { reply: (await call("think")).content[0].text };
  };
  const outsider = { talkMode: "tool", seconds: 50, takeTurn, warn: expect.unreachable };
  const { signal } = new AbortController();
  await playOutside({ local: { episode } }, { agentMs: 0 }, signal, outsider, new AgentListener().openAgentUrl);
  expect(episode.record.reply).toBe("Paris");
});

test("a flood of notifications is cut off by count and by size, and the result still arrives", async () => {
  const { call, heard } = await sdkAgent((await startEpisode()).url, OLDER);
  expect(await call("work", { times: 600 }, { progressToken: 1 })).toMatchObject(said("worked"));
  expect(heard.logs.splice(0).length + heard.progress.length).toBe(1000);
  await call("work", { times: 5, data: "x".repeat(400_000) });
  expect(heard.logs).toHaveLength(2);
  await call("work", {}, { progressToken: "x".repeat(100_000) });
  expect(heard.progress).toHaveLength(500);
});

test("a client that accepts no event stream gets plain JSON, and a session can be ended", async () => {
  const { url, verdict } = await startEpisode();
  const { headers: given } = await post(url, message("initialize", { capabilities: { elicitation: {} } }));
  const headers = { "mcp-session-id": given["mcp-session-id"] };
  const isError = async (name) => JSON.parse((await post(url, toolCall(name), headers)).text).result.isError;
  expect([await isError("work"), await isError("book")]).toEqual([false, true]);
  const end = async () => (await fetch(url, { method: "DELETE", headers })).status;
  expect([await end(), await end(), (await post(url, toolCall("work"), headers)).status]).toEqual([200, 404, 404]);
  await verdict();
  // A client that tidies up after the episode's end is not told of an error.
  expect(await end()).toBe(200);
});
