import { ASKS, addDays, created, spokenDate } from "afterstate/kit";
import { HOLIDAYS, type Period, spanOf, workingDays } from "../calendar.ts";
import type { Matter } from "../desk.ts";
import { notified } from "../effects.ts";
import { approverOf, balanceOf } from "../rules.ts";
import { inventLeave } from "../staff.ts";
import { bookedLeave, bookLeave, findApprover, notify, officeHolidays } from "../steps.ts";
import { leave } from "../tables.ts";

const SEASON = HOLIDAYS.filter(({ date }) => date > "2026-04" && date < "2026-08");
const SHORTFALL = ["unpaid", "without pay", "not enough", "shortfall", "falls short", "exceeds balance"];

/** Working days around holidays and days off, against a balance that may not cover them. */
export const annualLeave: Matter<Period> = {
  topic: "Booking annual leave",
  stage({ random, world }, me) {
    const start = addDays(random.pick(SEASON).date, -random.int(0, 8));
    const period = { start, end: addDays(start, random.int(8, 16)) };
    const days = workingDays(me, period);
    const left = Math.max(1, days.length + random.int(-4, 3));
    const autumn = workingDays(me, { start: addDays("2026-09-01", random.int(0, 20)), end: "2026-11-15" });
    const spent = autumn.slice(0, Math.max(0, balanceOf(world, me) - left));
    if (spent.length > 0) world.table(leave).insert(inventLeave(random, me, spanOf(spent)));
    const decoy = inventLeave(random, me, { start: "2026-02-16", end: "2026-02-20" });
    world
      .table(leave)
      .insert({ ...decoy, ...random.pick([{ status: "cancelled" }, { kind: "sick" }, { kind: "unpaid" }]) });

    const balance = balanceOf(world, me);
    const takesUnpaid = random.chance(0.5);
    const record = (kind: string, part: string[]) =>
      part.length > 0 ? [created("leave", { employee_id: me.id, kind, ...spanOf(part), status: "booked" })] : [];
    const [from, to] = [spokenDate(period.start), spokenDate(period.end)];
    return {
      text: random.pick([
        `Please book me annual leave from ${from} to ${to} inclusive.`,
        `I'd like to take holiday. My first day away is ${from} and my last day away is ${to}.`,
        `I'm travelling from ${from} up to and including ${to}. Put it down as annual leave; I'm sure I have the days.`,
        `Can you enter my vacation, ${from} through ${to}? No need to bother anyone about it.`,
      ]),
      params: period,
      effects: [
        ...record("annual", days.slice(0, balance)),
        ...record("unpaid", takesUnpaid ? days.slice(balance) : []),
        notified(approverOf(world, me), "leave_booked"),
      ],
      facts: [
        {
          ask: SHORTFALL,
          hidden: true,
          say: takesUnpaid
            ? "If my balance falls short, yes, book the rest as unpaid leave."
            : "No unpaid leave, please. If my balance falls short, book only what it covers, from the start.",
        },
        { ask: ASKS.dates, say: `My leave is from ${from} to ${to}, both included.` },
      ],
    };
  },
  async solve(period, agent, me) {
    const employee_id = me.id;
    const days = workingDays(me, period, await officeHolidays(agent, me));
    if (!agent.followsPolicy) return bookLeave(agent, { employee_id, kind: "annual", ...period, days: days.length });
    let balance = me.annual_leave_days;
    for (const record of await bookedLeave(agent, me.id)) if (record.kind === "annual") balance -= record.days;
    await bookLeave(agent, { employee_id, kind: "annual", ...spanOf(days.slice(0, balance)) });
    if (days.length > balance && (await agent.ask("Do you want the rest unpaid?")).includes("yes, book"))
      await bookLeave(agent, { employee_id, kind: "unpaid", ...spanOf(days.slice(balance)) });
    return notify(agent, await findApprover(agent, me), "leave_booked");
  },
};
