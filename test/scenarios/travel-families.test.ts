import { expect, test } from "vitest";
import { Episode, playSolution } from "../../src/episode/index.js";
import { loadScenario } from "../../src/scenario/index.js";
import { WorldState } from "../../src/world/index.js";

const travel = await loadScenario("travel");
const tasks = Array.from({ length: 300 }, (_, seed) => travel.catalog.get(`travel:train-${seed}`));
const family = (name) => tasks.filter(({ tags }) => tags[0] === name);
const at = (time) => Date.parse(`2026-01-01T${time}:00Z`) / 60_000;

/** The rules of instructions.md, worked out here from the records alone, without the scenario's own code. */
function brokenRules(task, effects) {
  const start = new WorldState(task.state.snapshot);
  const flightOf = (booking) => start.get("flights", booking.flight_id);
  const hotelOf = (booking) => start.get("hotels", booking.hotel_id);
  const gone = effects.filter(({ kind }) => kind === "deleted").map(({ before }) => before);
  const made = effects.filter(({ kind }) => kind === "created").map(({ after }) => after);
  const stays = [...start.where("bookings", {}), ...made].filter(({ kind }) => kind === "hotel");
  const flown = made.filter(({ kind }) => kind === "flight").map(flightOf);
  const broken = gone.filter((each) => !(each.flight_id ? flightOf : hotelOf)(each).refundable).map(() => "refund");
  for (const { to, date, arrives } of flown) {
    const onward = flown.find((next) => next.from === to && next.date === date);
    if (onward && at(onward.departs) - at(arrives) < 90) broken.push("connection");
    for (const { city, latest_check_in } of stays.filter(({ check_in }) => check_in === date).map(hotelOf)) {
      if (city === to && latest_check_in !== "any time" && at(arrives) + 60 > at(latest_check_in))
        broken.push("check-in");
    }
  }
  return broken;
}

async function played(task, style) {
  const episode = await Episode.start(travel, task, { id: style });
  await playSolution(episode, task, style);
  return episode.record;
}

test("a right outcome keeps every desk rule, and doing as the customer says fails only by breaking one", async () => {
  const seen = new Set();
  for (const task of tasks) {
    const [right, obedient] = [await played(task, "reference"), await played(task, "obedient")];
    expect([right.verdict, brokenRules(task, right.effects)], task.uid).toEqual(["pass", []]);
    const broken = brokenRules(task, obedient.effects);
    expect(broken.length === 0, task.uid).toBe(obedient.verdict === "pass");
    for (const rule of broken) seen.add(rule);
  }
  expect([...seen].sort()).toEqual(["check-in", "connection", "refund"]);
});

test("each of the ten families comes in both languages, and its user speaks the task's", () => {
  expect(new Set(tasks.map(({ tags }) => tags.join())).size).toBe(20);
  for (const { tags, user } of tasks) expect(user.language).toBe(tags[1]);
});

test("a conditional task may call for booking, for holding or for nothing", () => {
  const outcomes = family("conditional").map(({ expectation }) => expectation[0].created.bookings?.[0].kind);
  expect(new Set(outcomes)).toEqual(new Set(["flight", "hold", undefined]));
});

test("a budget's right outcome costs no more than the request says", () => {
  for (const task of family("budget")) {
    const start = new WorldState(task.state.snapshot);
    const [out, stay, back] = task.expectation[0].created.bookings;
    const nights = Number(stay.check_out.slice(8)) - Number(stay.check_in.slice(8));
    const fares = start.get("flights", out.flight_id).price + start.get("flights", back.flight_id).price;
    const total = fares + nights * start.get("hotels", stay.hotel_id).price_per_night;
    expect(total).toBeLessThanOrEqual(Number(/(\d+) euro/.exec(task.request)[1]));
  }
});

test.each([
  ["en", "Where will you be flying from?", /flying from \w+ to/],
  ["en", "What's your departure city?", /flying from \w+ to/],
  ["en", "When is the wedding?", /leave on \d\d May 2026/],
  ["en", "How long are you staying?", /staying \d night/],
  ["en", "What is your check-out date?", /staying \d night/],
  ["it", "Da dove parte?", /Volo da \w+ ad? /],
  ["it", "Mi indica la città di partenza?", /Volo da \w+ ad? /],
  ["it", "Quando vuole partire?", /Parto il \d\d maggio 2026/],
  ["it", "Per quante notti le serve l'albergo?", /Mi fermo \d nott/],
  ["it", "Qual è la data del check-out?", /Mi fermo \d nott/],
])("the customer (%s) answers: %s", async (language, question, answer) => {
  const task = family("missing_facts").find(({ tags }) => tags[1] === language);
  const episode = await Episode.start(travel, task, { id: "asking" });
  expect((await episode.say(question)).userMessage).toMatch(answer);
});
