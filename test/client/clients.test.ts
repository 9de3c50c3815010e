import fc from "fast-check";
import { expect, it, onTestFinished, vi } from "vitest";
import { ConversationClient, ServerClient, ToolClient } from "../../src/index.js";
import { access, deskServer } from "./desk-server.js";

function closing(client) {
  onTestFinished(() => client.close());
  return client;
}

it("plays an episode, and reads its findings with the admin token alone", async () => {
  const { url } = await deskServer();
  const client = closing(new ConversationClient(url, access));
  expect((await client.listTools()).map(({ name }) => name)).toEqual(["add_note", "list_notes"]);
  expect((await client.reset({ test_uid: "desk:ask", episode_id: "a/1" })).observation.task).toBe("Note my colour");
  const [said, called, state] = await Promise.all([
    client.say("Which colour?"),
    client.callTool("add_note", { text: "red" }),
    client.state(),
  ]);
  expect([said.observation.user_message, called.done, state.step_count]).toEqual(["Note teal", false, 2]);
  expect(await client.finish()).toMatchObject({ done: true, reward: 0 });
  await expect(new ServerClient(url, access).episode("a/1")).rejects.toMatchObject({ status: 401 });
  const operator = new ServerClient(`${url}/scenarios/desk/`, { token: access.adminToken });
  expect((await operator.episode("a/1")).findings).toMatchObject([{ kind: "wrong", actual: "red" }]);
});

it("forks, and releases every session that it closes", async () => {
  const { url, sessions } = await deskServer();
  const client = new ToolClient(`${url}/scenarios/desk/tools`, access);
  await client.reset({ test_uid: "desk:milk" });
  const [copy, unused] = [await client.fork(), await client.fork()];
  expect((await copy.callTool("add_note", { text: "x".repeat(2 ** 20) })).observation.error.error_type).toBe(
    "invalid_args",
  );
  await copy.callTool("add_note", { text: "milk" });
  const ends = await Promise.all([client, copy].map((each) => each.callTool("finish_task", { text: "Done." })));
  expect(ends.map(({ reward }) => reward)).toEqual([0, 1]);
  await Promise.all([client, copy, copy, unused].map((each) => each.close()));
  await vi.waitFor(() => expect(sessions.size).toBe(0), 30_000);
  await expect(client.state()).rejects.toMatchObject({ code: "SESSION_ERROR" });
});

it("lists tasks", async () => {
  const server = new ServerClient((await deskServer()).url, access);
  expect([await server.splits(), await server.numTasks("test")]).toEqual([["train", "validation", "test"], 4]);
  expect(await server.tasks("train", { start: 5, stop: 6 })).toEqual([await server.task("train", 5)]);
  expect([(await server.tasks("validation")).length, (await server.ready()).ready]).toEqual([3, true]);
  await expect(server.task("test", 9)).rejects.toMatchObject({ name: "ClientError", status: 400 });
});

it("throws errors with the server's code, and stays usable after a refused reset", async () => {
  const { url, app } = await deskServer({ limits: { sessions: 1 } });
  await expect(closing(new ConversationClient(url)).reset()).rejects.toMatchObject({ status: 401 });
  const client = closing(new ConversationClient(url, access));
  await expect(client.reset({ test_uid: "desk:silk" })).rejects.toMatchObject({ code: "VALIDATION_ERROR" });
  await expect(closing(new ConversationClient(url, access)).reset()).rejects.toMatchObject({
    code: "CAPACITY_REACHED",
  });
  expect((await client.state()).status).toBe("idle");
  await app.close();
  await expect(client.state()).rejects.toMatchObject({ code: "CONNECTION_ERROR" });
  await expect(closing(new ConversationClient(url)).reset()).rejects.toThrow(/ECONNREFUSED/);
  expect(() => new ConversationClient("localhost:8000")).toThrow(/like http/);
});

it("never has a frame refused, whatever an agent writes", async () => {
  const { url } = await deskServer({ limits: { frame_bytes: 4096, json_depth: 8, batch_calls: 6 } });
  const client = closing(
    new ConversationClient(url, { ...access, limits: { frameBytes: 4096, jsonDepth: 8, batchCalls: 6 } }),
  );
  const text = fc
    .tuple(fc.constantFrom("a", "\0", "é", "\ud800"), fc.nat(5000))
    .map(([unit, count]) => unit.repeat(count));
  const nested = fc.nat(9).map((depth) => JSON.parse(`${"[".repeat(depth)}0${"]".repeat(depth)}`));
  const call = fc.record({
    id: text,
    name: fc.oneof(fc.constant("add_note"), text),
    arguments: fc.record({ text: fc.oneof(text, nested) }),
  });
  const property = fc.asyncProperty(fc.array(call, { minLength: 1, maxLength: 8 }), text, async (calls, words) => {
    await client.reset({ test_uid: "desk:ask", messages: false });
    expect((await client.callTools(calls, words)).observation.kind).toBe("tool_batch");
    expect((await client.say(`${words}<DONE>`)).observation.finish_reason).toBe("done");
  });
  await fc.assert(property, { numRuns: 200 });
});
