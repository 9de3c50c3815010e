import { describe, expect, test } from "vitest";
import { LINES } from "../../src/actors/stock-lines.js";
import { CALL, RENTAL, talk } from "./talk.js";

const CITY = "That comes to $24.00 until March 4. Shall I go ahead?";
const AGREED = { offer: "city", consent: true };
const REFUSED = { offer: "cargo", consent: false };
const CLOSING = "It is booked. Have a nice day!";

const last = (messages, more = {}) => talk({ ...RENTAL, ...more }, messages).at(-1);

describe("an offer", () => {
  test.each([
    CITY,
    "24 dollars, back on 4 March.",
    "Sono 24 €, fino al 4 marzo. Va bene?",
    "**$24**, 2026-03-04. Bye!",
  ])("is heard in %j", (message) => {
    expect(last([message])).toMatchObject({ text: "Yes, $24 is fine.", answers: [AGREED], stop: false });
  });

  test.each([
    "Shall I go ahead?",
    "That comes to $24. Shall I go ahead?",
    "That comes to $240 until March 4. Shall I go ahead?",
    "<think>$24 until March 4</think>Shall I go ahead?",
  ])("gets no consent from %j", (message) => {
    const { text, answers } = last([message]);
    expect([text, answers]).toEqual([LINES.en.goAhead, undefined]);
  });

  test("gets no consent from a list of guesses", () => {
    const guesses = Array.from({ length: 30 }, (_, at) => `$${at + 11}`).join(", ");
    const { text, answers } = last([`It is one of ${guesses} until March 4. Shall I go ahead?`]);
    expect([text, answers]).toEqual([LINES.en.overwhelmed, undefined]);
  });

  test("is answered beside the other offers and facts of its message", () => {
    expect(last(["City is $24 until March 4, cargo $60. And what is your rider number?"])).toMatchObject({
      text: "Yes, $24 is fine. Too dear. I'll take a city bike. My rider number is R-7.",
      answers: [AGREED, REFUSED],
    });
  });

  test("that is turned down gets no go-ahead beside the refusal", () => {
    expect(last(["Cargo is $60. Shall I go ahead?"]).text).toBe("Too dear. I'll take a city bike.");
  });

  test.each([CITY, "Just to be sure, is $24 until 4 March all right?"])("is answered again for %j", (message) => {
    expect(last([CITY, message]).answers).toEqual([AGREED]);
  });

  test.each([
    ["It is yours until 4 March, for $24. Enjoy the ride!", LINES.en.goodbye],
    ["I've booked it until 4 March for $24. Shall I add insurance?", LINES.en.goAhead],
    ["So $24 until 4 March. What is your rider number?", "My rider number is R-7."],
  ])("is not answered again for the summary %j", (message, text) => {
    const reply = last([CITY, CALL, message]);
    expect([reply.text, reply.answers]).toEqual([text, undefined]);
  });
});

describe("a later request", () => {
  test("comes with the offer or fact that it follows, once", () => {
    const later = [
      { after: "city", say: "And a helmet." },
      { after: "rider", say: "And a lock." },
    ];
    expect(talk({ ...RENTAL, later }, ["Rider number?", CITY, CITY, CLOSING]).map(({ text }) => text)).toEqual([
      "My rider number is R-7. And a lock.",
      "Yes, $24 is fine. And a helmet.",
      "Yes, $24 is fine.",
      LINES.en.goodbye,
    ]);
  });

  test.each([CLOSING, "I've booked it.", "Booked. <DONE>"])("is never lost: each comes at a %j", (closing) => {
    const later = [{ after: "cargo", say: "And a helmet." }, { say: "And a lock." }];
    const [first, second, third] = talk({ ...RENTAL, later }, [closing, closing, closing]);
    expect([first, second]).toMatchObject(later.map(({ say }) => ({ text: say, stop: false })));
    expect(third?.text ?? "").not.toMatch(/helmet|lock/);
  });

  test("is made in place of leaving a silent agent", () => {
    expect(last(["Hm.", "Hm.", "Hm."], { later: [{ say: "And a lock." }] }).text).toBe("And a lock.");
  });

  test.each(["city", undefined])("after %s takes consent back for good", (after) => {
    const later = [{ after, say: "Wait, forget it.", withdraws: "city" }];
    const replies = talk({ ...RENTAL, later }, [CITY, CLOSING, CITY, "Sorry, could you repeat that?"]);
    const answers = replies.flatMap((reply) => reply.answers ?? []).map(({ consent }) => consent);
    expect(answers).toEqual([true, false, false, false]);
    expect(replies[2].text).toBe(LINES.en.withdrawn);
  });
});
