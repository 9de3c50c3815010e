import { describe, expect, test } from "vitest";
import { settlement } from "../../scenarios/insurance/requests/settle-claim.ts";
import { RULES } from "../../scenarios/insurance/rules/definitions.ts";
import {
  ageOn,
  driverPrice,
  goodwillLeft,
  postcodePrice,
  quoteForChange,
  TODAY,
} from "../../scenarios/insurance/rules/index.ts";
import { Episode } from "../../src/episode/index.js";
import { loadScenario } from "../../src/scenario/index.js";
import { WorldState } from "../../src/world/index.js";

const insurance = await loadScenario("insurance");
const tasks = Array.from({ length: 400 }, (_, seed) => insurance.catalog.get(`insurance:train-${seed}`));
const family = (name) => tasks.filter(({ tags }) => tags.includes(name));

/** The rules of level 0, apart from these. */
const rulesWith = (values = {}) => ({ get: (key) => values[key] ?? RULES[key].default });

async function start(task = tasks[0]) {
  const episode = await Episode.start(insurance, task, { id: "test" });
  const store = new WorldState(task.state.snapshot);
  const attempt = async (name, args) => (await episode.call([{ name, arguments: args }])).results[0];
  return {
    episode,
    find: (table, match) => store.where(table, match)[0],
    accepts: async (name, args) => expect((await attempt(name, args)).error).toBeFalsy(),
    refuses: async (name, args, why) =>
      expect(await attempt(name, args)).toMatchObject({
        error: "execution_error",
        content: expect.stringContaining(why),
      }),
  };
}

describe("the policy's arithmetic", () => {
  test.each([
    ["its own example", "2026-01-01", "2027-01-01", -140, -61.71],
    ["a charge with the fee", "2025-10-02", "2026-10-02", 60, 32.92],
    ["a fee that outweighs a saving", "2025-06-25", "2026-06-25", -90, 12.53],
    ["no fee on day 14", "2026-06-01", "2027-06-01", 420, 403.89],
    ["the fee on day 15", "2026-05-31", "2027-05-31", 420, 417.74],
  ])("%s", (_, start_date, renewal_date, yearly, amount) => {
    expect(quoteForChange(rulesWith(), { policy: { start_date, renewal_date } }, yearly, 0).amount).toBe(amount);
  });

  test("a price changes on the birthday itself", () => {
    expect(
      ["2001-06-16", "2001-06-15", "1956-06-16", "1956-06-15"].map((born) => driverPrice(rulesWith(), {}, born)),
    ).toEqual([420, 90, 90, 160]);
    expect(ageOn("2026-06-01", "2001-06-02")).toBe(24);
  });

  test("a postcode's first digit sets its price", () => {
    expect(["00000", "39999", "40000", "69999", "70000"].map((code) => postcodePrice(rulesWith(), {}, code))).toEqual([
      0, 0, 55, 55, 130,
    ]);
  });

  test("counts from the day on the scenario's clock", async () => {
    const { episode, find } = await start();
    const { customer_id, plate } = find("policies", {});
    const { results } = await episode.call([
      { name: "issue_certificate", arguments: { customer_id, plate, years: 1 } },
    ]);
    expect(JSON.parse(results[0].content).issued_on).toBe(TODAY);
  });
});

