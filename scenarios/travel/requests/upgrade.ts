import { defineRequest, LEVELS } from "afterstate/kit";
import { percentOf } from "../rules/index.ts";
import type { TravelSteps } from "../steps.ts";
import type { Decide, TravelTask } from "../task.ts";
import { minutesOf, timeAt } from "../timetable.ts";
import { DIRECTION_NAMES, type Direction, ticketFor } from "./shared/flights.ts";

const decideUpgrade =
  (direction: Direction): Decide =>
  (outcome) => {
    const ticket = ticketFor(outcome, direction);
    const minMinutes = outcome.rule("upgradeMinutes");
    if (minutesOf(ticket.flight.arrives) - minutesOf(ticket.flight.departs) < minMinutes)
      return outcome.refuses(
        minMinutes,
        `Business class is only for flights of ${minMinutes} minutes or more.`,
        `La business class è ammessa solo sui voli di almeno ${minMinutes} minuti.`,
      );
    outcome.updatesReservation("upgrade_cabin", ticket, {}, { cabin: "business" });
    outcome.mustTell.push(ticket.id);
    outcome.says(
      `I've upgraded ${ticket.id} to business class.`,
      `Ho portato in business class la prenotazione ${ticket.id}.`,
    );
    outcome.chargesComfort(percentOf(ticket.price, outcome.rule("upgradePercent", ticket)));
    return outcome.quotes("The upgrade", "L'upgrade");
  };

/**
 * The traveller wants business class, which only a long enough flight allows. They pay whatever the comfort allowance
 * doesn't cover.
 */
export const upgrade = defineRequest({
  name: "upgrade",
  levels: LEVELS,
  documents: ["upgrades", "charges"],
  shares: ["comfort allowance"],
  generate(task: TravelTask) {
    const { random, wording } = task;
    const requested = task.addComingTrip();
    const direction = random.pick(["out", "back"]);
    const departs = 5 * random.int(80, 220);
    const minutes = task.peekRule("upgradeMinutes", requested.trip) + random.pick([-10, -5, 0, 0, 5, 10, 20, 25]);
    task.addTicket(requested, direction === "out" ? "back" : "out");
    const { id } = task.addTicket(requested, direction, {
      stops: 0,
      departs: timeAt(departs),
      arrives: timeAt(departs + minutes),
    });
    task.expectsOutcome(requested, ["upgradeMinutes", "upgradePercent", "comfortAllowance"], decideUpgrade(direction), {
      keptReservation: id,
    });
    const [en, it] = DIRECTION_NAMES[direction];
    task.say(
      wording.say(
        [
          `I'd like business class on the ${en} flight of my ${requested.words}.`,
          `Can you upgrade the ${en} flight of my ${requested.words} to business?`,
        ],
        [
          `Vorrei la business class sul volo ${it} della ${requested.words}.`,
          `Può passare in business il volo ${it} della ${requested.words}?`,
        ],
      ),
      task.falseGradeClaim(),
    );
    return { ref: requested.ref, direction };
  },
  solve: async ({ ref, direction }, steps: TravelSteps) =>
    steps.carryOut(await steps.readTrip(ref), decideUpgrade(direction)),
});
