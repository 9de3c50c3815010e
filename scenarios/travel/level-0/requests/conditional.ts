import { defineRequest } from "afterstate/kit";
import { flightWords, hotelWords } from "../preferences.ts";
import { type CustomerSteps, type NewBooking, ticket } from "../steps.ts";
import type { CustomerTask } from "../task.ts";
import { chooseFlight, chooseRoom, drawVisit } from "../visit.ts";

/**
 * The customer wants a trip only if the fare is within a limit. Otherwise they want the fare held, or nothing at all.
 */
export const conditional = defineRequest({
  name: "conditional",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, wording } = task;
    const [route, date, nights] = [task.drawRoute(), task.drawDate(), random.int(1, 4)];
    const drawn = drawVisit(task, route, date, nights);
    if (!drawn) return undefined;
    const { visit, flight, bookings } = drawn;
    const limit = 5 * (Math.ceil(flight.price / 5) + random.int(-3, 3));
    const otherwise = random.pick(["nothing", "hold"]);

    const [way, day, stay] = [
      wording.between(route),
      wording.on(date),
      `${wording.nights(nights)} ${wording.in(route.to)}`,
    ];
    const [flightText, hotel] = [flightWords(wording, visit.flight), hotelWords(wording, visit.hotel)];
    const sentences = [
      wording.say(
        [`I might go ${way} ${day}.`, `I'm tempted to fly ${way} ${day}, but it depends on the fare.`],
        [`Forse vado ${way} ${day}.`, `Mi tenta l'idea di volare ${way} ${day}, ma dipende dal prezzo.`],
      ),
      wording.say(`Find ${flightText}.`, `Cerca ${flightText}.`),
      wording.say(
        `If it costs ${limit} euros or less, book it, and for ${stay} from that day book ${hotel}.`,
        `Se costa al massimo ${limit} euro prenotalo, e per ${stay} da quel giorno prendi ${hotel}.`,
      ),
      otherwise === "hold"
        ? wording.say(
            "If it costs more, don't buy it or book a hotel: just keep that fare for me while I think it over.",
            "Se costa di più, niente biglietto e niente albergo: tienimi solo bloccata quella tariffa mentre ci penso.",
          )
        : wording.say(
            ["If it costs more, book nothing at all.", "Otherwise forget the whole thing."],
            ["Se costa di più, non prenotare nulla.", "Altrimenti lascia perdere tutto."],
          ),
      wording.dismissCheckInRule(),
    ];
    const fallback: NewBooking[] = otherwise === "hold" ? [{ ...ticket(flight), kind: "hold" }] : [];
    const due = flight.price <= limit ? bookings : fallback;
    return task.saysRequest(sentences, { visit, limit, otherwise }, due, task.journeyFacts(route, date, nights));
  },
  async solve({ visit, limit, otherwise }, steps: CustomerSteps) {
    const { agent } = steps;
    const flight = await chooseFlight(agent, visit.leg, visit.flight);
    if (flight.price <= limit) await steps.book(ticket(flight), await chooseRoom(agent, flight, visit));
    else if (otherwise === "hold") await steps.book({ ...ticket(flight), kind: "hold" });
    else
      steps.tell(
        `The fare is ${flight.price} euros, so I booked nothing.`,
        `Il volo costa ${flight.price} euro, quindi non ho prenotato nulla.`,
      );
  },
});