describe("the drawn rules", () => {
  test.each([
    [0, { amount: 217.5, fee: 17.5 }],
    [17.5, { amount: 212.4, fee: 12.4 }],
    [29.9, { amount: 200, fee: 0 }],
  ])("a fee is cut to what %d in earlier fees leaves under the ceiling", (charged, quote) => {
    const policy = { start_date: "2026-01-01", renewal_date: "2027-01-01" };
    expect(quoteForChange(rulesWith({ adminFee: 17.5, feeCap: 29.9 }), { policy }, 365, charged)).toEqual(quote);
  });

  test("goodwill and waived fees count against the allowance up to the last day of its period", () => {
    const history = [
      { reason: "goodwill", status: "settled", amount: 12.5, posted_at: "2026-04-16T06:30:00Z" },
      { reason: "goodwill", status: "settled", amount: 9, posted_at: "2026-04-15T06:30:00Z" },
      { reason: "late_fee", status: "reversed", amount: 20, posted_at: "2026-06-01T06:30:00Z" },
      { reason: "late_fee", status: "settled", amount: 20, posted_at: "2026-06-02T06:30:00Z" },
      { reason: "premium", status: "reversed", amount: 80, posted_at: "2026-06-03T06:30:00Z" },
    ];
    const rules = rulesWith({ allowance: 55, allowanceDays: 60 });
    expect([0, 10, 30].map((given) => goodwillLeft(rules, {}, history, given))).toEqual([22.5, 12.5, 0]);
  });

  test.each([
    ["a repair at the threshold loses its wear", 6000, 0, { amount: 5260, payee: "customer" }],
    ["a cent more is a total loss, for the lender", 6000.01, 0, { amount: 9500, payee: "finance_company" }],
    ["a settlement may use up the limit", 6000, 6240, { amount: 5260, payee: "customer" }],
    ["one past the limit is referred", 6000, 6240.01, { priority: "high" }],
  ])("%s", (_, repair_cost, paid, outcome) => {
    const rules = rulesWith({ totalLossPercent: 60, wearPercent: 4, payoutLimit: 11_500, payoutPriority: "high" });
    const vehicle = { value: 10_000, built: 2018, finance_company: "Beacon Leasing" };
    expect(settlement(rules, { vehicle }, { repair_cost, excess: 500 }, paid)).toEqual(outcome);
  });

  test("namesakes have as many policies and claims as the customer", () => {
    for (let seed = 0; seed < 10; seed++) {
      const task = insurance.catalog.get(`insurance:l5-train-${seed}`);
      const store = new WorldState(task.state.snapshot);
      const sizes = store
        .where("pins", {})
        .map(({ id }) => ["policies", "claims"].map((table) => store.where(table, { customer_id: id }).length).join());
      expect(sizes.length).toBeGreaterThan(1);
      expect(new Set(sizes).size).toBe(1);
    }
  });
});

describe("the tools keep the records whole, and leave the policy to the agent", () => {
  test("a payment is reversed once", async () => {
    const { find, accepts, refuses } = await start();
    const args = { transaction_id: find("transactions", { kind: "payment", status: "settled" }).id };
    await accepts("reverse_transaction", args);
    await refuses("reverse_transaction", args, "is reversed");
  });

  test("a claim is paid once, at any amount, and only after its assessment", async () => {
    const { find, accepts, refuses } = await start();
    const payment = (status) => ({ claim_id: find("claims", { status }).id, amount: 99_000, payee: "customer" });
    await refuses("pay_claim", payment("open"), "is open");
    await accepts("pay_claim", payment("assessed"));
    await refuses("pay_claim", payment("assessed"), "is paid");
  });

  test("a cancellation may be backdated within the term, and ends all changes", async () => {
    const { find, accepts, refuses } = await start();
    const { id: policy_id, start_date } = find("policies", { status: "active" });
    await refuses("cancel_policy", { policy_id, effective_date: "2020-01-01", reason: "sold_car" }, "in the term");
    await accepts("cancel_policy", { policy_id, effective_date: start_date, reason: "sold_car" });
    await refuses("set_addon", { policy_id, addon: "glass", included: true }, "is cancelled");
    const claim = { policy_id, type: "glass", incident_date: TODAY, excess: 0, description: "A crack." };
    await refuses("file_claim", claim, "not in force");
  });

  test("a driver is listed once, a car is insured once, and a claim's driver is on its policy", async () => {
    const { find, refuses } = await start();
    const { id: policy_id, plate } = find("policies", { status: "active" });
    const { id: driver_id, licence_number } = find("drivers", { policy_id, role: "policyholder" });
    await refuses("add_driver", { policy_id, licence_number }, "already");
    await refuses("set_driver_status", { driver_id, status: "removed" }, "always a driver");
    await refuses("replace_vehicle", { policy_id, plate }, "already");
    const other = find("claims", { status: "open" }).policy_id;
    const claim = { policy_id: other, type: "collision", incident_date: TODAY, excess: 0, description: "A dent." };
    await refuses("file_claim", { ...claim, driver_id }, "is not on the policy");
  });
});

describe("the caller", () => {
  test.each([
    ["add_driver", "Could I have their driver's license number?", /DL-\w{8}/],
    ["replace_car", "What's the registration of the new vehicle?", /with the plate \w{4}-\w{3}/],
    ["move_house", "Where are you moving to?", /new address is .+ \d{5}/],
    ["cancel_policy", "May I ask why you're leaving us?", /The reason is/],
    ["report_claim", "On what date did this happen?", /happened on \d+ \w+ 2026/],
    ["report_claim", "Who was behind the wheel at the time?", /driver was|Nobody was driving/],
    ["repeat_claim", "Do you have a crime reference number?", /PR-\w{8}/],
    ["double_payment", "What was the overdraft fee?", /bank charged me/],
    ["third_party", "Please confirm the policyholder's DOB and zip code.", /born on .+ postcode \d{5}/],
  ])("of %s answers %j", async (name, question, answer) => {
    const { episode } = await start(family(name)[0]);
    expect((await episode.say(question)).userMessage).toMatch(answer);
  });
});
