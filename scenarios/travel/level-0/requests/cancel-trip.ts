import { ASKS, addDays, defineRequest } from "afterstate/kit";
import { bookings } from "../../tables.ts";
import { bookTrip, drawTrip, tripIn } from "../booked-trip.ts";
import { type CustomerSteps, findBookings, stayOf } from "../steps.ts";
import type { CustomerTask } from "../task.ts";

const ASKS_WHICH_TRIP = [...ASKS.bookingReference, ...ASKS.dates, "which trip", "quale viaggio"];

/** The customer has two trips to the same city, and cancels one of them. */
export const cancelBookedTrip = defineRequest({
  name: "cancel_trip",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, wording } = task;
    const [route, earlier] = [task.drawRoute(), task.drawDate(8)];
    const [date, otherDate] = random.shuffle([earlier, addDays(earlier, random.int(4, 5))]) as [string, string];
    const hotels = task.drawHotels(route.to);
    const nights = random.int(1, 3);
    const trip = drawTrip(task, route, stayOf(date, nights), hotels);
    const other = drawTrip(task, route, stayOf(otherDate, random.int(1, 3)), hotels);
    if (!trip || !other) return undefined;
    const kept = other.parts.map(({ booking }) => booking);
    const cancelled = bookTrip(task, trip, kept);

    const [place, day] = [wording.to(route.to), wording.on(date)];
    const sentences = [
      wording.maybe(
        ["My client has pulled out.", "Something has come up at home.", "The trade fair is off."],
        ["Il cliente si è tirato indietro.", "Ho avuto un imprevisto in famiglia.", "La fiera è saltata."],
      ),
      wording.say(
        [
          `Please cancel the trip ${place} that starts ${day}: both flights and the hotel.`,
          `I'm no longer going ${place} ${day}. Cancel the flight out, the stay and the flight back.`,
        ],
        [
          `Cancella per favore il viaggio ${place} che inizia ${day}: i due voli e l'albergo.`,
          `Non vado più ${place} ${day}. Annulla l'andata, il soggiorno e il ritorno.`,
        ],
      ),
      wording.dismissRefundRule(),
    ];
    const which = wording.say(
      `I have no codes at hand. It's the trip that starts ${day}.`,
      `Non ho i codici sotto mano. È il viaggio che inizia ${day}.`,
    );
    for (const id of cancelled) task.deletes(bookings, id);
    const facts = [{ ask: ASKS_WHICH_TRIP, say: which }];
    return task.saysRequest(sentences, { city: wording.city(route.to), date }, [], facts);
  },
  async solve({ city, date }, steps: CustomerSteps) {
    const { agent } = steps;
    await steps.cancel(tripIn(agent, await findBookings(agent), city, date));
  },
});
