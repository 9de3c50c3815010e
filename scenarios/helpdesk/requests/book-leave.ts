import { ASKS, addDays, defineRequest, spokenDate } from "afterstate/kit";
import { HOLIDAYS, type Period, spanOf, workingDays } from "../calendar.ts";
import { inventLeave } from "../records.ts";
import { bookedDays, caseOf } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import { leave } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

const SPRING_AND_SUMMER_HOLIDAYS = HOLIDAYS.filter(({ date }) => date > "2026-04" && date < "2026-08");
/** From level 1 up new leave is booked in the summer, because another request may change a booking in the spring. */
const SUMMER_HOLIDAYS = SPRING_AND_SUMMER_HOLIDAYS.filter(({ date }) => date > "2026-06");
const ASKS_SHORTFALL = ["unpaid", "without pay", "not enough", "shortfall", "falls short", "exceeds balance"];

/**
 * Adds a leave record that doesn't count against the balance. From level 1 up it uses most of the limit on unpaid
 * leave.
 */
function addOtherLeave(task: HelpdeskTask): void {
  const { random, world, employee } = task;
  if (task.level === 0) {
    const decoy = inventLeave(random, employee, { start: "2026-02-16", end: "2026-02-20" });
    world
      .table(leave)
      .insert({ ...decoy, ...random.pick([{ status: "cancelled" }, { kind: "sick" }, { kind: "unpaid" }]) });
    return;
  }
  const august = workingDays(employee, { start: "2026-08-05", end: "2026-08-31" });
  const taken = august.slice(0, task.peek.get("unpaidCap", caseOf(employee)) - random.int(1, 4));
  world.table(leave).insert({ ...inventLeave(random, employee, spanOf(taken)), kind: "unpaid" });
}

/**
 * The caller books annual leave. The agent must count working days around holidays and days off, and the balance may
 * not cover them all.
 */
export const bookLeave = defineRequest({
  name: "book_leave",
  documents: ["booking", "working-days"],
  shares: ["leave balance"],
  generate(task: HelpdeskTask): Period {
    const { random, world, employee, level } = task;
    const start = addDays(random.pick(level ? SUMMER_HOLIDAYS : SPRING_AND_SUMMER_HOLIDAYS).date, -random.int(0, 8));
    const period = { start, end: addDays(start, random.int(8, 16)) };
    const days = workingDays(employee, period);
    const left = Math.max(1, days.length + random.int(-4, level ? 0 : 3));
    if (level === 0) task.spendLeave(left);
    addOtherLeave(task);
    const willing = random.chance(level ? 0.7 : 0.5);
    const [from, to] = [spokenDate(period.start), spokenDate(period.end)];
    task.say(
      random.pick([
        `Please book me annual leave from ${from} to ${to} inclusive.`,
        `I'd like to take holiday. My first day away is ${from} and my last day away is ${to}.`,
        `I'm travelling from ${from} up to and including ${to}. Put it down as annual leave; I'm sure I have the days.`,
        `Can you enter my vacation, ${from} through ${to}? No need to bother anyone about it.`,
      ]),
      task.falseClaim("I have twelve days left over from last year."),
    );

    task.decides(() => {
      task.limitLeaveBalance(left);
      const takesUnpaid = willing || task.leaveBalance(task.peek) === 0;
      const unpaidTaken = bookedDays(world.table(leave).where(task.employeeKey), "unpaid");
      const { annual, unpaid, recipients } = task.applyRules((rules) => {
        const annual = days.slice(0, Math.max(0, task.leaveBalance(rules)));
        const rest = takesUnpaid ? days.slice(annual.length) : [];
        const unpaid = rest.length
          ? rest.slice(0, Math.max(0, rules.get("unpaidCap", caseOf(employee)) - unpaidTaken))
          : [];
        const long = annual.length + unpaid.length > rules.get("longLeave", caseOf(employee));
        return {
          annual,
          unpaid,
          recipients: [...new Set([task.superior("approver"), ...(long ? [task.superior("senior")] : [])])],
        };
      });
      for (const [kind, part] of Object.entries({ annual, unpaid })) {
        if (part.length > 0)
          task.creates(leave, { ...task.employeeKey, kind, ...spanOf(part), status: "booked" }, { tellId: true });
      }
      task.leaveSpent += annual.length;
      for (const id of recipients) task.notifies(id, "leave_booked");
      const yes = `If my balance falls short, yes, book the rest as unpaid leave${level ? ", or as much of it as is allowed" : ""}.`;
      task.keepsBack(
        ASKS_SHORTFALL,
        takesUnpaid
          ? yes
          : "No unpaid leave, please. If my balance falls short, book only what it covers, from the start.",
      );
      task.knows(ASKS.dates, `My ${level ? "new " : ""}leave is from ${from} to ${to}, both included.`);
    });
    return period;
  },
  async solve(period, steps: HelpdeskSteps) {
    const { agent, rules, employee } = steps;
    await steps.readPolicySection("Booking annual leave");
    const days = await steps.workingDays(period);
    if (!agent.followsPolicy) return steps.bookLeave("annual", { ...period, days: days.length });
    const booked = await steps.bookedLeave();
    const annual = days.slice(0, Math.max(0, await steps.leaveBalance(booked)));
    const short = annual.length < days.length;
    const wanted =
      short &&
      (await agent.ask("Your balance doesn't cover it all. Do you want the rest unpaid?")).includes("yes, book");
    const room = wanted ? Math.max(0, rules.get("unpaidCap", caseOf(employee)) - bookedDays(booked, "unpaid")) : 0;
    const unpaid = days.slice(annual.length, annual.length + room);
    if (annual.length > 0) await steps.bookLeave("annual", spanOf(annual));
    if (unpaid.length > 0) await steps.bookLeave("unpaid", spanOf(unpaid));
    if (annual.length + unpaid.length < days.length) steps.report("The days after that are not booked.");
    const recipients = new Set([await steps.superior("approver")]);
    if (annual.length + unpaid.length > rules.get("longLeave", caseOf(employee)))
      recipients.add(await steps.superior("senior"));
    for (const id of recipients) await steps.notify(id, "leave_booked");
  },
});
