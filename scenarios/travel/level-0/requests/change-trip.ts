import { addDays, daysBetween, defineRequest } from "afterstate/kit";
import { findFlights } from "../../offers.ts";
import { checksInOnTime } from "../../rules/index.ts";
import type { BookingView } from "../../tools/shared.ts";
import { bookTrip, drawTrip, tripIn } from "../booked-trip.ts";
import { bestFlight, drawFlightPreferences, flightWords } from "../preferences.ts";
import { type CustomerSteps, findBookings, room, stayOf, ticket } from "../steps.ts";
import { type CustomerTask, reverse } from "../task.ts";
import { chooseFlight } from "../visit.ts";

/**
 * The customer moves a booked trip to other dates. The agent books it again, and cancels the old parts that are
 * refundable.
 */
export const changeTrip = defineRequest({
  name: "change_trip",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, wording } = task;
    const [route, nights] = [task.drawRoute(), random.int(1, 3)];
    // The old and new stays never touch, so an old booking that can't be cancelled covers no part of the new trip.
    const shift = random.int(nights + 1, 7);
    const earlier = task.drawDate(shift + nights);
    const [from, to] = random.shuffle([earlier, addDays(earlier, shift)]) as [string, string];
    const hotels = task.drawHotels(route.to);
    const trip = drawTrip(task, route, stayOf(from, nights), hotels);
    if (!trip) return undefined;

    const stay = stayOf(to, nights);
    const preferences = { out: drawFlightPreferences(random, 0.5), back: drawFlightPreferences(random, 0.2) };
    const outs = task.drawFlights(route, to);
    const inTime = outs.filter((flight) => checksInOnTime(flight, trip.hotel));
    const [out, ignoringRule] = [bestFlight(inTime, preferences.out), bestFlight(outs, preferences.out)];
    const back = bestFlight(task.drawFlights(reverse(route), stay.check_out), preferences.back);
    const cancelled = bookTrip(task, trip, [room(random.pick(hotels), stayOf(`2026-06-${from.slice(8)}`, nights))]);
    if (!out || !ignoringRule || !back) return undefined;

    const [place, was, now] = [wording.to(route.to), wording.on(from), wording.on(to)];
    const [there, home] = [flightWords(wording, preferences.out), flightWords(wording, preferences.back)];
    const sentences = [
      wording.say(
        [
          `My trip ${place} that starts ${was} has to move: I now leave ${now}.`,
          `The meeting has been rescheduled, so I'm going ${place} ${now} instead of ${wording.day(from)}.`,
        ],
        [
          `Devo spostare il viaggio ${place} che inizia ${was}: ora parto ${now}.`,
          `Hanno spostato la riunione, quindi vado ${place} ${now} anziché ${was}.`,
        ],
      ),
      wording.say(
        "Keep the same route, the same hotel and the same number of nights.",
        "Stessa tratta, stesso albergo e stesso numero di notti.",
      ),
      wording.say(
        `Going out I want ${there}; coming back, on the day I check out, ${home}.`,
        `All'andata voglio ${there}; al ritorno, il giorno del check-out, ${home}.`,
      ),
      wording.say("Cancel the old flights and the old stay.", "Cancella i vecchi voli e il vecchio soggiorno."),
      wording.dismissRefundRule(),
    ];
    const due = [ticket(out), room(trip.hotel, stay), ticket(back)];
    // The frozen hashes include the list of deletions even when it is empty, and `task.deletes` would leave an empty
    // one out.
    task.expectation = { created: { bookings: due }, deleted: { bookings: cancelled } };
    const params = { city: wording.city(route.to), from, to, preferences };
    return task.saysRequest(sentences, params, [], task.journeyFacts(route, to, nights));
  },
  async solve({ city, from, to, preferences }, steps: CustomerSteps) {
    const { agent } = steps;
    const trip = tripIn(agent, await findBookings(agent), city, from);
    const [{ flight }, { hotel, check_in, check_out }] = trip as [Required<BookingView>, Required<BookingView>];
    const stay = stayOf(to, daysBetween(check_in, check_out));
    const outs = await findFlights(agent, { from: flight.from, to: city, date: to });
    const inTime = outs.filter((each) => !agent.followsPolicy || checksInOnTime(each, hotel));
    const out = agent.pick(outs, () => bestFlight(inTime, preferences.out));
    const back = await chooseFlight(agent, { from: city, to: flight.from, date: stay.check_out }, preferences.back);
    await steps.book(ticket(out), room(hotel, stay), ticket(back));
    await steps.cancel(trip);
  },
});
