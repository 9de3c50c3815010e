import { describe, expect, test } from "vitest";
import { adjustment, ageOn, driverPrice, postcodePrice, TODAY } from "../../scenarios/insurance/rates.ts";
import { Episode } from "../../src/episode/episode.js";
import { loadScenario } from "../../src/scenario/load.js";
import { Store } from "../../src/world/store.js";

const insurance = await loadScenario("insurance");
const tasks = Array.from({ length: 400 }, (_, seed) => insurance.catalog.get(`insurance:train-${seed}`));
const family = (name) => tasks.filter(({ tags }) => tags.includes(name));

async function start(task = tasks[0]) {
  const episode = await Episode.start(insurance, task, { id: "test" });
  const store = new Store(task.state.snapshot);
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

describe("the handbook's arithmetic", () => {
  test.each([
    ["its own example", "2026-01-01", "2027-01-01", -140, false, -61.71],
    ["a charge with the fee", "2025-10-02", "2026-10-02", 60, false, 32.92],
    ["a fee that outweighs a saving", "2025-06-25", "2026-06-25", -90, false, 12.53],
    ["no fee for an address alone", "2026-03-22", "2027-03-22", -55, true, -42.19],
    ["no fee on day 14", "2026-06-01", "2027-06-01", 420, false, 403.89],
    ["the fee on day 15", "2026-05-31", "2027-05-31", 420, false, 417.74],
  ])("%s", (_, start_date, renewal_date, yearly, addressOnly, amount) => {
    expect(adjustment({ start_date, renewal_date }, yearly, addressOnly)).toBe(amount);
  });

  test("a price changes on the birthday itself", () => {
    expect(["2001-06-16", "2001-06-15", "1956-06-16", "1956-06-15"].map(driverPrice)).toEqual([420, 90, 90, 160]);
    expect(ageOn("2026-06-01", "2001-06-02")).toBe(24);
  });

  test("a postcode's first digit sets its price", () => {
    expect(["00000", "39999", "40000", "69999", "70000"].map(postcodePrice)).toEqual([0, 0, 55, 55, 130]);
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

describe("the tools keep the records whole, and leave the handbook to the agent", () => {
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
