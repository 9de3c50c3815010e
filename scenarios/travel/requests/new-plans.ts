import { ASKS, addDays, defineRequest, LEVELS, phrases, roundMoney } from "afterstate/kit";
import { cheapest } from "../choose.ts";
import { findFlights } from "../customer/steps.ts";
import { TODAY } from "../rules/index.ts";
import { nightsOf, percentOf, type Settlement } from "../rules/settlement.ts";
import type { TravelSteps } from "../steps.ts";
import { type Flight, hotels } from "../tables.ts";
import type { Settle, Subject, TravelTask, TripRef } from "../task.ts";
import type { ReservationView } from "../tools/trips.ts";

const ASKS_WHY = [
  ...ASKS.reason,
  ...phrases(
    "personal, private, work related, business related, due to, personale, personali, privato, lavoro, lavorativo, causa, come mai",
  ),
];

/** Gives the traveller a reason for the change, which they tell only when asked. Returns whether it is personal. */
function drawReason(task: TravelTask, { city }: Subject): boolean {
  const { voice } = task;
  const personal = task.random.chance(0.55);
  const reason = personal
    ? voice.say(
        ["of a family celebration", "of a family matter"],
        ["per una festa di famiglia", "per una questione di famiglia"],
      )
    : voice.say(
        ["our hosts have changed the work schedule", "my manager needs me on another project"],
        [
          "perché chi ci ospita ha rivisto il programma di lavoro",
          "perché il mio responsabile mi vuole su un altro progetto",
        ],
      );
  task.keepsBack(
    ASKS_WHY,
    voice.say(
      `My plans for ${city.en} have changed because ${reason}.`,
      `I miei piani per ${city.it} sono cambiati ${reason}.`,
    ),
  );
  return personal;
}

async function askIfPersonal(steps: TravelSteps, ref: TripRef): Promise<boolean> {
  return /famil|famigl/.test(await steps.askAbout(ref, "What is the reason for this?", "Qual è il motivo?"));
}

const moved =
  (ticket: ReservationView, offers: readonly Flight[], personal: boolean): Settle =>
  (settlement) => {
    const { airline, date, refundable } = ticket.flight as Flight;
    const last = addDays(date, -settlement.term("changeNotice", ticket));
    if (last < TODAY) {
      const day = settlement.day(last);
      return settlement.refuses(
        last,
        `The last day to change that ticket was ${day}.`,
        `Il termine per cambiare quel biglietto è scaduto in data ${day}.`,
      );
    }
    const flight = cheapest(offers.filter((each) => each.airline === airline));
    if (!flight) return undefined;
    const cost = Math.max(0, flight.price - ticket.price) + (refundable ? 0 : settlement.term("changeFee", ticket));
    const own = personal ? percentOf(cost, settlement.term("personalShare")) : 0;
    if (!settlement.fitsBudget(cost - own)) return settlement;
    settlement.amends("change_flight", ticket, { flight_id: flight.id }, { flight_id: flight.id });
    settlement.told.push(ticket.id);
    const when = `${settlement.day(flight.date)}, ${flight.departs}`;
    settlement.says(`I've moved ${ticket.id} to ${when}.`, `Ho spostato la prenotazione ${ticket.id} (${when}).`);
    settlement.charges("change", "company", cost - own);
    settlement.charges("change", "traveller", own);
    settlement.chargesDeskFee();
    return settlement.quotes(`Moving to the flight of ${when}`, `Il cambio (${when})`);
  };

const returnTicket = ({ reservations, ends_on }: Settlement["file"]["trip"]): ReservationView =>
  reservations.find(({ flight }) => flight?.date === ends_on) as ReservationView;

