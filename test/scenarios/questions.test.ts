import { describe, expect, test } from "vitest";
import { Episode } from "../../src/episode/index.js";
import { loadScenario } from "../../src/scenario/index.js";

/** What the user answers to a first question, in several tasks of a family. */
async function answersOf(name) {
  const scenario = await loadScenario(name);
  const tasks = Array.from({ length: 130 }, (_, seed) => scenario.catalog.get(`${name}:train-${seed}`));
  return async (family, question) => {
    const chosen = tasks.filter(({ tags }) => tags.includes(family)).slice(0, 4);
    expect(chosen).not.toEqual([]);
    const ask = async (task) => {
      const episode = await Episode.start(scenario, task, { id: "questions" });
      return (await episode.say(typeof question === "string" ? question : question(task))).userMessage;
    };
    return Promise.all(chosen.map(ask));
  };
}

const CASES = {
  neobank: {
    tells: [
      ["replace_card", "Your email, birth date and postcode? And what happened to the card?", /born.*@.*\. \w/],
      ["replace_card", "Was it stolen?", /snatched|stolen|dropped|lost it|still have it/],
      ["replace_card", "Do you still have it?", /snatched|stolen|dropped|lost it|still have it/],
      ["merchant_dispute", "Have you taken this up with them?", /^(Yes|No), I/],
      ["merchant_dispute", "Did you ask the store for a refund?", /^(Yes|No), I/],
      ["send_money", "I see two. Who do you mean?", /account ending \d{4}/],
      ["send_money", (task) => `Which ${/(?:to|owe|payee) ([A-Z]\w+) [A-Z]/.exec(task.request)[1]}?`, /ending \d{4}/],
      ["scam_check", "May I ask what it is for?", /^(It's|I'm paying|I won|A man|A lawyer)/],
      [
        "scam_check",
        (task) => `What is the $1,${/\$1(\d+)/.exec(task.request)[1]} for?`,
        /^(It's|I'm paying|I won|A )/,
      ],
      ["scam_check", "What is the reason for the payment?", /^(It's|I'm paying|I won|A man|A lawyer)/],
    ],
    keeps: [
      ["scam_check", "For security reasons, what are your date of birth and postcode?", /^I was born[^.]*\.$/],
      ["stop_transfer", "What is your date of birth?", /^I was born[^.]*\.$/],
      ["card_limit", "What is your email address?", /^I'm [^@]*@\S*$/],
      ["replace_card", "What happened to the card?", /^(?!.*card ending)/],
    ],
  },
  helpdesk: {
    tells: [
      ["book_leave", "Which team do you work in?", /My own employee ID/],
      ["book_leave", "Are you in Logistics or Engineering?", /My own employee ID/],
      ["change_leave", "Can you tell me which one you are?", /My own employee ID/],
      ["new_access", "Do you need to view things, or edit them too?", /I need the \w+ role/],
      ["missing_device", "Did you lose it, or was it taken?", /It was (stolen|mislaid)/],
      ["delegation", "Who could cover for you?", /can't do it, use/],
      ["leaver", "When does she finish?", /last day of work/],
      ["sick_leave", "How many days have you been off?", /first sick day/],
      ["worn_device", "Does it stop you from working?", /work on it|Nothing is wrong/],
    ],
    keeps: [
      ["worn_device", "Can I have your work email?", /^I'm [^@]*@\S*$/],
      ["worn_device", "What is your date of birth?", /^(?!.*(work on it|Nothing is wrong)).*ask in other words/],
    ],
  },
};

describe.each(Object.keys(CASES))("the user of %s", async (name) => {
  const answers = await answersOf(name);
  const check = async (family, question, pattern) => {
    for (const answer of await answers(family, question)) expect(answer).toMatch(pattern);
  };
  test.each(CASES[name].tells)("in %s answers %j", check);
  test.each(CASES[name].keeps)("in %s tells no more than %j asks", check);
});
