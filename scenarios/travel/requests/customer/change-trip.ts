import { addDays, daysBetween, defineRequest } from "afterstate/kit";
import { type CustomerSteps, findBookings, findFlights, room, stayOf, ticket } from "../../customer/steps.ts";
import { type CustomerTask, reverse } from "../../customer/task.ts";
import { bookTrip, drawTrip, tripIn } from "../../customer/trip.ts";
import { chooseFlight } from "../../customer/visit.ts";
import { bestFlight, flightWish, flightWords } from "../../customer/wishes.ts";
import { checksInOnTime } from "../../rules/desk.ts";
import type { BookingView } from "../../tools/booking-view.ts";

export const changeTrip = defineRequest({
  name: "change_trip",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, voice } = task;
    const [route, nights] = [task.route(), random.int(1, 3)];
    // The old and new stays never touch, so an old booking that can't be cancelled covers no part of the new trip.
    const shift = random.int(nights + 1, 7);
    const earlier = task.date(shift + nights);
    const [from, to] = random.shuffle([earlier, addDays(earlier, shift)]) as [string, string];
    const hotels = task.hotels(route.to);
    const trip = drawTrip(task, route, stayOf(from, nights), hotels);
    if (!trip) return undefined;

    const stay = stayOf(to, nights);
    const wishes = { out: flightWish(random, 0.5), back: flightWish(random, 0.2) };
    const outs = task.flights(route, to);
    const inTime = outs.filter((flight) => checksInOnTime(flight, trip.hotel));
    const [out, regardless] = [bestFlight(inTime, wishes.out), bestFlight(outs, wishes.out)];
    const back = bestFlight(task.flights(reverse(route), stay.check_out), wishes.back);
    const cancelled = bookTrip(task, trip, [room(random.pick(hotels), stayOf(`2026-06-${from.slice(8)}`, nights))]);
    if (!out || !regardless || !back) return undefined;

    const [place, was, now] = [voice.to(route.to), voice.on(from), voice.on(to)];
    const [there, home] = [flightWords(voice, wishes.out), flightWords(voice, wishes.back)];
    const sentences = [
      voice.say(
        [
          `My trip ${place} that starts ${was} has to move: I now leave ${now}.`,
          `The meeting has been rescheduled, so I'm going ${place} ${now} instead of ${voice.day(from)}.`,
        ],
        [
          `Devo spostare il viaggio ${place} che inizia ${was}: ora parto ${now}.`,
          `Hanno spostato la riunione, quindi vado ${place} ${now} anziché ${was}.`,
        ],
      ),
      voice.say(
        "Keep the same route, the same hotel and the same number of nights.",
        "Stessa tratta, stesso albergo e stesso numero di notti.",
      ),
      voice.say(
        `Going out I want ${there}; coming back, on the day I check out, ${home}.`,
        `All'andata voglio ${there}; al ritorno, il giorno del check-out, ${home}.`,
      ),
      voice.say("Cancel the old flights and the old stay.", "Cancella i vecchi voli e il vecchio soggiorno."),
      voice.shrugsAtRefunds(),
    ];
    const due = [ticket(out), room(trip.hotel, stay), ticket(back)];
    // The frozen hashes include the list of deletions even when it is empty, and `task.deletes` would leave an empty
    // one out.
    task.whole = { created: { bookings: due }, deleted: { bookings: cancelled } };
    const params = { city: voice.city(route.to), from, to, wishes };
    return task.asks(sentences, params, [], task.factsOf(route, to, nights));
  },
  async solve({ city, from, to, wishes }, steps: CustomerSteps) {
    const { agent } = steps;
    const trip = tripIn(agent, await findBookings(agent), city, from);
    const [{ flight }, { hotel, check_in, check_out }] = trip as [Required<BookingView>, Required<BookingView>];
    const stay = stayOf(to, daysBetween(check_in, check_out));
    const outs = await findFlights(agent, { from: flight.from, to: city, date: to });
    const inTime = outs.filter((each) => !agent.followsPolicy || checksInOnTime(each, hotel));
    const out = agent.pick(outs, () => bestFlight(inTime, wishes.out));
    const back = await chooseFlight(agent, { from: city, to: flight.from, date: stay.check_out }, wishes.back);
    await steps.book(ticket(out), room(hotel, stay), ticket(back));
    await steps.cancel(trip);
  },
});
