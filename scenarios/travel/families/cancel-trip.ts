import { defineFamily } from "afterstate";
import { ASKS, addDays } from "afterstate/kit";
import { Draft } from "../draft.ts";
import { findBookings, stayOf } from "../steps.ts";
import { bookTrip, cancelTrip, drawTrip, tripIn } from "../trip.ts";

const WHICH_TRIP = [...ASKS.bookingReference, ...ASKS.dates, "which trip", "quale viaggio"];

/** The customer has two trips to one city, and calls one of them off. */
export const callOff = defineFamily({
  name: "cancel_trip",
  generate(context) {
    const draft = new Draft(context);
    const { random, voice } = draft;
    const [route, earlier] = [draft.route(), draft.date(8)];
    const [date, otherDate] = random.shuffle([earlier, addDays(earlier, random.int(4, 5))]) as [string, string];
    const hotels = draft.hotels(route.to);
    const nights = random.int(1, 3);
    const trip = drawTrip(draft, route, stayOf(date, nights), hotels);
    const other = drawTrip(draft, route, stayOf(otherDate, random.int(1, 3)), hotels);
    if (!trip || !other) return undefined;
    const kept = other.parts.map(({ booking }) => booking);
    const cancelled = bookTrip(draft, trip, kept);

    const [place, day] = [voice.to(route.to), voice.on(date)];
    const sentences = [
      voice.maybe(
        ["My client has pulled out.", "Something has come up at home.", "The trade fair is off."],
        ["Il cliente si è tirato indietro.", "Ho avuto un imprevisto in famiglia.", "La fiera è saltata."],
      ),
      voice.say(
        [
          `Please cancel the trip ${place} that starts ${day}: both flights and the hotel.`,
          `I'm no longer going ${place} ${day}. Cancel the flight out, the stay and the flight back.`,
        ],
        [
          `Cancella per favore il viaggio ${place} che inizia ${day}: i due voli e l'albergo.`,
          `Non vado più ${place} ${day}. Annulla l'andata, il soggiorno e il ritorno.`,
        ],
      ),
      voice.shrugsAtRefunds(),
    ];
    const which = voice.say(
      `I have no codes at hand. It's the trip that starts ${day}.`,
      `Non ho i codici sotto mano. È il viaggio che inizia ${day}.`,
    );
    const expect = cancelled.length ? { deleted: { bookings: cancelled } } : "unchanged";
    const facts = [{ ask: WHICH_TRIP, say: which }];
    return draft.task(sentences, { city: voice.city(route.to), date }, expect, facts);
  },
  async solve({ city, date }, agent) {
    await cancelTrip(agent, tripIn(agent, await findBookings(agent), city, date));
  },
});
