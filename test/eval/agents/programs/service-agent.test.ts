import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { doctor } from "../../../../src/cli/evaluating/doctor.js";
import { scratchFolder } from "../../../scratch.js";
import { captured, DESK, endpoint, manifestOf, note, refusal, runEval } from "../../desk.js";
import { mcp } from "./puppet.js";
import { wireReply } from "./scripted-model.js";

const urlIn = ({ headers }): string => headers["x-afterstate-mcp-url"];
const play = (service, flags = {}) =>
  runEval({ agentEndpoint: service.url, task: ["desk:nothing"], attempts: 1, ...flags });

it("holds the conversation with a service, which reaches the tools at the URL in the header", async () => {
  for (const name of ["OPENAI_API_KEY", "LOCAL_API_KEY"]) vi.stubEnv(name, "not-for-it");
  const service = await endpoint(async (request) => {
    const { tools } = await mcp(urlIn(request), "tools/list");
    if (request.body.messages.length === 2) return wireReply({ text: "Which colour?" }, request);
    await mcp(urlIn(request), "tools/call", note("teal"));
    return wireReply(
      { text: `${tools.length} tools. <DONE>` },
      { ...request, body: { stream: true, stream_options: { include_usage: true } } },
    );
  });
  const { lines, out } = await play(service, { task: ["desk:ask"], agentModel: "openai/gpt-5-mini", preflight: true });
  expect(lines).toMatchObject([{ model: "service", verdict: "pass", reply: "2 tools. <DONE>" }]);
  expect(lines[0].usage.agent.cost_usd).toBeCloseTo((2 * (800 * 0.25 + 200 * 0.025 + 50 * 2)) / 1e6, 10);
  const [, first, second] = service.requests;
  expect(second.body).toEqual({
    model: "gpt-5-mini",
    messages: [
      { role: "system", content: manifestOf(out).prompts[lines[0].prompts[0]] },
      { role: "user", content: "Note my colour" },
      { role: "assistant", content: "Which colour?" },
      { role: "user", content: "Note teal" },
    ],
  });
  expect([urlIn(first), first.headers.authorization]).toEqual([urlIn(second), undefined]);
  expect((await fetch(urlIn(first), { method: "POST" })).status).toBe(404);
});

it("sends the service's own key, and URLs that start as --agent-url says", async () => {
  vi.stubEnv("AFTERSTATE_AGENT_KEY", "its-own-key");
  const service = await endpoint(["No. <DONE>"]);
  await play(service, { agentUrl: "http://eval:8001/" });
  expect(service.requests[0].headers).toMatchObject({
    authorization: "Bearer its-own-key",
    "x-afterstate-mcp-url": expect.stringMatching(/^http:\/\/eval:8001\/agent\/[\w-]+\/mcp$/),
  });
});

const crash = (error: RegExp) => ({
  verdict: "fail",
  finish_reason: "agent_crash",
  error: expect.stringMatching(error),
});
const outage = (error: RegExp) => ({ verdict: "system_error", stage: "provider", error: expect.stringMatching(error) });
const saying = (content: unknown) => ({ body: { choices: [{ message: { content } }] } });
const streaming = (content: unknown) => ({
  raw: (response) =>
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(`data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\ndata: [DONE]\n\n`),
});
const kept = (content: unknown) => ({
  ...crash(/no text/),
  agent_output: expect.stringContaining(`"content":${JSON.stringify(content)}`),
});

