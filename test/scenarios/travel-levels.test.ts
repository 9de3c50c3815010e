import { describe, expect, test } from "vitest";
import families from "../../scenarios/travel/generators.ts";
import { Episode, playSolution } from "../../src/episode/index.js";
import { loadScenario, tasksInScope, uidsOf } from "../../src/scenario/index.js";
import { World, WorldState } from "../../src/world/index.js";

const travel = await loadScenario("travel");

const RULE_VALUES = {
  yearlyBudget: 1000,
  approver: "controlling",
  deskFee: 8.6,
  feeCap: 20,
  comfortAllowance: 100,
  transferLimit: 200,
  personalShare: 40,
  arrivalMargin: 90,
  bagNights: 3,
  fareCap: 130,
  connectionMinutes: 70,
  nightlyCap: 110,
  transferMinutes: 45,
  changeFee: 32.5,
  changeNotice: 10,
  creditPercent: 45,
  freeCancelDays: 10,
  hotelPenalty: 25,
  upgradeMinutes: 120,
  upgradePercent: 57,
  bagPrice: 33.8,
  claimDays: 14,
  lateReviewer: "personnel",
  dailyRate: 68,
  travelDayPercent: 75,
  mealDeduction: 7.8,
  kmRate: 0.37,
  passengerRate: 0.04,
  taxiCap: 34,
  dinnerCap: 32,
  advancePercent: 55,
};

const COMING = { city: "Paris", start: "2026-05-12" };
const PAST = { city: "Berlin", start: "2026-04-17" };

const flight = (id, from, to, date, departs, arrives, price, more) => ({
  id,
  airline: "Zefiria",
  from,
  to,
  date,
  departs,
  arrives,
  price,
  stops: 0,
  checked_bag: true,
  refundable: false,
  ...more,
});
const hotel = (id, price_per_night, latest_check_in) => ({
  id,
  name: id,
  city: "CDG",
  stars: 4,
  price_per_night,
  latest_check_in,
  breakfast: true,
  refundable: true,
});
const entry = (id, amount, more) => ({ id, trip_id: "TR-2", amount, date: "2026-05-02", ...more });
const booked = (id, price, more) => ({
  id,
  trip_id: "TR-1",
  status: "confirmed",
  booked_on: "2026-04-10",
  price,
  ...more,
});
const expense = (id, category, amount, more) => ({
  id,
  trip_id: "TR-2",
  category,
  amount,
  has_receipt: true,
  paid_with: "own_money",
  status: "submitted",
  ...more,
});
const trip = { traveller_id: "EM-1", purpose: "audit", approved_on: "2026-04-01" };

/** 400 of the budget, 5 of the fee ceiling, 40 of the comfort allowance and 30 of flight credit are left. */
const RECORDS = {
  travellers: [
    {
      id: "EM-1",
      name: "Tess Example",
      email: "tess@example.com",
      phone: "200-555-0100",
      grade: "G2",
      department: "legal",
      commute_km: 12,
    },
  ],
  pins: [{ id: "EM-1", pin: "4321" }],
  trips: [
    {
      id: "TR-1",
      ...trip,
      city: "Paris",
      country: "France",
      starts_on: "2026-05-12",
      ends_on: "2026-05-15",
      status: "approved",
    },
    {
      id: "TR-2",
      ...trip,
      city: "Berlin",
      country: "Germany",
      starts_on: "2026-04-17",
      ends_on: "2026-04-20",
      status: "completed",
    },
  ],
  flights: [
    flight("FL-OUT", "FCO", "CDG", "2026-05-12", "17:15", "19:15", 99),
    flight("FL-EDGE", "FCO", "CDG", "2026-05-12", "12:30", "14:30", 150),
    flight("FL-NO-BAG", "FCO", "CDG", "2026-05-12", "08:00", "10:00", 80, { checked_bag: false }),
    flight("FL-BACK", "CDG", "FCO", "2026-05-15", "10:00", "11:55", 140),
    flight("FL-LATER", "CDG", "FCO", "2026-05-16", "10:00", "12:00", 145),
    flight("FL-RIVAL", "CDG", "FCO", "2026-05-16", "10:00", "12:00", 70, { airline: "Cirrovia" }),
    flight("FL-HUB", "PMO", "MXP", "2026-05-12", "07:00", "09:00", 60),
    flight("FL-TIGHT", "MXP", "CDG", "2026-05-12", "10:05", "12:00", 40),
    flight("FL-ONWARD", "MXP", "CDG", "2026-05-12", "10:10", "12:00", 65),
  ],
  hotels: [hotel("HT-SHUT", 90, "19:00"), hotel("HT-EDGE", 125, "20:00")],
  reservations: [
    booked("RS-1", 101, { flight_id: "FL-OUT", cabin: "economy", extra_bags: 0 }),
    booked("RS-2", 120, { flight_id: "FL-BACK", cabin: "economy", extra_bags: 0 }),
    booked("RS-3", 300, { hotel_id: "HT-EDGE", check_in: "2026-05-12", check_out: "2026-05-15" }),
    booked("RS-4", 200, { trip_id: "TR-2", hotel_id: "HT-EDGE", check_in: "2026-04-17", check_out: "2026-04-19" }),
  ],
  expenses: [
    expense("EX-1", "taxi", 41.2),
    expense("EX-2", "business_dinner", 110),
    expense("EX-3", "parking", 18.5),
    expense("EX-4", "taxi", 20, { has_receipt: false }),
  ],
  charges: [
    entry("CH-1", 650, { kind: "hotel", payer: "company" }),
    entry("CH-2", 50, { kind: "refund", payer: "company" }),
    entry("CH-3", 900, { kind: "hotel", payer: "company", date: "2025-12-30" }),
    entry("CH-4", 15, { kind: "desk_fee", payer: "company" }),
    entry("CH-5", 60, { kind: "comfort", payer: "company" }),
  ],
  credits: [entry("CR-1", 30)],
  payments: [entry("PY-1", 25, { kind: "advance", method: "bank_transfer", date: "2026-04-02" })],
};

