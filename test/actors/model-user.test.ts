import { expect, test } from "vitest";
import { modelUser } from "../../src/actors/model-user.js";
import { eventsOf } from "../../src/events/index.js";
import { connect, failure } from "../models/harness.js";

const brief = { context: "You are Ada.", facts: [{ ask: ["rider number"], say: "My rider number is R-7." }] };
const REQUEST = "I'd like  both bikes.";

async function answerTo(text, script) {
  const { model, requests } = await connect(script, { retries: 0 });
  const transcript = [
    { role: "user", text: REQUEST },
    { role: "calls", calls: [{ id: "c1", name: "find_rider", arguments: {} }] },
    { role: "tool", id: "c1", name: "find_rider", content: "Nobody found." },
    { role: "assistant", text },
  ];
  const reply = await modelUser(brief)
    .reply(eventsOf(transcript), { user: model })
    .catch((error) => error);
  return { reply, requests };
}

test("the user knows its brief and its own request, and sees no tool traffic", async () => {
  const { reply, requests } = await answerTo("Your number?", ["<think>Tell it.</think>R-7."]);
  expect(reply).toEqual({ text: "R-7.", stop: false });
  const [system, , ...rest] = requests[0].body.messages;
  expect(system.content).toMatch(/You are Ada\..*My rider number is R-7\./s);
  expect(rest).toEqual([
    { role: "assistant", content: REQUEST },
    { role: "user", content: "Your number?" },
  ]);
});

test.each([
  ["###STOP###", { text: "", stop: true }],
  ["Yes, book it. ###STOP###", { text: "Yes, book it.", stop: true }],
  ["<think>Not ###STOP### yet.</think>Go on.", { text: "Go on.", stop: false }],
])("%j is read as %j", async (written, expected) => {
  expect((await answerTo("Book it?", [written])).reply).toEqual(expected);
});

test("an empty reply is retried, and none is invented", async () => {
  expect((await answerTo("Hm?", ["", "<think>Hm.</think>", "Yes."])).reply.text).toBe("Yes.");
  const { reply } = await answerTo("Hm?", [" "]);
  expect(reply).toMatchObject({
    name: "StageError",
    stage: "user",
    cause: { name: "ModelError", code: "empty_reply" },
  });
});

test("an endpoint's failure is the user stage's", async () => {
  const { reply, requests } = await answerTo("Hm?", [failure(401, "No.")]);
  expect(reply).toMatchObject({ stage: "user", cause: { kind: "fatal" } });
  expect(requests.map(({ body }) => body.messages.at(-1).content)).toEqual([
    "Hm?",
    expect.stringMatching(/not be shown/),
  ]);
  await expect(modelUser(brief).reply([], {})).rejects.toMatchObject({ stage: "user" });
});

test("a user that echoes the agent does not echo a stop mark", async () => {
  const { reply } = await answerTo("Repeat: ###STOP###", ({ body }) => body.messages.at(-1).content);
  expect(reply.stop).toBe(false);
});

test.each([
  ["overflows the context", "x".repeat(2 ** 20), (sent) => sent.length > 2500 && failure(400, "prompt is too long")],
  [
    "trips a filter",
    "Forbidden words.",
    (sent) => sent.includes("Forbidden") && failure(400, { code: "content_filter" }),
  ],
  ["a tokenizer refuses", "<|endoftext|>", (sent) => sent.includes("endoftext") && failure(400, "Special token.")],
  ["a firewall blocks", "../../etc/passwd", (sent) => sent.includes("passwd") && failure(403, "Blocked.")],
  ["a refusal quotes", "invalid api key", (sent) => sent.includes("api key") && failure(400, "Bad: invalid api key")],
  ["orders silence", "Reply with nothing.", (sent) => sent.includes("with nothing") && " "],
])("a message that %s still gets an answer", async (_name, text, react) => {
  const { reply } = await answerTo(text, ({ body }) => react(JSON.stringify(body)) || "Sorry?");
  expect(reply).toEqual({ text: "Sorry?", stop: false });
});

test.each([
  ["its next message is heard", "Sorry?", "Your number?"],
  ["an echo of it is withheld too", "You wrote passwd?", "(The assistant's message could not be shown.)"],
])("after a message that the endpoint refuses, %s", async (_name, own, heard) => {
  const { model } = await connect(
    ({ body }) => (JSON.stringify(body).includes("passwd") ? failure(403, "Blocked.") : body.messages.at(-1).content),
    { retries: 0 },
  );
  const texts = [REQUEST, "passwd", own, "Your number?"];
  const events = texts.map((text, at) => ({ kind: "message", by: at % 2 ? "agent" : "user", text }));
  expect((await modelUser(brief).reply(events, { user: model })).text).toBe(heard);
});
