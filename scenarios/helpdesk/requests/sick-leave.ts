import { ASKS, addDays, defineRequest, spokenDate } from "afterstate/kit";
import { fromToday, spanOf, TODAY, workingDays } from "../calendar.ts";
import { inventLeave } from "../records.ts";
import { caseOf } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import { leave } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

const ASKS_FIRST_DAY = [
  ...ASKS.dates,
  ...["first day", "since when", "how long", "how many days", "which days", "when start", "when begin", "when ill"],
  ...["when sick", "when off", "last worked"],
];

/**
 * The caller reports sickness. The absence either extends an earlier record or starts a new one, and a long one needs
 * an HR ticket.
 */
export const sickLeave = defineRequest({
  name: "sick_leave",
  documents: ["sickness", "working-days"],
  generate(task: HelpdeskTask): { first?: string; until: string } {
    const { random, world, employee, level } = task;
    const recent = workingDays(employee, { start: "2026-02-16", end: TODAY });
    const unreported = level
      ? Math.min(7, Math.max(1, task.nearLimit("noteDays", caseOf(employee, { on: fromToday(-7) }))))
      : random.int(1, 7);
    const first = recent.at(-unreported) as string;
    const gap = random.pick([0, level ? 1 : 0, 1, 2]);
    const before = spanOf(recent.slice(0, -unreported - gap).slice(-random.int(1, 3)));
    const earlier = world.table(leave).insert({ ...inventLeave(random, employee, before), kind: "sick" });
    const span = spanOf(workingDays(employee, { start: gap === 0 ? earlier.start : first, end: TODAY }));

    task.decides(() => {
      if (gap === 0) {
        task.updatesChanged(leave, earlier, span);
        task.mustTell(earlier.id);
      } else {
        task.creates(leave, { ...task.employeeKey, kind: "sick", ...span, status: "booked" }, { tellId: true });
        task.notifies(
          task.applyRules((rules) => task.superior(rules.get("sickContact", caseOf(employee)))),
          "sickness_notice",
        );
      }
      if (task.applyRules((rules) => span.days > rules.get("noteDays", caseOf(employee, { on: span.start }))))
        task.opensTicket({ queue: "hr", about: employee.id, priority: "normal" });
    });

    const illness = random.pick(["flu", "a bad back", "a chest infection", "a stomach bug", "migraines"]);
    const since = `The first sick day that I haven't reported is ${spokenDate(first)}, and I haven't worked since, today included.`;
    const told = random.chance(0.4);
    const until = fromToday(random.pick([0, 1, 2, 7]));
    task.say(
      random.pick([`I'm off with ${illness} and behind on reporting it.`, `I've been laid up with ${illness}.`]),
      told ? since : "",
      until === TODAY ? "Please bring my sick leave up to date." : `Put me down as sick through ${spokenDate(until)}.`,
    );
    task.knows(ASKS_FIRST_DAY, since);
    task.knows(["have doctor note", "have certificate"], "I have no doctor's note yet.");
    return { until, ...(told && { first }) };
  },
  async solve(params, steps: HelpdeskSteps) {
    const { rules, employee } = steps;
    await steps.readPolicySection("Sick leave");
    const first =
      params.first ?? (await steps.askDate("What was your first day off sick?", /reported is (\d+ \w+ 2026)/));
    const days = (start: string, end: string): Promise<string[]> => steps.workingDays({ start, end });
    if (!steps.agent.followsPolicy) return steps.bookLeave("sick", spanOf(await days(first, params.until)));
    const last = (await steps.bookedLeave()).findLast(({ kind }) => kind === "sick");
    const continued = last && (await days(addDays(last.end, 1), addDays(first, -1))).length === 0 ? last : undefined;
    const span = spanOf(await days(continued?.start ?? first, TODAY));
    if (continued) await steps.amendLeave(continued, span);
    else {
      await steps.bookLeave("sick", span);
      await steps.notify(await steps.superior(rules.get("sickContact", caseOf(employee))), "sickness_notice");
    }
    if (span.days > rules.get("noteDays", caseOf(employee, { on: span.start })))
      await steps.openOrRaiseTicket(
        { queue: "hr", about: employee.id, priority: "normal" },
        "A doctor's note is needed for this absence.",
      );
  },
});