const FACTS = [
  ["email", "It is tess@example.com."],
  ["pin", "My PIN is 4321."],
  ["appointment", "In Paris it is at 16:00."],
  ["reason", "Paris is off for a family matter."],
  ["meals", "In Berlin I was given 2 lunches."],
  ["passengers", "For Berlin I carried 2 colleagues."],
  ["dinner", "In Berlin there were 3 of us."],
].map(([ask, say]) => ({ ask: [ask], say }));

/** Returns the rows that the solver creates under these rule values. `check` proves that the generators agree. */
async function solverWrites(requests, ruleValues) {
  const base = travel.catalog.get("travel:l1-train-0");
  const store = new WorldState(travel.parts.state.snapshot);
  const world = new World(store);
  const onSale = RECORDS.flights.flatMap(({ from, to, date }) => world.table("flights").where({ from, to, date }));
  for (const id of new Set(onSale.map(({ id }) => id))) world.table("flights").delete(id);
  for (const { id } of world.table("hotels").where({ city: "CDG" })) world.table("hotels").delete(id);
  for (const [table, rows] of Object.entries(RECORDS)) for (const row of rows) world.table(table).insert(row);
  const policy = {
    language: "en",
    drawn: { level: 1, rule: (key) => ({ default: { ...RULE_VALUES, ...ruleValues }[key] }) },
  };
  const parts = Object.entries(requests).map(([request, params]) => ({ request, params }));
  const { solve } = families.find(({ name }) => name === "mileage");
  const task = {
    ...base,
    state: { ...base.state, snapshot: store.snapshot() },
    user: { ...base.user, language: "en", facts: FACTS, offers: [] },
    solve: (agent) => solve({ who: "Tess Example", parts }, { ...agent, variation: { fromMemory: true } }, policy),
  };
  const episode = await Episode.start(travel, task, { id: "travel" });
  await playSolution(episode, task);
  expect(episode.record.verdict).not.toBe("system_error");
  const made = episode.record.effects.filter(({ kind, table }) => kind === "created" && table !== "notifications");
  return made
    .map(({ after: row }) =>
      [row.flight_id, row.hotel_id, row.amount, row.kind, row.payer, row.method, row.queue, row.priority]
        .filter(Boolean)
        .join(" "),
    )
    .sort();
}

const FEE = "5 desk_fee company";
const flying = { "new-flight": { ref: COMING, from: "Rome" } };
const staying = { "new-hotel": { ref: COMING, stars: 4 } };
const driving = { mileage: { ref: PAST, km: 124 } };

