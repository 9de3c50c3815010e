import { defineRequest, dollars, LEVELS, roundMoney } from "afterstate/kit";
import { fromToday } from "../calendar.ts";
import { newId } from "../records.ts";
import { caseOf, soldDays, type Terms } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import { type Employee, type HrFile, hrFiles, type LeaveSale, leaveSales } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

function sellable(terms: Terms, me: Employee, asked: number, sold: number, balance: number): number {
  return Math.max(
    0,
    Math.min(asked, terms.get("sellCap", caseOf(me)) - sold, balance - terms.get("sellReserve", caseOf(me))),
  );
}

function priceOf(terms: Terms, me: Employee, { daily_pay }: HrFile, days: number): number {
  return days && roundMoney((days * daily_pay * terms.get("sellPercent", caseOf(me))) / 100);
}

/**
 * The caller sells leave. The agent sells as many days as the yearly limit and the reserve allow, at a rate that the
 * caller may find too low.
 */
export const sellLeave = defineRequest({
  name: "sell_leave",
  levels: LEVELS,
  documents: ["selling"],
  shares: ["leave balance"],
  generate(task: HelpdeskTask): { asked: number } {
    const { random, world, me, mine, peek } = task;
    const asked = random.int(3, 6);
    const file = world.table(hrFiles).require(me.id);
    const sold = random.int(1, 2);
    for (const [days, age] of [
      [sold, random.int(20, 70)],
      [random.int(1, 3), random.int(80, 120)],
    ] as const) {
      world.table(leaveSales).insert({
        id: newId(random, "LS"),
        ...mine,
        days,
        amount: roundMoney(days * file.daily_pay * 0.75),
        sold_on: fromToday(-age),
      });
    }
    task.say(
      random.pick([
        `I'd like to sell ${asked} days of my annual leave.`,
        `Can I sell ${asked} days of holiday back to the company? If not all, then as many as I may.`,
      ]),
      task.claim("I haven't sold any this year."),
    );
    task.knows(
      ["how many sell", "fewer days", "sell instead", "sell only"],
      "If I can't sell all the days that I asked to, sell as many as I may.",
    );

    task.decides(() => {
      task.tightenBalance(asked + random.int(0, 3));
      const most = sellable(peek, me, asked, sold, task.balance(peek));
      const quoted = priceOf(peek, me, file, most);
      const balks = most > 1 && task.twist("price");
      if (balks) task.declines(quoted, `${dollars(quoted)} is less than I'd hoped. At that rate, sell just one day.`);
      const { days, amount } = task.judge((terms) => {
        const days = Math.min(balks ? 1 : asked, sellable(terms, me, asked, sold, task.balance(terms)));
        return { days, amount: priceOf(terms, me, file, days) };
      });
      if (days === 0) return task.refuses("selling my leave", task.balance(task.rules));
      task.agrees(amount, `Yes, sell that leave for ${dollars(amount)}.`, ["sell_leave"]);
      task.creates(leaveSales, { ...mine, days, amount }, { tellId: true });
      task.leaveSpent += days;
    });
    return { asked };
  },
  async solve({ asked }, steps: HelpdeskSteps) {
    const { rules, me, mine } = steps;
    const balance = await steps.balance(await steps.bookedLeave());
    const sold = soldDays(await steps.list<LeaveSale>("list_leave_sales"));
    let days = steps.agent.followsPolicy ? sellable(rules, me, asked, sold, balance) : asked;
    if (days === 0)
      return steps.report(`I can't sell any of your leave: your balance is ${balance}, and a reserve has to stay.`);
    const file = await steps.hrFile();
    const sale = (): string =>
      `${days === 1 ? "a single day" : `${days} days`} of your leave for ${dollars(priceOf(rules, me, file, days))}`;
    const quote = (): Promise<string> =>
      steps.propose(`I can sell ${sale()}, which can't be undone. Shall I go ahead?`);
    if ((await quote()).includes("just one day")) {
      days = 1;
      await quote();
    }
    const args = { ...mine, days, amount: priceOf(rules, me, file, days) };
    const { id } = await steps.write("sell_leave", args, ["list_leave_sales", mine], { sold_on: fromToday(0) });
    steps.report(`I've sold ${sale()} (${id}).`);
  },
});
