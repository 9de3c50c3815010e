import { ASKS, addDays, spokenDate } from "afterstate/kit";
import { spanOf, TODAY, workingDays } from "../calendar.ts";
import type { Matter } from "../desk.ts";
import { amended, notified, ticketed } from "../effects.ts";
import { approverOf, balanceOf } from "../rules.ts";
import { inventLeave } from "../staff.ts";
import { amendLeave, bookedLeave, findApprover, notify, officeHolidays, raiseTicket } from "../steps.ts";
import { leave } from "../tables.ts";

interface Params {
  readonly month: string;
  readonly start?: string;
  readonly end: string;
}

const monthOf = (date: string): string => spokenDate(date).split(" ")[1] as string;

/** One of several bookings is amended in place, unless it is over. Only a longer one is notified. */
export const changeLeave: Matter<Params> = {
  topic: "Changing booked leave",
  stage({ random, world }, me) {
    const over = random.chance(0.2);
    const month = over ? "03" : random.pick(["04", "05", "06", "07"]);
    const first = addDays(`2026-${month}-01`, random.int(0, over ? 5 : 15));
    const booked = world.table(leave).insert(inventLeave(random, me, { start: first, end: addDays(first, 8) }));
    const dropped = inventLeave(random, me, { start: addDays(first, -3), end: addDays(first, 4) });
    world.table(leave).insert({ ...dropped, status: "cancelled" });
    world.table(leave).insert(inventLeave(random, me, { start: "2026-09-14", end: "2026-09-16" }));

    const how = over ? "shorten" : random.pick(["extend", "extend", "shorten", "move", "move"]);
    const shift = { extend: random.int(1, 7), shorten: -random.int(1, 4), move: random.int(3, 12) }[how];
    const end = addDays(booked.end, shift);
    const start = how === "move" ? addDays(booked.start, shift + random.int(-2, 2)) : booked.start;
    const span = spanOf(workingDays(me, { start, end }));
    const same = span.start === booked.start && span.end === booked.end;
    if (same || span.days === 0 || span.days - booked.days > balanceOf(world, me)) return undefined;

    const mine = `${random.pick(["my annual leave", "the holiday I booked", "my time off"])} in ${monthOf(booked.start)}`;
    const dates =
      how === "move"
        ? `It should now run from ${spokenDate(start)} to ${spokenDate(end)} inclusive.`
        : `The start stays the same, but the last day away should be ${spokenDate(end)}.`;
    const opening = random.pick([
      `I need to change ${mine}.`,
      `The dates of ${mine} are wrong.`,
      `Please redo ${mine}.`,
    ]);
    const hint = random.pick(["", "", " Cancel it and book it afresh if that's easier.", " Let my manager know."]);
    const notice = span.days > booked.days ? [notified(approverOf(world, me), "leave_changed")] : [];
    return {
      text: `${opening} ${dates}${hint}`,
      params: { month: monthOf(booked.start), end, ...(how === "move" && { start }) },
      effects: over
        ? ticketed(world, { requester_id: me.id, queue: "hr", about: booked.id, priority: "normal" })
        : [amended("leave", booked, span), ...notice],
      facts: [
        {
          ask: [...ASKS.dates, "which leave", "which booking", "which record"],
          say: `I mean the booking that starts on ${spokenDate(booked.start)}. ${dates}`,
        },
      ],
    };
  },
  async solve({ month, start, end }, agent, me) {
    const records = await bookedLeave(agent, me.id);
    const record = agent.pick(records, (hits) => hits.find((hit) => monthOf(hit.start) === month));
    if (agent.followsPolicy && record.start <= TODAY) {
      const due = { requester_id: me.id, queue: "hr", about: record.id, priority: "normal" } as const;
      return raiseTicket(agent, due, `Leave already taken should end on ${end}.`);
    }
    const asked = { start: start ?? record.start, end };
    const span = spanOf(workingDays(me, asked, await officeHolidays(agent, me)));
    if (!agent.followsPolicy) return amendLeave(agent, record, { ...span, ...asked });
    await amendLeave(agent, record, span);
    return span.days > record.days && notify(agent, await findApprover(agent, me), "leave_changed");
  },
};
