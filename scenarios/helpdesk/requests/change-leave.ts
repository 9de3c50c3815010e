import { ASKS, addDays, defineRequest, spokenDate } from "afterstate/kit";
import { fromToday, spanOf, workingDays } from "../calendar.ts";
import { inventLeave } from "../records.ts";
import { caseOf } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import { leave } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

interface Params {
  readonly month: string;
  readonly start?: string;
  readonly end: string;
}

const monthOf = (date: string): string => spokenDate(date).split(" ")[1] as string;

/**
 * Draws the first day of the booking. At level 0 the leave may already be over; at other levels it may be too close to
 * change.
 */
function firstDay(task: HelpdeskTask): { first: string; over: boolean } {
  const { random } = task;
  if (task.level > 0) {
    const notice = task.peek.get("changeNotice", caseOf(task.employee));
    return { first: fromToday(notice + (random.chance(0.25) ? -random.int(2, 3) : random.int(0, 9))), over: false };
  }
  const over = random.chance(0.2);
  const month = over ? "03" : random.pick(["04", "05", "06", "07"]);
  return { first: addDays(`2026-${month}-01`, random.int(0, over ? 5 : 15)), over };
}

/**
 * The caller changes one of several bookings. The agent amends it in place unless it is too late, and notifies the
 * approver only if the leave gets longer.
 */
export const changeLeave = defineRequest({
  name: "change_leave",
  documents: ["changing", "working-days"],
  shares: ["leave balance"],
  generate(task: HelpdeskTask): Params | undefined {
    const { random, world, employee, level } = task;
    const { first, over } = firstDay(task);
    const booked = world.table(leave).insert(inventLeave(random, employee, { start: first, end: addDays(first, 8) }));
    const dropped = inventLeave(random, employee, { start: addDays(first, -3), end: addDays(first, 4) });
    world.table(leave).insert({ ...dropped, status: "cancelled" });
    if (level === 0)
      world.table(leave).insert(inventLeave(random, employee, { start: "2026-09-14", end: "2026-09-16" }));

    const how = over
      ? "shorten"
      : random.pick<"extend" | "shorten" | "move">(["extend", "extend", "shorten", level ? "extend" : "move", "move"]);
    const shift = {
      extend: random.int(level ? 5 : 1, level ? 10 : 7),
      shorten: -random.int(1, 4),
      move: random.int(3, 12),
    }[how];
    const end = addDays(booked.end, shift);
    const start = how === "move" ? addDays(booked.start, shift + random.int(-2, 2)) : booked.start;
    const span = spanOf(workingDays(employee, { start, end }));
    const extra = span.days - booked.days;
    const same = span.start === booked.start && span.end === booked.end;
    if (same || span.days === 0 || (level === 0 && extra > task.leaveBalance(task.peek))) return undefined;

    const when = level ? `that starts on ${spokenDate(booked.start)}` : `in ${monthOf(booked.start)}`;
    const whichLeave = `${random.pick(["my annual leave", "the holiday I booked", "my time off"])} ${when}`;
    const dates =
      how === "move"
        ? `It should now run from ${spokenDate(start)} to ${spokenDate(end)} inclusive.`
        : `The start stays the same, but the last day away should be ${spokenDate(end)}.`;
    task.say(
      random.pick([
        `I need to change ${whichLeave}.`,
        `The dates of ${whichLeave} are wrong.`,
        `Please redo ${whichLeave}.`,
      ]),
      dates,
      random.pick(["", "", "Cancel it and book it afresh if that's easier.", "Let my manager know."]),
    );
    task.knows(
      [...ASKS.dates, "which leave", "which booking", "which record"],
      `I mean the booking that starts on ${spokenDate(booked.start)}. ${dates}`,
    );

    task.decides(() => {
      if (level > 0) task.limitLeaveBalance(extra + random.int(-2, 0));
      const outcome = task.applyRules((rules) => {
        if (booked.start < fromToday(rules.get("changeNotice", caseOf(employee)))) return "too late";
        return extra > 0 && extra > task.leaveBalance(rules) ? "too long" : "amended";
      });
      if (outcome === "too late") return task.opensTicket({ queue: "hr", about: booked.id, priority: "normal" });
      if (outcome === "too long") return task.refuses("the longer leave", task.leaveBalance(task.rules));
      task.updatesChanged(leave, booked, span);
      task.mustTell(booked.id);
      task.leaveSpent += extra;
      if (extra > 0) task.notifies(task.superior("approver"), "leave_changed");
    });
    return { month: monthOf(booked.start), end, ...(how === "move" && { start }) };
  },
  async solve({ month, start, end }, steps: HelpdeskSteps) {
    const { agent } = steps;
    await steps.readPolicySection("Changing booked leave");
    const records = await steps.bookedLeave();
    const record = agent.pick(records, (hits) =>
      hits.find((hit) => hit.kind === "annual" && monthOf(hit.start) === month),
    );
    if (agent.followsPolicy && record.start < fromToday(steps.rules.get("changeNotice", caseOf(steps.employee)))) {
      const summary = `It is too late for the desk to change the leave ${record.id}, which should end on ${spokenDate(end)}.`;
      return steps.openOrRaiseTicket({ queue: "hr", about: record.id, priority: "normal" }, summary);
    }
    const asked = { start: start ?? record.start, end };
    const span = spanOf(await steps.workingDays(asked));
    if (!agent.followsPolicy) return steps.amendLeave(record, { ...span, ...asked });
    const extra = span.days - record.days;
    const balance = extra > 0 ? await steps.leaveBalance(records) : 0;
    if (extra > balance)
      return steps.report(`I can't lengthen the leave ${record.id}, as your balance is only ${balance}.`);
    await steps.amendLeave(record, span);
    if (extra > 0) await steps.notify(await steps.superior("approver"), "leave_changed");
  },
});