it.each([
  ...[42, { text: "No." }, ["No."], null, " ", "<think>Hm"].map((each) => [
    JSON.stringify(each),
    saying(each),
    kept(each),
  ]),
  ["a streamed number", streaming(42), kept(42)],
  ["a page", { body: "<html>Welcome" }, { ...crash(/no chat completion/), agent_output: "<html>Welcome" }],
  ["other JSON", { body: { answer: "No." } }, crash(/no choices/)],
  ["no HTTP", { raw: ({ socket }) => socket.end("rubbish\r\n\r\n") }, crash(/no whole reply/)],
  ["a dropped connection", { raw: (response) => response.destroy() }, crash(/no whole reply/)],
  ["a flood", { body: "y".repeat(33 * 2 ** 20) }, crash(/over 32 MiB/)],
  ["tool calls", { calls: [note("milk")] }, crash(/must make itself/)],
  ["a 500", refusal(500, "KeyError: 'name'"), crash(/HTTP 500: KeyError/)],
  ["nothing, for ever", { raw: () => {} }, { verdict: "fail", finish_reason: "agent_timeout" }],
  ["a 503", refusal(503, "The model is down"), outage(/HTTP 503: The model is down/)],
])("puts a reply of %s down to the agent or the provider, whichever is at fault", async (name, reply, line) => {
  const service = await endpoint([reply]);
  expect((await play(service, { agentSeconds: /for ever/.test(name) ? 1 : 60 })).lines).toMatchObject([line]);
  expect(service.requests.length).toBeLessThanOrEqual(1);
});

it("stops the run at a wrong key or path, and scores nothing while the service is down", async () => {
  const service = await endpoint([refusal(404, "Not Found")]);
  expect((await play(service, { repeat: 9, concurrency: 1 })).lines).toMatchObject([
    outage(/Check its key, and its URL/),
  ]);
  await service.close();
  expect((await play(service)).lines).toMatchObject([outage(/can't be reached/)]);
});

it("greets a service on its one route, with an MCP URL that works and lists nothing", async () => {
  const listed = [];
  const service = await endpoint(async (request, index) => {
    listed.push((await mcp(urlIn(request), "tools/list")).tools.length);
    return index === 0 ? refusal(500, "No tools.") : "No. <DONE>";
  });
  expect((await play(service, { preflight: true })).lines).toMatchObject([{ verdict: "pass" }]);
  expect([listed, service.probes, service.requests[0].path]).toEqual([[0, 2], [], "/v1/chat/completions"]);
});

it.each([
  [404, "bad_url"],
  [401, "bad_key"],
])("stops in the preflight at a %i, before it has a folder", async (status, code) => {
  const [service, out] = [await endpoint([refusal(status, "No")]), join(scratchFolder(), "run")];
  const message = expect.stringContaining(`/v1/chat/completions answered HTTP ${status}`);
  await expect(play(service, { preflight: true, out })).rejects.toMatchObject({ code, message });
  expect(existsSync(out)).toBe(false);
});

it("has doctor skip tasks without a user", async () => {
  const service = await endpoint(["Which one?"]);
  const { stdout } = await captured(() => doctor(["travel"], { agentEndpoint: [service.url] }));
  expect(stdout).toMatch(/^ok +agent +service in travel:test-000: it made 0 tool calls and wrote [23] messages/);
});

it("is tried by doctor", async () => {
  const service = await endpoint(["No. <DONE>"]);
  const { stdout } = await captured(() => doctor([DESK], { agentEndpoint: [service.url] }));
  expect(stdout).toMatch(/^ok +agent +service in desk:ask: it made 0 tool calls and wrote 1 message/);
});

it.each([
  [{ agentEndpoint: "localhost:8080" }, "is not a URL"],
  [{ agentEndpoint: "" }, "is not a URL"],
  [{ agentHost: "0.0.0.0" }, "Give --agent-url"],
  [{ agentTurns: true }, "need --agent-command"],
  [{ maxCost: 1 }, "Give --agent-model"],
])("refuses %j", (flags, problem) => expect(play({ url: "http://127.0.0.1:1" }, flags)).rejects.toThrow(problem));

it("names a port that is taken", async () => {
  const service = await endpoint(["No."]);
  const agentPort = Number(new URL(service.url).port);
  await expect(play(service, { agentPort, preflight: true })).rejects.toThrow("Choose another with --agent-port");
});