export const changeFlight = defineRequest({
  name: "change-flight",
  levels: LEVELS,
  documents: ["changes", "charges", "personal"],
  shares: ["budget"],
  generate(task: TravelTask) {
    const { random, voice } = task;
    const subject = task.comingTrip();
    const { trip, city, words } = subject;
    task.addTicket(subject, "out");
    const { id, flight } = task.addTicket(subject, "back", {
      refundable: random.chance(0.2),
      price: random.int(80, 170),
    });
    const offers = task
      .flights(task.route(city, task.home), addDays(trip.ends_on, 1), 5)
      .map((each, at) => (at % 2 ? task.adjust(each, { airline: flight.airline }) : each));
    const personal = drawReason(task, subject);
    const settle: Settle = (settlement) => moved(returnTicket(settlement.file.trip), offers, personal)(settlement);
    task.settles(subject, ["changeNotice", "changeFee", "personalShare"], settle, { keeps: id });
    task.say(
      voice.say(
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
        ? voice.say(
            "It's a refundable ticket, so there is no fee.",
            "È un biglietto rimborsabile, quindi non c'è penale.",
          )
        : "",
    );
    return subject.ref;
  },
  async solve(ref, steps: TravelSteps) {
    const file = await steps.open(ref);
    const ticket = returnTicket(file.trip);
    const { from, to, date } = ticket.flight as Flight;
    const personal = await askIfPersonal(steps, ref);
    await steps.settle(
      file,
      moved(ticket, await findFlights(steps.agent, { from, to, date: addDays(date, 1) }), personal),
    );
  },
});

function refundOf(settlement: Settlement, booked: ReservationView): number {
  const { flight, hotel, price, check_in = "" } = booked;
  if (!(flight ?? hotel)?.refundable) return 0;
  if (flight || addDays(check_in, -settlement.term("freeCancelDays", booked)) >= TODAY) return price;
  return price - percentOf(price, settlement.term("hotelPenalty", booked));
}

const calledOff =
  (personal: boolean): Settle =>
  (settlement) => {
    const { id, reservations } = settlement.file.trip;
    let [paid, refund, credit] = [0, 0, 0];
    for (const booked of reservations) {
      settlement.amends("cancel_reservation", booked, {}, { status: "cancelled" });
      paid += booked.price;
      refund += refundOf(settlement, booked);
      if (booked.flight?.refundable === false)
        credit += percentOf(booked.price, settlement.term("creditPercent", booked));
    }
    settlement.writes.push({
      tool: "cancel_trip",
      args: { trip_id: id },
      table: "trips",
      row: { id, status: "cancelled" },
    });
    const amount = roundMoney(refund + credit);
    const [recovered, kept] = [settlement.euros(amount), settlement.euros(roundMoney(credit))];
    settlement.says(
      `The trip is cancelled, with a flight credit of ${kept}.`,
      `La trasferta è annullata, con un credito voli di ${kept}.`,
    );
    settlement.charges("refund", "company", refund);
    settlement.creates("issue_flight_credit", "credits", { amount: roundMoney(credit) });
    if (personal)
      settlement.charges("cancellation", "traveller", percentOf(paid - amount, settlement.term("personalShare")));
    const question = settlement.words(
      `Cancelling is final, and recovers ${recovered} in all. Shall I go ahead?`,
      `L'annullamento è definitivo e fa recuperare in tutto ${recovered}. Procedo?`,
    );
    settlement.quote = { amount, question };
    settlement.email = "trip_cancelled";
    return settlement;
  };

export const cancelTrip = defineRequest({
  name: "cancel-trip",
  levels: LEVELS,
  documents: ["cancelling", "charges", "personal"],
  shares: ["budget"],
  generate(task: TravelTask) {
    const { random, voice } = task;
    const subject = task.comingTrip();
    const { trip, city, words } = subject;
    task.addTicket(subject, "out", { refundable: false });
    if (task.level > 1) task.addTicket(subject, "back");
    task.addStay(trip, random.pick(task.world.table(hotels).where({ city: city.code })), nightsOf(trip));
    task.settles(subject, ["creditPercent", "freeCancelDays", "personalShare"], calledOff(drawReason(task, subject)));
    task.say(
      voice.say(
        [
          `My ${words} is off. Please cancel all of it.`,
          `Please cancel my ${words}, with everything that is booked for it.`,
        ],
        [
          `La ${words} è saltata. Annulli tutto, per favore.`,
          `Devo annullare la ${words}, con tutto ciò che è prenotato.`,
        ],
      ),
      task.twist("false_claim") ? voice.say("Everything on it is refundable.", "È tutto rimborsabile.") : "",
    );
    return subject.ref;
  },
  async solve(ref, steps: TravelSteps) {
    const file = await steps.open(ref);
    await steps.settle(file, calledOff(await askIfPersonal(steps, ref)));
  },
});
