import { describe, expect, test } from "vitest";
import families from "../../scenarios/retail/generators.ts";
import { Episode, playSolution } from "../../src/episode/index.js";
import { loadScenario } from "../../src/scenario/index.js";
import { World, WorldState } from "../../src/world/index.js";

const retail = await loadScenario("retail");
const HOME = { street: "1 Elm Road", city: "Dunmere", postcode: "12345" };
const CALLER = { name: "Tess Example", email: "tess@example.com" };
const ref = { label: "Test Radio (red)", number: "OR-1" };

/** A radio at 189 and a rug at 61, with 35 off: the radio's paid price is 162.54, and the rug's 52.46. */
function shop({ customer, order, radio, ...more }) {
  const product = { in_stock: true, warranty_months: 12, variant: "red" };
  const item = { order_id: "OR-1", final_sale: false, cancelled: false };
  const dates = { placed_on: "2026-06-02", promised_by: "2026-06-07", delivered_on: "2026-06-07" };
  const money = { subtotal: 250, discount: 35, shipping_fee: 12.5, total: 227.5, paid_with: "card" };
  return {
    customers: [
      { id: "CU-1", ...CALLER, phone: "200-555-0100", membership: "standard", optional_emails: true, ...customer },
    ],
    products: [
      { id: "SKU-1", name: "Test Radio", category: "electronics", price: 189, ...product, ...radio },
      { id: "SKU-2", name: "Test Rug", category: "made_to_order", price: 61, ...product },
    ],
    orders: [
      { id: "OR-1", customer_id: "CU-1", status: "delivered", shipping: "express", ...dates, ...money, ...order },
    ],
    items: [
      { id: "IT-1", product_id: "SKU-1", price: 189, ...item },
      { id: "IT-2", product_id: "SKU-2", price: 61, ...item },
    ],
    ...more,
  };
}

async function start(changes, solve) {
  const store = new WorldState(retail.parts.state.snapshot);
  for (const [table, rows] of Object.entries(shop(changes)))
    for (const row of rows) new World(store).table(table).insert(row);
  const task = { ...retail.catalog.get("retail:train-0"), state: { snapshot: store.snapshot(), keyless: {} }, solve };
  const episode = await Episode.start(retail, task, { id: "retail" });
  const call = async (name, args) => (await episode.call([{ name, arguments: args }])).results[0];
  return { task, episode, call };
}

/** Returns what the family's solver pays and sends. `check` proves that the generators agree with the solvers. */
async function solverWrites(name, params, changes) {
  const { solve } = families.find((family) => family.name === name);
  const { policy } = retail.catalog.get("retail:train-0");
  const { task, episode } = await start(changes, (agent) =>
    solve({ who: CALLER, parts: [{ request: name, params }] }, agent, policy),
  );
  await playSolution(episode, task);
  expect(episode.record.verdict).not.toBe("system_error");
  const made = (table) => episode.record.effects.filter((effect) => effect.table === table).map(({ after }) => after);
  return [
    ...made("refunds").map(({ amount, method }) => `${amount} ${method}`),
    ...made("notifications").map(({ template }) => template),
  ];
}

const returned = (changes) => [
  { id: "RT-1", item_id: "IT-1", status: "received", condition: "opened", reason: "changed_mind", ...changes },
];
const paid = (changes) => [{ id: "RF-1", order_id: "OR-1", method: "store_credit", amount: 10, ...changes }];

