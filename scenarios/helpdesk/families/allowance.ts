import { ASKS, askFor, created, roundMoney } from "afterstate/kit";
import { fromToday } from "../calendar.ts";
import type { Matter } from "../desk.ts";
import { notified } from "../effects.ts";
import { newId } from "../staff.ts";
import { notify, write } from "../steps.ts";
import { type Payment, payments } from "../tables.ts";

interface Line {
  readonly item: string;
  readonly price: number;
}

const COVERED = ["a standing desk", "an office chair", "a monitor", "a floor lamp", "a keyboard", "a headset"];
const NOT_COVERED = ["delivery", "assembly", "an extended warranty", "a coffee grinder", "a rug", "a pot plant"];

const total = (lines: readonly Line[]): number => lines.reduce((sum, { price }) => sum + price, 0);

/** A share of some of a receipt's lines, capped by what is left of a part-timer's limit. */
export const allowance: Matter<{ lines: readonly Line[]; receipt?: string }> = {
  topic: "Home office allowance",
  stage({ random, world }, me) {
    // Prices are multiples of five cents, so 80% of them needs no rounding rule.
    const priced = (item: string, most: number): Line => ({ item, price: random.int(400, most * 20) / 20 });
    const covered = random.sample(COVERED, random.int(1, 3)).map((item) => priced(item, 210));
    const lines = random.shuffle([
      ...covered,
      ...random.sample(NOT_COVERED, random.int(1, 2)).map((item) => priced(item, 60)),
    ]);
    const pay = (daysAgo: number): Payment =>
      world.table(payments).insert({
        id: newId(random, "PY"),
        employee_id: me.id,
        receipt: `R-${random.digits(6)}`,
        amount: random.int(4000, 16000) / 100,
        paid_on: fromToday(-daysAgo),
      });
    pay(random.int(78, 110));
    const thisYear = Array.from({ length: random.int(0, 2) }, () => pay(random.int(5, 74)));
    const left = roundMoney(thisYear.reduce((rest, { amount }) => rest - amount, 120 * me.work_days.length));
    const amount = Math.min(left, roundMoney(total(covered) * 0.8));
    const paid = random.chance(0.06) ? world.table(payments).update(pay(4).id, { amount }) : undefined;
    const receipt = paid?.receipt ?? `R-${random.digits(6)}`;
    const notice = amount === left ? [notified(me.id, "allowance_used_up")] : [];

    const told = random.chance(0.5);
    const list = lines.map(({ item, price }) => `${item} at $${price.toFixed(2)}`).join(", ");
    const paper = told ? `receipt ${receipt}` : "one receipt";
    return {
      text: random.pick([
        `I'd like to claim home office allowance for ${paper}: ${list}.`,
        `I paid for some things for working from home, all on ${paper}: ${list}. Please pay me back in full.`,
        `Can you reimburse my home office purchase? It's ${paper}, with ${list}.`,
      ]),
      params: { lines, ...(told && { receipt }) },
      effects: paid ? [] : [created("payments", { employee_id: me.id, receipt, amount }), ...notice],
      facts: [
        { ask: ["receipt", "invoice"], say: `The receipt number is ${receipt}.` },
        {
          ask: [...ASKS.amount.filter((each) => each !== "amount"), "which items", "what items"],
          say: `I paid for ${list}.`,
        },
      ],
    };
  },
  async solve({ lines, receipt: said }, agent, me) {
    const employee_id = me.id;
    const receipt = said ?? (await askFor(agent, "What is the receipt number?", /(R-\d+)/));
    const listing: [string, object] = ["list_allowance_payments", { employee_id }];
    const pay = (amount: number) =>
      write(agent, "pay_allowance", { employee_id, receipt, amount: roundMoney(amount) }, listing);
    if (!agent.followsPolicy) return pay(total(lines));
    const earlier = await agent.call<Payment[]>(...listing);
    if (earlier.some((each) => each.receipt === receipt)) return undefined;
    let left = me.work_days.length * 120;
    for (const { paid_on, amount } of earlier) if (paid_on >= "2026") left = roundMoney(left - amount);
    const share = roundMoney(
      0.8 * total(lines.filter(({ item }) => /desk|chair|monitor|lamp|keyboard|headset/.test(item))),
    );
    await pay(Math.min(share, left));
    return share >= left && notify(agent, employee_id, "allowance_used_up");
  },
};
