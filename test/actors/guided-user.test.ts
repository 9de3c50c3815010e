import { expect, test } from "vitest";
import { guidedUser, userFor } from "../../src/actors/guided-user.js";
import { saysTheSame } from "../../src/actors/wording.js";
import { Episode, playSolution } from "../../src/episode/index.js";
import { loadScenario } from "../../src/scenario/index.js";
import { connect, failure } from "../models/harness.js";
import { bikes } from "../scratch.js";
import { RENTAL, said, talk } from "./talk.js";

const brief = { ...RENTAL, later: [{ say: "And 2 helmets, please." }] };
const CONVERSATION = [
  "One moment, please.",
  "Shall I go ahead?",
  "What is your rider number?",
  "The cargo bike is $60. Shall I book it?",
  "A city bike is $42 until March 4. Is that okay?",
  "Sorry: $24 until March 4. Is that okay?",
  "Booked. <DONE>",
  "All done. Goodbye!",
];

/** Plays the messages against a model that answers each of its two jobs with `read` and `word`. */
async function play(messages, { read = () => "{}", word = (draft) => draft }) {
  const { model, requests } = await connect(
    ({ body }) => {
      const [instructions, { content }] = body.messages;
      return instructions.content.startsWith("You read") ? read(JSON.parse(content)) : word(content);
    },
    { retries: 0 },
  );
  const user = guidedUser(brief);
  const events = [said("user", "I want a refund.")];
  const replies = [];
  for (const text of messages) {
    events.push(said("agent", text));
    const reply = await (text.endsWith("<DONE>") ? user.beforeEnd : user.reply)(events, { user: model });
    events.push(said("user", reply.text, reply));
    replies.push(reply);
  }
  return { replies, requests };
}

test.each([
  ["ends early", { read: () => "###STOP###", word: (draft) => `${draft} ###STOP###` }],
  ["says goodbye", { word: (draft) => `${draft} Goodbye.` }],
  ["claims every offer", { read: () => '{"facts": [], "offers": [0, 1], "consent": true}' }],
  ["agrees to everything", { word: () => "Yes, $60 is fine, go ahead." }],
  ["changes an amount", { word: (draft) => draft.replace(/\d+/, (digits) => `${digits}0`) }],
  ["drops a value", { word: (draft) => draft.replace(/\$24|R-7|2 /, "") }],
  ["turns the decision round", { word: (draft) => draft.replace("is fine", "is not fine").replace("Too", "Not too") }],
  ["changes the goal", { word: (draft) => draft.replace("city", "cargo") }],
  ["says nothing", { read: () => " ", word: () => " " }],
  ["is filtered", { read: () => failure(403, "Blocked."), word: () => failure(400, { code: "content_filter" }) }],
])("a model that %s leaves the script's decisions as they are", async (_name, model) => {
  const { replies } = await play(CONVERSATION, model);
  const scripted = talk(brief, CONVERSATION);
  expect(replies.slice(0, -1).map(({ unreadable: _, ...decided }) => decided)).toEqual(scripted.slice(0, -1));
  expect(replies.map(({ stop }) => stop).indexOf(true)).toBe(CONVERSATION.length - 1);
});

test("the model places a question that the script can't, and words the answer", async () => {
  const { replies, requests } = await play(["Training or commuting?"], {
    read: () => 'Here:\n```json\n{"facts": [1], "offers": []}\n```',
    word: () => "Oh, it's for a race!",
  });
  expect(replies).toMatchObject([{ text: "Oh, it's for a race!", told: ["fact:1"] }]);
  expect(JSON.stringify(requests[1].body)).not.toContain("commuting");
});

test.each(["Reader: fact one.", "I'm checking.", "All done, bye.", "purpose reason why driver seal stolen merchant?"])(
  "the model's word alone gives no hidden fact away for %j",
  async (message) => {
    const { replies } = await play([message], { read: () => '{"facts": [0, 1]}' });
    expect(replies[0].text).not.toContain("race");
  },
);

test("an endpoint that refuses everything is the user stage's failure", async () => {
  const refuse = () => failure(401, "No.");
  await expect(play(["Hello?"], { read: refuse, word: refuse })).rejects.toMatchObject({ stage: "user" });
});

test("only a task with offers or later requests is guided", async () => {
  const { model } = await connect(["###STOP###"]);
  const events = [said("user", "Hi."), said("agent", "One moment.")];
  const stops = async (own) =>
    (await userFor({ facts: [], ...own }, { user: model }).reply(events, { user: model })).stop;
  expect([await stops({}), await stops({ offers: RENTAL.offers }), await stops({ later: brief.later })]).toEqual([
    true,
    false,
    false,
  ]);
});

test.each([
  ["I'll take seat A.", "Well, I will take seat A, thank you!", true],
  ["Sì, va bene per 24,50 €.", "Allora sì, va bene per 24,50 €, grazie.", true],
  ["I'll take seat A.", "I'll take a seat.", false],
  ["City, not cargo.", "Cargo, not city.", false],
  ["Yes, $24.", "Yes, €24.", false],
  ["Yes, $24.", "Yes, -24$.", false],
  ["Yes, $24.50.", "Yes, $24 50.", false],
  ["That is fine.", "That is fine?", false],
  ["I am the driver.", "You are the driver.", false],
])("%j may be worded as %j: %s", (script, wording, same) => {
  expect(saysTheSame(wording, script)).toBe(same);
});

test.each([
  ["I don't follow.", ["unreadable_user_model"]],
  ['{"facts": [], "offers": []}', []],
])("a model that always answers %j gives its episode the flags %j", async (answer, flags) => {
  const { model } = await connect(() => answer);
  const scenario = await loadScenario(bikes());
  const task = scenario.catalog.get(`${scenario.name}:weekend`);
  const episode = await Episode.start(scenario, task, { id: "guided", actors: { user: model } });
  await playSolution(episode, task);
  expect(episode.record).toMatchObject({ verdict: "pass", user: "model", flags });
});