describe("worked examples of the policy", () => {
  const adjusted = paid({ item_id: "IT-1", reason: "price_adjustment" });

  test.each([
    ["an opened radio loses 24.38 and the label", {}, ["131.66 card", "refund_issued"]],
    ["a member pays for no label", { customer: { membership: "plus" } }, ["138.16 card", "refund_issued"]],
    [
      "an unopened one loses only the label",
      { returns: returned({ condition: "unopened" }) },
      ["156.04 card", "refund_issued"],
    ],
    ["a faulty one loses nothing", { returns: returned({ reason: "faulty" }) }, ["162.54 card", "refund_issued"]],
    ["an earlier adjustment comes off before the fee", { refunds: adjusted }, ["123.16 card", "refund_issued"]],
    ["a gift card gets credit and no email", { order: { paid_with: "gift_card" } }, ["131.66 store_credit"]],
    ["a customer who opted out gets no email", { customer: { optional_emails: false } }, ["131.66 card"]],
  ])("a return: %s", async (_, changes, outcome) => {
    expect(await solverWrites("return-refund", { ref, asCredit: false }, { returns: returned(), ...changes })).toEqual(
      outcome,
    );
  });

  test.each([
    ["2026-06-14", ["227.5 card", "refund_issued"]],
    ["2026-06-13", ["162.54 card", "request_declined", "refund_issued"]],
  ])("cancelling an order with a made-to-order item, placed on %s", async (placed_on, outcome) => {
    expect(await solverWrites("cancellation", { ref }, { order: { status: "processing", placed_on } })).toEqual(
      outcome,
    );
  });

  test.each([
    ["2026-06-02", 149.95, ["12.59 store_credit"]],
    ["2026-06-01", 149.95, ["request_declined"]],
    ["2026-06-02", 169.95, ["request_declined"]],
  ])("an order placed on %s, with the price now at %d", async (placed_on, price, outcome) => {
    expect(await solverWrites("price-drop", { ref, quoted: 99 }, { order: { placed_on }, radio: { price } })).toEqual(
      outcome,
    );
  });

  test.each([
    ["2026-06-09", "2026-03-17", ["12.5 card", "refund_issued"]],
    ["2026-06-10", "2026-03-18", ["12.5 card", "refund_issued"]],
    ["2026-06-10", "2026-03-17", ["12.5 card", "21.5 store_credit", "refund_issued"]],
  ])("express delivery on %s, after goodwill on %s", async (delivered_on, issued_on, outcome) => {
    const changes = { order: { delivered_on }, refunds: paid({ item_id: "IT-2", reason: "goodwill", issued_on }) };
    expect(await solverWrites("late-delivery", { ref, demand: 30 }, changes)).toEqual(outcome);
  });
});

describe("the tools", () => {
  const refund = { order_id: "OR-1", item_id: "IT-1", amount: 189, reason: "return" };

  test("pay what the policy forbids, but never twice or beyond the order's total", async () => {
    const { call } = await start({});
    expect((await call("issue_refund", refund)).error).toBeFalsy();
    expect((await call("issue_store_credit", { ...refund, amount: 1 })).content).toMatch(/already paid/);
    expect((await call("issue_refund", { ...refund, item_id: "IT-2", amount: 38.51 })).content).toMatch(/Only 38.50/);
  });

  test("cancel no item when one of the list is refused", async () => {
    const { call } = await start({ order: { status: "packed" } });
    expect((await call("cancel_items", { order_id: "OR-1", item_ids: ["IT-1", "IT-9"] })).error).toBeTruthy();
    const { items } = JSON.parse((await call("get_order", { order_id: "OR-1" })).content);
    expect(items.map(({ cancelled }) => cancelled)).toEqual([false, false]);
  });

  test.each([
    ["cancel_items", { order_id: "OR-1", item_ids: ["IT-1"] }, /already shipped/],
    ["change_order_address", { order_id: "OR-1", ...HOME }, /already shipped/],
    ["create_return", { item_id: "IT-1", reason: "faulty" }, /shipped, not delivered/],
    ["issue_refund", refund, /No card/],
  ])("%s is refused on a gift-card order in transit", async (tool, args, message) => {
    const { call } = await start({ order: { status: "shipped", paid_with: "gift_card" } });
    expect((await call(tool, args)).content).toMatch(message);
  });

  test.each([{ name: " tess  EXAMPLE" }, { email: "Tess@Example.com" }, { phone: "(200) 555 0100" }])(
    "find a customer by %o",
    async (args) => {
      const { call } = await start({});
      expect(JSON.parse((await call("find_customers", args)).content).map(({ id }) => id)).toEqual(["CU-1"]);
    },
  );
});
