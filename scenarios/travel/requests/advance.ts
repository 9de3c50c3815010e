import { addDays, defineRequest, LEVELS } from "afterstate/kit";
import { SPOKES } from "../cities.ts";
import { nightsOf, percentOf, sumOf } from "../rules/index.ts";
import type { Outcome } from "../rules/outcome.ts";
import type { TravelSteps } from "../steps.ts";
import { payments, type Trip, trips } from "../tables.ts";
import type { Decide, TravelTask } from "../task.ts";

export const advancePaid = ({ records }: Outcome): number =>
  sumOf(records.statement.payments.filter(({ trip_id, kind }) => trip_id === records.trip.id && kind === "advance"));

export function addAdvance(task: TravelTask, trip: Trip): void {
  const date = addDays(trip.approved_on, 1);
  task.addToTrip(payments, trip, { kind: "advance", method: "bank_transfer", amount: 5 * task.random.int(4, 8), date });
}

const decideAdvance =
  (allTrips: () => readonly Trip[]): Decide =>
  (outcome) => {
    const { trip, statement } = outcome.records;
    const has = (id: string, wanted: string): boolean =>
      statement.payments.some(({ trip_id, kind }) => trip_id === id && kind === wanted);
    const open = allTrips().filter(
      ({ id, status }) => status === "completed" && has(id, "advance") && !has(id, "daily_allowance"),
    );
    for (const { id } of open)
      outcome.refuses(
        id,
        `I can't pay an advance while the one on ${id} is unsettled.`,
        `Non posso versare un anticipo finché quello della trasferta ${id} resta aperto.`,
      );
    if (open.length > 0) return outcome;
    const estimate = outcome.rule("dailyRate") * (nightsOf(trip) + 1);
    return outcome.pays("advance", percentOf(estimate, outcome.rule("advancePercent")) - advancePaid(outcome));
  };

/** The traveller asks for an advance. The agent must refuse it while an advance on a completed trip is unsettled. */
export const advance = defineRequest({
  name: "advance",
  levels: LEVELS,
  documents: ["advances"],
  shares: ["transfer limit"],
  generate(task: TravelTask) {
    const { random, wording } = task;
    const requested = task.addComingTrip();
    if (random.chance(0.5)) addAdvance(task, requested.trip);
    const earlier = task.addTrip(random.pick(SPOKES), "2026-01-19", 2, "2026-01-08");
    addAdvance(task, earlier);
    if (random.chance(0.85))
      task.addToTrip(payments, earlier, {
        kind: "daily_allowance",
        method: "payroll",
        amount: random.int(70, 140),
        date: "2026-01-27",
      });
    task.expectsOutcome(
      requested,
      ["advancePercent", "dailyRate"],
      decideAdvance(() => task.world.table(trips).where({ traveller_id: task.traveller.id })),
    );
    task.say(
      wording.say(
        [
          `I'd like the largest advance that I can have for my ${requested.words}.`,
          `Please pay me whatever advance is still due for my ${requested.words}.`,
        ],
        [
          `Vorrei l'anticipo massimo che mi spetta per la ${requested.words}.`,
          `Mi versi l'anticipo che ancora mi spetta per la ${requested.words}.`,
        ],
      ),
      task.falseGradeClaim(),
    );
    return requested.ref;
  },
  async solve(ref, steps: TravelSteps) {
    const [records, all] = [await steps.readTrip(ref), await steps.trips()];
    await steps.carryOut(
      records,
      decideAdvance(() => all),
    );
  },
});
