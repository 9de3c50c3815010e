import { describe, expect, test } from "vitest";
import { raisedLimit } from "../../scenarios/neobank/requests/card-limit.ts";
import { refundsOn } from "../../scenarios/neobank/requests/fee-refund.ts";
import { provisionalCredit } from "../../scenarios/neobank/requests/shared/disputes.ts";
import { splitPayment, transferFee } from "../../scenarios/neobank/requests/shared/payments.ts";
import { feesLeft } from "../../scenarios/neobank/rules/index.ts";
import { Episode } from "../../src/episode/index.js";
import { loadScenario } from "../../src/scenario/index.js";
import { WorldState } from "../../src/world/index.js";

const neobank = await loadScenario("neobank");
const tasks = Array.from({ length: 600 }, (_, seed) => neobank.catalog.get(`neobank:train-${seed}`));
const family = (name) => tasks.filter(({ tags }) => tags.includes(name));
const created = (task, table) => task.expectation[0].created[table] ?? [];
const templates = (task) => created(task, "notifications").map(({ template }) => template);
const records = (task) => new WorldState(task.state.snapshot);
const cents = (rows) => rows.reduce((sum, { amount }) => sum + Math.round(amount * 100), 0);

async function start(task) {
  const episode = await Episode.start(neobank, task, { id: "test" });
  const call = async (name, args) => (await episode.call([{ name, arguments: args }])).results[0];
  const refusal = async (name, args) => {
    const { error, content } = await call(name, args);
    return error ? content : undefined;
  };
  return { episode, call, refusal };
}

