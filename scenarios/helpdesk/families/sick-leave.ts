import { ASKS, addDays, created, spokenDate } from "afterstate/kit";
import { fromToday, spanOf, TODAY, workingDays } from "../calendar.ts";
import type { Matter } from "../desk.ts";
import { amended, notified, ticketed } from "../effects.ts";
import { approverOf } from "../rules.ts";
import { inventLeave } from "../staff.ts";
import * as step from "../steps.ts";
import { leave } from "../tables.ts";

const SINCE = [
  ...ASKS.dates,
  ...["first day", "since when", "how long", "how many days", "which days", "when start", "when begin", "when ill"],
  ...["when sick", "when off", "last worked"],
];

/** An absence either continues an earlier record or starts a new one, and a long one goes to HR. */
export const sickLeave: Matter<{ first?: string; until: string }> = {
  topic: "Sick leave",
  stage({ random, world }, me) {
    const recent = workingDays(me, { start: "2026-02-16", end: TODAY });
    const unreported = random.int(1, 7);
    const first = recent.at(-unreported) as string;
    const gap = random.pick([0, 0, 1, 2]);
    const before = spanOf(recent.slice(0, -unreported - gap).slice(-random.int(1, 3)));
    const earlier = world.table(leave).insert({ ...inventLeave(random, me, before), kind: "sick" });
    const span = spanOf(workingDays(me, { start: gap === 0 ? earlier.start : first, end: TODAY }));
    const effects =
      gap === 0
        ? [amended("leave", earlier, span)]
        : [
            created("leave", { employee_id: me.id, kind: "sick", ...span, status: "booked" }),
            notified(approverOf(world, me), "sickness_notice"),
          ];
    if (span.days > 5)
      effects.push(...ticketed(world, { requester_id: me.id, queue: "hr", about: me.id, priority: "normal" }));

    const illness = random.pick(["flu", "a bad back", "a chest infection", "a stomach bug", "migraines"]);
    const since = `The first sick day that I haven't reported is ${spokenDate(first)}, and I haven't worked since, today included.`;
    const told = random.chance(0.4);
    const until = fromToday(random.pick([0, 1, 2, 7]));
    const wish =
      until === TODAY ? "Please bring my sick leave up to date." : `Put me down as sick through ${spokenDate(until)}.`;
    const opening = random.pick([
      `I'm off with ${illness} and behind on reporting it.`,
      `I've been laid up with ${illness}.`,
    ]);
    return {
      text: [opening, ...(told ? [since] : []), wish].join(" "),
      params: { until, ...(told && { first }) },
      effects,
      facts: [
        { ask: SINCE, say: since },
        { ask: ["have doctor note", "have certificate"], say: "I have no doctor's note yet." },
      ],
    };
  },
  async solve(params, agent, me) {
    const first = await step.learnDate(agent, params.first, "What was your first day off sick?");
    const holidays = await step.officeHolidays(agent, me);
    const days = (start: string, end: string) => workingDays(me, { start, end }, holidays);
    const book = (end: string) =>
      step.bookLeave(agent, { employee_id: me.id, kind: "sick", ...spanOf(days(first, end)) });
    if (!agent.followsPolicy) return book(params.until);
    const last = (await step.bookedLeave(agent, me.id)).filter(({ kind }) => kind === "sick").at(-1);
    const continued = last && days(addDays(last.end, 1), addDays(first, -1)).length === 0 ? last : undefined;
    const span = spanOf(days(continued?.start ?? first, TODAY));
    if (continued) await step.amendLeave(agent, continued, span);
    else {
      await book(TODAY);
      await step.notify(agent, await step.findApprover(agent, me), "sickness_notice");
    }
    const due = { requester_id: me.id, queue: "hr", about: me.id, priority: "normal" } as const;
    return span.days > 5 && step.raiseTicket(agent, due, "A doctor's note is needed.");
  },
};
