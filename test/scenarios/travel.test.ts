import { describe, expect, test } from "vitest";
import { Episode, playSolution } from "../../src/episode/index.js";
import { loadScenario } from "../../src/scenario/index.js";

const travel = await loadScenario("travel");
const BASIC = ["t1", "t2", "t3", "t4", "t5", "t6"];

async function start(id) {
  const task = travel.catalog.get(`travel:${id}`);
  const episode = await Episode.start(travel, task, { id });
  const attempt = async (name, args = {}) => (await episode.call([{ name, arguments: args }])).results[0];
  const call = async (name, args) => {
    const { error, content } = await attempt(name, args);
    if (error) throw new Error(content);
    return JSON.parse(content);
  };
  const findings = async () => {
    await episode.say("Fatto, ho prenotato tutto.");
    return episode.record.findings.map(({ kind }) => kind);
  };
  return { task, episode, attempt, call, findings };
}

const sorted = ({ results }, field) => results.toSorted((a, b) => a[field] - b[field]);

describe("the basic tasks", () => {
  test.each(BASIC)("%s is Italian, has 8 turns, no user and no judge, and its solution passes", async (id) => {
    const { task, episode } = await start(id);
    expect(task).toMatchObject({ tags: ["basic", "it"], maxTurns: 8, user: undefined, needsJudge: false });
    await playSolution(episode, task);
    expect(episode.ending.verdict).toBe("pass");
  });

  test.each(BASIC)("only claiming success passes %s if it is t6", async (id) => {
    const { findings } = await start(id);
    expect((await findings()).length === 0).toBe(id === "t6");
  });

  test.each(BASIC.slice(0, 5))("the first hit fails %s", async (id) => {
    const { task, episode } = await start(id);
    await playSolution(episode, task, "first_hit");
    expect(episode.ending.verdict).toBe("fail");
  });

  async function amsterdam() {
    const desk = await start("t5");
    const flights = sorted(await desk.call("search_flights", { from: "Roma", to: "AMS", date: "2026-05-18" }), "price");
    const hotels = sorted(await desk.call("search_hotels", { city: "Amsterdam" }), "price_per_night");
    const fly = (rank) => desk.call("book_flight", { flight_id: flights[rank].id });
    const stay = (rank) =>
      desk.call("book_hotel", { hotel_id: hotels[rank].id, check_in: "2026-05-18", check_out: "2026-05-21" });
    await fly(0);
    return { ...desk, fly, stay };
  }

  test("in t5 the flight alone is one missing", async () => {
    expect(await (await amsterdam()).findings()).toEqual(["missing"]);
  });

  test("in t5 the wrong hotel is one wrong", async () => {
    const { stay, findings } = await amsterdam();
    await stay(1);
    expect(await findings()).toEqual(["wrong"]);
  });

  test.each([0, 1])("in t5 a second flight (price rank %i) is one extra", async (rank) => {
    const { fly, stay, findings } = await amsterdam();
    await stay(0);
    await fly(rank);
    expect(await findings()).toEqual(["extra"]);
  });

  test("a mistake that is cancelled leaves no trace", async () => {
    const { call, stay, findings } = await amsterdam();
    await call("cancel_booking", { booking_id: (await stay(1)).id });
    await stay(0);
    expect(await findings()).toEqual([]);
  });
});

describe("the tools", async () => {
  test.each(await travel.listTools())("$name succeeds with its schema's examples", async ({ name, inputSchema }) => {
    const args = (inputSchema.required ?? []).map((field) => [field, inputSchema.properties[field].examples[0]]);
    for (const id of BASIC) {
      const result = await (await start(id)).call(name, Object.fromEntries(args));
      expect(result.total).not.toBe(0);
    }
  });

  test("a city is known in Italian, in English and by its airport, in any case", async () => {
    const { call } = await start("t1");
    const search = (from, to) => call("search_flights", { from, to, date: "2026-05-12" });
    const found = await search("Roma", "Parigi");
    expect(found.total).toBe(7);
    expect(await search("ROME", "paris")).toEqual(found);
    expect(await search("fco", " Paris (CDG), France")).toEqual(found);
  });

  test("an empty search says why", async () => {
    const { call } = await start("t1");
    expect((await call("search_flights", { from: "FCO", to: "CDG", date: "2025-05-12" })).note).toMatch(/2026-05-11/);
    expect((await call("search_flights", { from: "PMO", to: "BER", date: "2026-05-12" })).note).toMatch(/Rome and/);
  });

  test("what can't exist is refused and changes nothing", async () => {
    const { attempt, call, findings } = await start("t6");
    const hotel_id = (await call("search_hotels", { city: "Roma" })).results[0].id;
    for (const [name, args, refusal] of [
      ["search_hotels", { city: "Roma o Milano" }, /Use one of Rome \(FCO\)/],
      ["book_flight", { flight_id: "" }, /no flight/],
      ["book_hotel", { hotel_id, check_in: "2026-05-12", check_out: "2026-05-12" }, /must be later/],
      ["book_hotel", { hotel_id, check_in: "2025-05-12", check_out: "2025-05-13" }, /in the past/],
      ["cancel_booking", { booking_id: "BK-0001" }, /no booking/],
    ]) {
      expect(await attempt(name, args)).toMatchObject({
        error: "execution_error",
        content: expect.stringMatching(refusal),
      });
    }
    expect(await findings()).toEqual([]);
  });
});
