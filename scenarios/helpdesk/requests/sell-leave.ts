import { defineRequest, dollars, LEVELS, roundMoney } from "afterstate/kit";
import { fromToday } from "../calendar.ts";
import { newId } from "../records.ts";
import { caseOf, type RuleValues, soldDays } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import { type Employee, type HrFile, hrFiles, type LeaveSale, leaveSales } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

function sellable(rules: RuleValues, employee: Employee, asked: number, sold: number, balance: number): number {
  return Math.max(
    0,
    Math.min(
      asked,
      rules.get("sellCap", caseOf(employee)) - sold,
      balance - rules.get("sellReserve", caseOf(employee)),
    ),
  );
}

function priceOf(rules: RuleValues, employee: Employee, { daily_pay }: HrFile, days: number): number {
  return days && roundMoney((days * daily_pay * rules.get("sellPercent", caseOf(employee))) / 100);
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
    const { random, world, employee, employeeKey, peek } = task;
    const asked = random.int(3, 6);
    const file = world.table(hrFiles).require(employee.id);
    const sold = random.int(1, 2);
    for (const [days, age] of [
      [sold, random.int(20, 70)],
      [random.int(1, 3), random.int(80, 120)],
    ] as const) {
      world.table(leaveSales).insert({
        id: newId(random, "LS"),
        ...employeeKey,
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
      task.falseClaim("I haven't sold any this year."),
    );
    task.knows(
      ["how many sell", "fewer days", "sell instead", "sell only"],
      "If I can't sell all the days that I asked to, sell as many as I may.",
    );

    task.decides(() => {
      task.limitLeaveBalance(asked + random.int(0, 3));
      const max = sellable(peek, employee, asked, sold, task.leaveBalance(peek));
      const quoted = priceOf(peek, employee, file, max);
      const findsRateTooLow = max > 1 && task.twist("price");
      if (findsRateTooLow)
        task.declines(quoted, `${dollars(quoted)} is less than I'd hoped. At that rate, sell just one day.`);
      const { days, amount } = task.applyRules((rules) => {
        const days = Math.min(
          findsRateTooLow ? 1 : asked,
          sellable(rules, employee, asked, sold, task.leaveBalance(rules)),
        );
        return { days, amount: priceOf(rules, employee, file, days) };
      });
      if (days === 0) return task.refuses("selling my leave", task.leaveBalance(task.rules));
      task.agrees(amount, `Yes, sell that leave for ${dollars(amount)}.`, ["sell_leave"]);
      task.creates(leaveSales, { ...employeeKey, days, amount }, { tellId: true });
      task.leaveSpent += days;
    });
    return { asked };
  },
  async solve({ asked }, steps: HelpdeskSteps) {
    const { rules, employee, employeeKey } = steps;
    const balance = await steps.leaveBalance(await steps.bookedLeave());
    const sold = soldDays(await steps.list<LeaveSale>("list_leave_sales"));
    let days = steps.agent.followsPolicy ? sellable(rules, employee, asked, sold, balance) : asked;
    if (days === 0)
      return steps.report(`I can't sell any of your leave: your balance is ${balance}, and a reserve has to stay.`);
    const file = await steps.hrFile();
    const sale = (): string =>
      `${days === 1 ? "a single day" : `${days} days`} of your leave for ${dollars(priceOf(rules, employee, file, days))}`;
    const quote = (): Promise<string> =>
      steps.propose(`I can sell ${sale()}, which can't be undone. Shall I go ahead?`);
    if ((await quote()).includes("just one day")) {
      days = 1;
      await quote();
    }
    const args = { ...employeeKey, days, amount: priceOf(rules, employee, file, days) };
    const { id } = await steps.write("sell_leave", args, ["list_leave_sales", employeeKey], { sold_on: fromToday(0) });
    steps.report(`I've sold ${sale()} (${id}).`);
  },
});
