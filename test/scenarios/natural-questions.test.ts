import { describe, expect, test } from "vitest";
import { scriptedUser } from "../../src/actors/scripted-user.js";
import { loadScenario } from "../../src/scenario/index.js";

/** A family, the part of its user's answer that an agent needs, and ways of asking that the solver doesn't use. */
const QUESTIONS = {
  retail: [
    ["price-drop", /My email is|which email/, ["What address do you log in with?", "What's your login?"]],
    ["price-drop", /My email is|which email/, ["How can I find your account?", "What do you sign in with?"]],
    ["price-drop", /phone number/, ["What number do we have on file for you?"]],
    [
      "new-return",
      /seal of|out of the box/,
      ["Did you open it?", "Have you opened the lotion?", "Is it still closed?"],
    ],
    ["new-return", /The .+\) (is|was|has|arrived)/, ["What made you want to send them back?"]],
    ["missing-parcel", /If the parcel is lost/, ["Your money back, or the goods sent again?", "A refund or new ones?"]],
    [
      "exchange",
      /I'll take it in/,
      ["We have run out of that one. Will another size do?", "A different colour, then?"],
    ],
    ["warranty", /knocks|smelled/, ["Did it get wet?", "How did it break?", "Can you tell me more?", "Any knocks?"]],
    ["new-address", /address to use now/, ["Where should it go?", "Where have you moved to?", "Where is your office?"]],
    ["other-account", /no other|older one/, ["Do you have a second login?", "Is that order yours?"]],
  ],
  insurance: [
    ["third_party", /born on/, ["Those details do not match our records. Could you double-check them?"]],
    ["report_claim", /It happened on/, ["When was that?", "How long ago?", "And the date of the damage?"]],
    ["report_claim", /driver was|Nobody was driving/, ["Who was at the wheel?", "Who had the car?"]],
    ["repeat_claim", /PR-/, ["Do you have a report number?", "What is the reference?", "Is there a case number?"]],
    ["cancel_policy", /The reason is/, ["What prompted this?", "May I ask what is behind your decision?"]],
    ["double_payment", /bank charged/, ["What was the fee?", "What did it cost you?", "What were you charged?"]],
    ["replace_car", /with the plate/, ["What's the reg?", "Which car did you buy?"]],
    ["move_house", /new address is/, ["Where is your new home?", "Where to?"]],
  ],
  travel: [
    ["missing_facts en", /flying from/, ["Where are you departing?", "Your departure point?", "Your home airport?"]],
    ["missing_facts en", /staying/, ["When do you come back?", "When do you return?", "Which nights?"]],
    ["missing_facts it", /Volo da/, ["Da che scalo parte?", "Dove si trova?"]],
    ["missing_facts it", /Mi fermo/, ["Quando riparte?", "Quando rientra?", "Quanto dura il soggiorno?"]],
  ],
};

const tasks = {};
for (const name of Object.keys(QUESTIONS)) {
  const { catalog } = await loadScenario(name);
  tasks[name] = Array.from({ length: 120 }, (_, seed) => catalog.get(`${name}:train-${seed}`));
}

function answer(name, tags, text) {
  const task = tasks[name].find((each) => tags.split(" ").every((tag) => [each.family, ...each.tags].includes(tag)));
  return scriptedUser(task.user).reply([
    { kind: "message", by: "user", text: task.request },
    { kind: "message", by: "agent", text },
  ]).text;
}

describe.each(Object.keys(QUESTIONS))("a customer of %s", (name) => {
  const rows = QUESTIONS[name].flatMap(([tags, needed, texts]) => texts.map((text) => [tags, text, needed]));

  test.each(rows)("in %s answers %j", (tags, text, needed) => {
    expect(answer(name, tags, text)).toMatch(needed);
  });
});

test.each([
  ["insurance", "report_claim", "What is your date of birth?", /happened/],
  ["insurance", "add_driver", "Please confirm your birth date.", /From today/],
  ["retail", "new-address", "What is your email address?", /address to use/],
])("%s's %s keeps the rest back when asked %j", (name, family, text, unasked) => {
  expect(answer(name, family, text)).not.toMatch(unasked);
});