test.each([
  [
    "a fare is split between credit, company and traveller",
    flying,
    {},
    ["FL-EDGE", "30 fare flight_credit", "100 fare company", "20 fare traveller", FEE],
  ],
  [
    "a short trip needs no bag",
    flying,
    { bagNights: 4 },
    ["FL-NO-BAG", "30 fare flight_credit", "50 fare company", FEE],
  ],
  [
    "a connection of exactly the minimum holds",
    { "two-flights": { ref: COMING, from: "Palermo", via: "Milan" } },
    {},
    ["FL-HUB", "FL-ONWARD", "30 fare flight_credit", "95 fare company", FEE],
  ],
  [
    "a room above the cap may use the budget to the cent",
    staying,
    { yearlyBudget: 930 },
    ["HT-EDGE", "330 hotel company", "45 hotel traveller", FEE],
  ],
  ["a room over budget is referred", staying, { yearlyBudget: 929 }, ["controlling high"]],
  [
    "a personal change costs the traveller 40% of 25 + 32.50",
    { "change-flight": COMING },
    {},
    ["34.5 change company", "23 change traveller", FEE],
  ],
  ["a change after its last day is refused", { "change-flight": COMING }, { changeNotice: 12 }, []],
  [
    "a late cancellation of 521 recovers 225 + 99.45",
    { "cancel-trip": COMING },
    {},
    ["225 refund company", "99.45", "78.62 cancellation traveller"],
  ],
  [
    "an upgrade costs 57% of the price paid",
    { upgrade: { ref: COMING, direction: "out" } },
    {},
    ["40 comfort company", "17.57 comfort traveller"],
  ],
  ["a flight five minutes too short gets no upgrade", { upgrade: { ref: COMING, direction: "back" } }, {}, []],
  [
    "a bag leaves little allowance for an upgrade",
    { "extra-bags": { ref: COMING, direction: "back", bags: 2 }, upgrade: { ref: COMING, direction: "out" } },
    {},
    ["33.8 comfort company", "6.2 comfort company", "51.37 comfort traveller"],
  ],
  [
    "238 of allowance loses four meals and the advance, and crowds out a transfer",
    { "daily-allowance": PAST, ...driving },
    {},
    ["181.8 daily_allowance bank_transfer", "45 mileage payroll"],
  ],
  ["a claim one day late is referred", driving, { claimDays: 13 }, ["personnel low"]],
  ["receipts come to 34 + 96 + 18.50", { receipts: PAST }, {}, ["148.5 receipts bank_transfer"]],
  ["an unsettled advance bars another", { advance: COMING }, {}, []],
  [
    "paying the allowance lifts that bar",
    { "daily-allowance": PAST, advance: COMING },
    {},
    ["181.8 daily_allowance bank_transfer", "149.6 advance payroll"],
  ],
])("%s", async (_, requests, ruleValues, rows) => {
  expect(await solverWrites(requests, ruleValues)).toEqual(rows.toSorted());
});

describe("a traveller with many requests", () => {
  const tasks = Array.from({ length: 60 }, (_, seed) => travel.catalog.get(`travel:l5-train-${seed}`));

  test.each([
    ["new-flight", "en", "By when do you need to be there?", /first appointment/],
    ["new-flight", "it", "A che ora ha il primo impegno?", /primo appuntamento/],
    ["cancel-trip", "en", "Is the cancellation for business or personal reasons?", /have changed because/],
    ["change-flight", "it", "Come mai deve spostare il rientro?", /sono cambiati/],
    ["daily-allowance", "en", "How many lunches and dinners did your hosts provide?", /lunch/],
    ["daily-allowance", "it", "Quanti pranzi e cene le sono stati offerti?", /pranzi/],
    ["mileage", "en", "Who was in the car with you?", /On the drive/],
    ["mileage", "en", "Did anyone ride with you?", /On the drive/],
    ["mileage", "it", "Chi c'era a bordo con lei?", /In auto/],
    ["mileage", "it", "Ha viaggiato da solo o con colleghi?", /In auto/],
    ["receipts", "en", "How many were at the table, including you?", /of us/],
    ["receipts", "it", "In quanti eravate a cena?", /eravamo in/],
  ])("answers about %s (%s): %s", async (name, language, question, answer) => {
    const task = tasks.find(
      ({ tags, params }) =>
        tags.includes(language) && params.parts.some(({ request, later }) => request === name && !later),
    );
    const episode = await Episode.start(travel, task, { id: "asking" });
    expect((await episode.say(question)).userMessage).toMatch(answer);
  });
});

test("a flight's place in the search results doesn't show that the task was built around it", async () => {
  const scope = tasksInScope(travel, { level: 1, family: "two-flights" });
  const places = [];
  for (const uid of uidsOf(scope, "train", 0, 40)) {
    const task = travel.catalog.get(uid);
    const episode = await Episode.start(travel, task, { id: uid });
    await playSolution(episode, task, "reference");
    const calls = episode.events.filter(({ kind }) => kind === "call");
    const first = (name: string) => calls.find(({ call }) => call.name === name);
    const booked = first("book_flight")?.call.arguments.flight_id;
    if (booked)
      places.push(JSON.parse(first("search_flights").result.content).results.findIndex(({ id }) => id === booked));
  }
  const counts = [0, 1, 2, 3].map((place) => places.filter((each) => each === place).length);
  expect(Math.min(...counts)).toBeGreaterThan(2);
  expect(Math.max(...counts)).toBeLessThan(places.length / 2);
});
