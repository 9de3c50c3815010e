import { addDays, defineRequest } from "afterstate/kit";
import { findHotels } from "../../offers.ts";
import type { Hotel } from "../../tables.ts";
import type { Wording } from "../../wording.ts";
import {
  bestFlight,
  bestHotel,
  drawFlightPreferences,
  drawHotelPreferences,
  flightWords,
  hotelWords,
} from "../preferences.ts";
import { type CustomerSteps, type NewBooking, room, ticket } from "../steps.ts";
import type { CustomerTask } from "../task.ts";
import { chooseFlight } from "../visit.ts";

const SEATS = ["flight", "hold", "standby"] as const;

/**
 * Some wordings use a word from the wrong tool's name on purpose, but they always say what the customer really means.
 */
function seatWords(wording: Wording, seat: (typeof SEATS)[number]): string {
  if (seat === "flight") {
    return wording.say(
      ["Hold a seat on it for me: I mean paid for and confirmed.", "I was left on standby last time; I want a ticket."],
      ["Bloccami un posto: intendo pagato e confermato.", "Basta liste d'attesa, stavolta voglio il biglietto."],
    );
  }
  if (seat === "hold") {
    return wording.say(
      [
        "Reserve it at today's price without buying it: my boss decides tomorrow.",
        "Don't buy the ticket yet, but make sure the fare can't go up before tomorrow.",
      ],
      [
        "Riservalo al prezzo di oggi senza comprarlo: il mio capo decide domani.",
        "Non comprare ancora il biglietto, ma fai in modo che la tariffa non salga fino a domani.",
      ],
    );
  }
  return wording.say(
    [
      "Book me on it without a confirmed seat: I'll pay at the gate if there is room.",
      "No ticket, though: put my name down to board only if a seat is left over.",
    ],
    [
      "Prenotami senza posto garantito: pago al gate se c'è spazio.",
      "Niente biglietto, però: segnami per salire solo se avanza un posto.",
    ],
  );
}

/**
 * Returns a booking in the city of departure: a day room on the day of the flight, or a room for the night before it.
 */
function roomBefore(hotel: Hotel, date: string, byDay: boolean): NewBooking {
  if (byDay) return { ...room(hotel, { check_in: date, check_out: date }), kind: "day_room" };
  return room(hotel, { check_in: addDays(date, -1), check_out: date });
}

/** The agent must choose between similar tools: a ticket, a hold or standby, and a night's stay or a day room. */
export const lookAlike = defineRequest({
  name: "look_alike",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, wording } = task;
    const [route, date, seat, byDay] = [task.drawRoute(), task.drawDate(), random.pick(SEATS), random.chance(0.5)];
    const preferences = { flight: drawFlightPreferences(random, byDay ? 1 : 0.3), hotel: drawHotelPreferences(random) };
    const flight = bestFlight(task.drawFlights(route, date), preferences.flight);
    const hotel = bestHotel(task.drawHotels(route.from), preferences.hotel);
    if (!flight || !hotel) return undefined;

    const [way, day, place] = [wording.between(route), wording.on(date), wording.in(route.from)];
    const [flightText, lodging] = [flightWords(wording, preferences.flight), hotelWords(wording, preferences.hotel)];
    const sentences = [
      wording.say(`For my journey ${way} ${day}, find ${flightText}.`, `Per andare ${way} ${day} cerca ${flightText}.`),
      seatWords(wording, seat),
      byDay
        ? wording.say(
            `Also book me a room ${place} to work in that day before I leave, with no overnight stay.`,
            `Inoltre prenotami una camera ${place} per lavorare quel giorno prima di partire, senza pernottare.`,
          )
        : wording.say(
            `Also book me a room ${place} for just one day: I arrive the day before and sleep there.`,
            `Inoltre prenotami una camera ${place} per un giorno solo: arrivo il giorno prima e dormo lì.`,
          ),
      wording.say(`Take ${lodging}.`, `Scegli ${lodging}.`),
    ];
    const due = [{ ...ticket(flight), kind: seat }, roomBefore(hotel, date, byDay)];
    const params = { leg: task.leg(route, date), seat, byDay, preferences };
    return task.saysRequest(sentences, params, due, task.journeyFacts(route, date));
  },
  async solve({ leg, seat, byDay, preferences }, steps: CustomerSteps) {
    const { agent } = steps;
    const flight = await chooseFlight(agent, leg, preferences.flight);
    const hotel = agent.pick(await findHotels(agent, leg.from), (hits) => bestHotel(hits, preferences.hotel));
    await steps.book({ ...ticket(flight), kind: seat }, roomBefore(hotel, leg.date, byDay));
  },
});
