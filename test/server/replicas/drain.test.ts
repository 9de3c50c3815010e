import { expect, it } from "vitest";
import { ConversationClient } from "../../../src/client/index.js";
import { weightOf } from "../../../src/server/replicas/load-report.js";
import { post, toolCall } from "../agent/mcp-agent.js";
import { say, serve } from "../harness.js";

const LONG = { deadlineMs: 600_000, lingerMs: 0 };
const DONE = say("<DONE>");
const PLAIN = { test_uid: "vault:plain" };

async function inSecondEpisode(server, between = async (_client) => {}) {
  const client = await server.connect();
  await client.reset();
  await client.step(DONE);
  await between(client);
  await client.reset();
  return client;
}

it("turns unready, lets an episode finish, and ends when its session does", async () => {
  const { http, context } = await serve();
  const session = (await http("/reset", PLAIN)).json.session_id;
  const drained = context.drain.run(LONG);
  expect(await http("/ready")).toMatchObject({ status: 503, json: { draining: true } });
  expect((await http("/step", { action: DONE }, { session })).json.done).toBe(true);
  expect((await http("/state", undefined, { session })).json.status).toBe("done");
  await http("/close", {}, { session });
  expect(await drained).toBe(0);
});

it("gives up at the deadline, and says how many episodes that cuts", async () => {
  const { http, context } = await serve();
  await http("/reset", PLAIN);
  expect(await context.drain.run({ deadlineMs: 200, lingerMs: 0 })).toBe(1);
});

it("closes a socket that goes from episode to episode together with its final reply", async () => {
  const server = await serve();
  const client = await inSecondEpisode(server);
  const drained = server.context.drain.run(LONG);
  expect((await client.step({ type: "list_tools" })).done).toBe(false);
  expect((await client.step(DONE)).done).toBe(true);
  expect(client.socket.readyState).not.toBe(client.socket.OPEN);
  expect([await client.closed, await drained]).toEqual([1012, 0]);
});

it("does not close a socket before a final reply that takes long to encode", async () => {
  const server = await serve();
  const client = await inSecondEpisode(server);
  const long = { name: "repeat", arguments: { text: '"', times: 1_000_000 } };
  await client.step({ type: "call_tool", parallel_tool_calls: Array(4).fill(long) });
  const drained = server.context.drain.run(LONG);
  expect(await Promise.race([client.step(DONE), client.closed])).toMatchObject({ done: true });
  expect([await client.closed, await drained]).toEqual([1012, 0]);
});

it("answers a client that reads the state after the end before closing its socket", async () => {
  const server = await serve();
  const client = await inSecondEpisode(server, (each) => each.state());
  const drained = server.context.drain.run(LONG);
  await client.step(DONE);
  expect(await client.state()).toMatchObject({ status: "done" });
  expect([await client.closed, await drained]).toEqual([1012, 0]);
});

it("keeps the verdict for a harness whose agent ended the episode", async () => {
  const server = await serve();
  const client = await inSecondEpisode(server);
  const drained = server.context.drain.run(LONG);
  await post((await client.send({ type: "agent" })).data.url, toolCall("finish_task", { text: "Done." }));
  expect((await client.step({ type: "_finish" })).observation.kind).toBe("terminal");
  expect([await client.closed, await drained]).toEqual([1012, 0]);
});

it("closes a socket that is idle between episodes", async () => {
  const server = await serve();
  const client = await server.connect();
  const drained = server.context.drain.run({ deadlineMs: 2000, lingerMs: 0 });
  expect([await client.closed, await drained]).toEqual([1012, 0]);
});

it("lets our client reconnect and reset after its socket was closed", async () => {
  const { url, app, context } = await serve();
  let sockets = 0;
  app.server.on("upgrade", () => sockets++);
  const client = new ConversationClient(url);
  const drained = context.drain.run({ ...LONG, lingerMs: 100 });
  for (let episode = 0; episode < 6; episode++) {
    await client.reset(PLAIN);
    expect((await client.say("<DONE>")).done).toBe(true);
  }
  await client.close();
  expect(sockets).toBeGreaterThan(1);
  expect(await drained).toBe(0);
});

it("starts a named session's first episode but no other, since its id ties it to this server", async () => {
  const { http, rpc, context } = await serve();
  const session = (await rpc("", "openenv/session/create")).result.session_id;
  const drained = context.drain.run(LONG);
  expect((await http("/reset", PLAIN, { session })).status).toBe(200);
  expect(await http("/reset", PLAIN, { session })).toMatchObject({ status: 503, json: { code: "SESSION_ERROR" } });
  expect(await drained).toBe(0);
});

it("starts no episode in the second half of the drain", async () => {
  const server = await serve();
  await server.http("/reset", PLAIN);
  await server.context.drain.run({ deadlineMs: 100, lingerMs: 0 });
  const client = await server.connect();
  expect(await client.reset()).toMatchObject({ code: "SESSION_ERROR", message: expect.stringContaining("shutting") });
  expect(await client.closed).toBe(1012);
});

it("reports a lower weight the more sessions it has", () => {
  const weights = [0, 1, 10, 100, 1000, 16_383, 16_384].map((sessions) => weightOf(sessions, 16_384));
  expect(weights).toEqual([256, 172, 65, 18, 5, 2, 1]);
});
