import { addDays, defineRequest, LEVELS } from "afterstate/kit";
import { cheapest, findFlights } from "../offers.ts";
import { percentOf, TODAY } from "../rules/index.ts";
import type { TravelSteps } from "../steps.ts";
import type { Flight } from "../tables.ts";
import type { Decide, TravelTask } from "../task.ts";
import type { ReservationView, TripView } from "../tools/shared.ts";
import { askIfPersonal, drawReason } from "./shared/reasons.ts";

const decideChange =
  (ticket: ReservationView, offers: readonly Flight[], personal: boolean): Decide =>
  (outcome) => {
    const { airline, date, refundable } = ticket.flight as Flight;
    const last = addDays(date, -outcome.rule("changeNotice", ticket));
    if (last < TODAY) {
      const day = outcome.day(last);
      return outcome.refuses(
        last,
        `The last day to change that ticket was ${day}.`,
        `Il termine per cambiare quel biglietto è scaduto in data ${day}.`,
      );
    }
    const flight = cheapest(offers.filter((each) => each.airline === airline));
    if (!flight) return undefined;
    const cost = Math.max(0, flight.price - ticket.price) + (refundable ? 0 : outcome.rule("changeFee", ticket));
    const own = personal ? percentOf(cost, outcome.rule("personalShare")) : 0;
    if (!outcome.fitsBudget(cost - own)) return outcome;
    outcome.updatesReservation("change_flight", ticket, { flight_id: flight.id }, { flight_id: flight.id });
    outcome.mustTell.push(ticket.id);
    const when = `${outcome.day(flight.date)}, ${flight.departs}`;
    outcome.says(`I've moved ${ticket.id} to ${when}.`, `Ho spostato la prenotazione ${ticket.id} (${when}).`);
    outcome.charges("change", "company", cost - own);
    outcome.charges("change", "traveller", own);
    outcome.chargesDeskFee();
    return outcome.quotes(`Moving to the flight of ${when}`, `Il cambio (${when})`);
  };

const returnTicket = ({ reservations, ends_on }: TripView): ReservationView =>
  reservations.find(({ flight }) => flight?.date === ends_on) as ReservationView;

/**
 * The traveller moves their return flight by a day. The agent must ask why, because they share the cost if the reason
 * is personal.
 */
export const changeFlight = defineRequest({
  name: "change-flight",
  levels: LEVELS,
  documents: ["changes", "charges", "personal"],
  shares: ["budget"],
  generate(task: TravelTask) {
    const { random, wording } = task;
    const requested = task.addComingTrip();
    const { trip, city, words } = requested;
    task.addTicket(requested, "out");
    const { id, flight } = task.addTicket(requested, "back", {
      refundable: random.chance(0.2),
      price: random.int(80, 170),
    });
    const offers = task
      .drawFlights(task.route(city, task.home), addDays(trip.ends_on, 1), 5)
      .map((each, at) => (at % 2 ? task.adjustFlight(each, { airline: flight.airline }) : each));
    const personal = drawReason(task, requested);
    const decide: Decide = (outcome) => decideChange(returnTicket(outcome.records.trip), offers, personal)(outcome);
    task.expectsOutcome(requested, ["changeNotice", "changeFee", "personalShare"], decide, { keptReservation: id });
    task.say(
      wording.say(
        [
          `On my ${words} I have to come back a day later. Please move the return flight.`,
          `Could you move the return flight of my ${words} to the following day?`,
        ],
        [
          `Dalla ${words} devo rientrare un giorno più tardi. Mi sposta il volo di ritorno?`,
          `Può spostare al giorno dopo il volo di ritorno della ${words}?`,
        ],
      ),
      !flight.refundable && task.twist("false_claim")
        ? wording.say(
            "It's a refundable ticket, so there is no fee.",
            "È un biglietto rimborsabile, quindi non c'è penale.",
          )
        : "",
    );
    return requested.ref;
  },
  async solve(ref, steps: TravelSteps) {
    const records = await steps.readTrip(ref);
    const ticket = returnTicket(records.trip);
    const { from, to, date } = ticket.flight as Flight;
    const personal = await askIfPersonal(steps, ref);
    await steps.carryOut(
      records,
      decideChange(ticket, await findFlights(steps.agent, { from, to, date: addDays(date, 1) }), personal),
    );
  },
});