describe("the tools", () => {
  test("never show the answers to the identity check", async () => {
    const [task] = family("replace_card");
    const { id, name, date_of_birth, postcode } = records(task).get(
      "customers",
      created(task, "card_orders")[0].customer_id,
    );
    const { call } = await start(task);
    const shown = [
      await call("search_customers", { query: ` ${name.toUpperCase()}` }),
      await call("get_customer", { customer_id: id }),
      await call("update_contact", { customer_id: id, phone: "201-555-0100" }),
    ];
    for (const { content } of shown) {
      expect(content).toContain(id);
      expect(content).not.toContain(date_of_birth);
      expect(content).not.toContain(`"${postcode}"`);
    }
  });

  test("replace a card only once it is closed, and only once", async () => {
    const [task] = family("replace_card");
    const { card_id } = created(task, "card_orders")[0];
    const { refusal } = await start(task);
    const order = { card_id, delivery: "standard", fee: 0 };
    expect(await refusal("order_replacement_card", order)).toMatch(/active, not closed/);
    expect(await refusal("close_card", { card_id, reason: "lost" })).toBeUndefined();
    expect(await refusal("unfreeze_card", { card_id })).toMatch(/closed/);
    expect(await refusal("order_replacement_card", order)).toBeUndefined();
    expect(await refusal("order_replacement_card", order)).toMatch(/replaced already/);
  });

  test("refund a plan fee against the policy, but not twice, and the balance shows it", async () => {
    const [task] = family("fee_refund");
    const customer_id = created(task, "notifications")[0].recipient_id;
    const [fee] = records(task).where("transactions", { customer_id, fee_type: "plan" });
    const { call, refusal } = await start(task);
    const balance = async () => JSON.parse((await call("get_customer", { customer_id })).content).balance;
    const before = await balance();
    const credit = { customer_id, kind: "fee_refund", transaction_id: fee.id, amount: fee.amount };
    expect(await refusal("post_credit", credit)).toBeUndefined();
    expect(await refusal("post_credit", { ...credit, amount: 0.01 })).toMatch(/can't come to more/);
    expect(await balance()).toBeCloseTo(before + fee.amount);
  });

  test("can't take back a sent transfer, overdraw or backdate", async () => {
    const [task] = family("send_money");
    const { payee_id } = created(task, "transfers")[0];
    const { call, refusal } = await start(task);
    const { id } = JSON.parse((await call("create_transfer", { payee_id, amount: 5 })).content);
    expect(await refusal("cancel_transfer", { transfer_id: id })).toMatch(/already sent/);
    expect(await refusal("create_transfer", { payee_id, amount: 90_000 })).toMatch(/too low/);
    expect(await refusal("create_transfer", { payee_id, amount: 5, date: "2026-10-15" })).toMatch(/past/);
  });
});

// Generators and solvers share their figures, so these tests restate them from policy.md.
describe("the expectations", () => {
  test("give provisional credit less $50 after 30 days, up to the plan's cap, and none after a lost dispute", () => {
    const seen = new Set();
    for (const task of [...family("unauthorized"), ...family("namesakes")]) {
      const store = records(task);
      for (const { customer_id, transaction_id, amount } of created(task, "disputes")) {
        const cap = { standard: 25_000, plus: 50_000, premier: 100_000 }[store.get("customers", customer_id).plan];
        const { date } = store.get("transactions", transaction_id);
        const lost = store.where("disputes", { customer_id, status: "lost" });
        const barred = lost.some(({ opened_on }) => opened_on >= "2025-10-16");
        const owed = cents([{ amount }]) - (date < "2026-09-16" ? 5000 : 0);
        const paid = cents(created(task, "credits").filter((credit) => credit.transaction_id === transaction_id));
        expect(date >= "2026-08-17").toBe(true);
        expect(paid).toBe(barred ? 0 : Math.max(0, Math.min(owed, cap)));
        seen.add({ 0: "none", [cap]: "capped", [cents([{ amount }])]: "whole" }[paid] ?? "reduced");
      }
    }
    expect([...seen].sort()).toEqual(["capped", "none", "reduced", "whole"]);
  });

  test("fill the daily limit before anything waits for Monday, with a receipt from $1,000", () => {
    const split = family("send_money").filter((task) => created(task, "transfers").length === 2);
    expect(split.length).toBeGreaterThan(5);
    for (const task of split) {
      const [now, later] = created(task, "transfers");
      const { customer_id } = now;
      const earlier = records(task).where("transfers", { customer_id, date: "2026-10-16", status: "sent" });
      const { plan } = records(task).get("customers", customer_id);
      expect(cents([...earlier, now])).toBe({ standard: 200_000, plus: 350_000, premier: 500_000 }[plan]);
      expect(later.date).toBe("2026-10-19");
      expect(templates(task)).toEqual(now.amount >= 1000 ? ["transfer_receipt"] : []);
    }
  });

  test("cut a fee refund short or decline it only when the year's allowance is spent", () => {
    const seen = new Set();
    for (const task of family("fee_refund")) {
      const store = records(task);
      const customer_id = created(task, "notifications")[0].recipient_id;
      const refunds = created(task, "credits");
      if (
        refunds.length &&
        refunds.every((each) => each.amount === store.get("transactions", each.transaction_id).amount)
      )
        continue;
      const earlier = store.where("credits", { customer_id }).filter(({ posted_on }) => posted_on >= "2026");
      const allowance = { standard: 1500, plus: 3000, premier: 6000 }[store.get("customers", customer_id).plan];
      expect(cents([...earlier, ...refunds])).toBe(allowance);
      seen.add(templates(task).join());
    }
    expect([...seen].sort()).toEqual(["fees_refunded", "refund_declined"]);
  });

  test("charge $0, $8, $15 or $23 for a new card", () => {
    const fees = new Set(family("replace_card").map((task) => created(task, "card_orders")[0].fee));
    expect([...fees].sort((a, b) => a - b)).toEqual([0, 8, 15, 23]);
  });
});

// The figures below were worked out from the documents, not by running the code.
describe("the drawn rules", () => {
  const customer = { id: "CU-1", plan: "plus", id_level: "full", city: "Dunmere" };
  const rulesWith = (values) => ({ get: (key) => values[key] });

  test("count this month's service fees and card orders towards the fee ceiling", () => {
    const fees = [
      { amount: 40.1, charged_on: "2026-10-01" },
      { amount: 9, charged_on: "2026-09-30" },
    ];
    expect(feesLeft(rulesWith({ feeCeiling: 65 }), customer, fees, [{ fee: 13.6, ordered_on: "2026-10-09" }])).toBe(
      11.3,
    );
  });

  test("take the share, then the deduction, then the cap, then the room for provisional credit", () => {
    const values = {
      advancePercent: 70,
      promptDays: 18,
      deduction: 25,
      creditCap: 140,
      creditCeiling: 1300,
      barredDays: 100,
    };
    const charge = { id: "TX-1", description: "Dunlin Furniture", date: "2026-09-27" };
    const credit = (amount, paid = [], history = []) =>
      provisionalCredit(rulesWith(values), customer, { charge, reason: "not_received", amount }, paid, history);
    const paid = [{ kind: "provisional", transaction_id: "TX-0", amount: 1200 }];
    const earlier = (status, opened_on) => [{ transaction_id: "TX-0", status, opened_on }];
    expect(credit(300.15)).toBe(185.11);
    expect(credit(500)).toBe(280);
    expect(credit(500, paid, earlier("open", "2026-09-01"))).toBe(100);
    expect(credit(500, paid, earlier("lost", "2026-07-07"))).toBe(280);
    expect(credit(500, paid, earlier("lost", "2026-07-08"))).toBe(0);
  });

  test("send what the daily limit and the first-payment cap allow, and charge on the whole payment", () => {
    const rules = rulesWith({
      dailyTransfers: 2400,
      firstPayment: 580,
      holdDays: 3,
      receiptFrom: 700,
      transferPercent: 0.45,
      minimumFee: 3.15,
    });
    const payee = { id: "PY-1", name: "Ada", account_number: "5000000000" };
    const sent = (payee_id) => [{ payee_id, amount: 3100, date: "2026-10-16", status: "sent" }];
    expect(splitPayment(rules, customer, payee, 1000, sent("PY-2"))).toEqual({
      parts: [
        { amount: 580, date: "2026-10-16", status: "sent" },
        { amount: 420, date: "2026-10-21", status: "scheduled" },
      ],
      receipt: false,
    });
    expect(splitPayment(rules, customer, payee, 1000, sent("PY-1"))).toMatchObject({
      parts: [{ amount: 800 }, { amount: 200 }],
      receipt: true,
    });
    expect([1000, 200].map((amount) => transferFee(rules, customer, payee, amount))).toEqual([4.5, 3.15]);
  });

  test("refund the largest fee first, from what cashback has left of the allowance", () => {
    const rules = rulesWith({ refundDays: 30, refundOrder: "largest", allowance: 26, exchangePercent: 75 });
    const fees = [
      { id: "old", fee_type: "atm", amount: 7, date: "2026-09-15" },
      { id: "atm", fee_type: "atm", amount: 4, date: "2026-09-16" },
      { id: "exchange", fee_type: "foreign_exchange", amount: 6.5, date: "2026-10-02" },
    ];
    expect(refundsOn(rules, customer, fees, [{ kind: "goodwill", amount: 45, posted_on: "2026-03-01" }])).toEqual([
      { transaction_id: "exchange", amount: 4.88 },
      { transaction_id: "atm", amount: 2.12 },
    ]);
  });

  test("leave a card more room once another is closed", () => {
    const rules = rulesWith({ spendingLimit: 1600, cardMargin: 650 });
    const card = { id: "CD-1", status: "active", spending_limit: 800 };
    const limit = (status) =>
      raisedLimit(rules, customer, card, "spending_limit", 4000, [card, { id: "CD-2", status, spending_limit: 900 }])
        .limit;
    expect(["frozen", "closed"].map(limit)).toEqual([2950, 3200]);
  });
});
