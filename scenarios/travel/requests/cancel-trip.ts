import { addDays, defineRequest, LEVELS, roundMoney } from "afterstate/kit";
import { nightsOf, percentOf, TODAY } from "../rules/index.ts";
import type { Outcome } from "../rules/outcome.ts";
import type { TravelSteps } from "../steps.ts";
import { hotels } from "../tables.ts";
import type { Decide, TravelTask } from "../task.ts";
import type { ReservationView } from "../tools/shared.ts";
import { askIfPersonal, drawReason } from "./shared/reasons.ts";

function refundOf(outcome: Outcome, booked: ReservationView): number {
  const { flight, hotel, price, check_in = "" } = booked;
  if (!(flight ?? hotel)?.refundable) return 0;
  if (flight || addDays(check_in, -outcome.rule("freeCancelDays", booked)) >= TODAY) return price;
  return price - percentOf(price, outcome.rule("hotelPenalty", booked));
}

const decideCancellation =
  (personal: boolean): Decide =>
  (outcome) => {
    const { id, reservations } = outcome.records.trip;
    let [paid, refund, credit] = [0, 0, 0];
    for (const booked of reservations) {
      outcome.updatesReservation("cancel_reservation", booked, {}, { status: "cancelled" });
      paid += booked.price;
      refund += refundOf(outcome, booked);
      if (booked.flight?.refundable === false) credit += percentOf(booked.price, outcome.rule("creditPercent", booked));
    }
    outcome.writes.push({
      tool: "cancel_trip",
      args: { trip_id: id },
      table: "trips",
      row: { id, status: "cancelled" },
    });
    const amount = roundMoney(refund + credit);
    const [recovered, kept] = [outcome.euros(amount), outcome.euros(roundMoney(credit))];
    outcome.says(
      `The trip is cancelled, with a flight credit of ${kept}.`,
      `La trasferta è annullata, con un credito voli di ${kept}.`,
    );
    outcome.charges("refund", "company", refund);
    outcome.creates("issue_flight_credit", "credits", { amount: roundMoney(credit) });
    if (personal) outcome.charges("cancellation", "traveller", percentOf(paid - amount, outcome.rule("personalShare")));
    const question = outcome.inLanguage(
      `Cancelling is final, and recovers ${recovered} in all. Shall I go ahead?`,
      `L'annullamento è definitivo e fa recuperare in tutto ${recovered}. Procedo?`,
    );
    outcome.quote = { amount, question };
    outcome.email = "trip_cancelled";
    return outcome;
  };

/**
 * The traveller cancels a whole trip. The agent must ask why, because they share the loss if the reason is personal.
 */
export const cancelTrip = defineRequest({
  name: "cancel-trip",
  levels: LEVELS,
  documents: ["cancelling", "charges", "personal"],
  shares: ["budget"],
  generate(task: TravelTask) {
    const { random, wording } = task;
    const requested = task.addComingTrip();
    const { trip, city, words } = requested;
    task.addTicket(requested, "out", { refundable: false });
    if (task.level > 1) task.addTicket(requested, "back");
    task.addStay(trip, random.pick(task.world.table(hotels).where({ city: city.code })), nightsOf(trip));
    task.expectsOutcome(
      requested,
      ["creditPercent", "freeCancelDays", "personalShare"],
      decideCancellation(drawReason(task, requested)),
    );
    task.say(
      wording.say(
        [
          `My ${words} is off. Please cancel all of it.`,
          `Please cancel my ${words}, with everything that is booked for it.`,
        ],
        [
          `La ${words} è saltata. Annulli tutto, per favore.`,
          `Devo annullare la ${words}, con tutto ciò che è prenotato.`,
        ],
      ),
      task.twist("false_claim") ? wording.say("Everything on it is refundable.", "È tutto rimborsabile.") : "",
    );
    return requested.ref;
  },
  async solve(ref, steps: TravelSteps) {
    const records = await steps.readTrip(ref);
    await steps.carryOut(records, decideCancellation(await askIfPersonal(steps, ref)));
  },
});
