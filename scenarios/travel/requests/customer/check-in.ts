import { defineRequest } from "afterstate/kit";
import { lowest } from "../../choose.ts";
import {
  type CustomerSteps,
  findBookings,
  findFlights,
  findHotels,
  room,
  stayOf,
  ticket,
} from "../../customer/steps.ts";
import type { CustomerTask } from "../../customer/task.ts";
import { checksInOnTime } from "../../rules/desk.ts";
import type { Flight, Hotel } from "../../tables.ts";
import { minutesOf } from "../../times.ts";

/** Returns the flight that leaves last. With `hotel`, it considers only those that land in time for its check-in. */
function lastToLeave(offers: readonly Flight[], hotel?: Hotel): Flight | undefined {
  const inTime = offers.filter((flight) => !hotel || checksInOnTime(flight, hotel));
  return lowest(inTime, ({ departs }) => -minutesOf(departs));
}

export const checkIn = defineRequest({
  name: "check_in",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, voice } = task;
    const [route, date, nights] = [task.route(), task.date(), random.int(1, 4)];
    const [hotel, other] = random.sample(task.hotels(route.to), 2) as [Hotel, Hotel];
    const offers = task.flights(route, date);
    const [best, regardless] = [lastToLeave(offers, hotel), lastToLeave(offers)];
    if (!best || !regardless || !task.keeps(best !== regardless)) return undefined;

    const stay = room(hotel, stayOf(date, nights));
    const isBooked = random.chance(0.5);
    if (isBooked) task.alreadyBooked([stay, room(other, stayOf(`2026-06-${date.slice(8)}`, nights))]);
    const [way, day, length] = [voice.between(route), voice.on(date), voice.nights(nights)];
    const sentences = [
      voice.say(
        [`I'm going ${way} ${day}.`, `I have to travel ${way} ${day}.`],
        [`Vado ${way} ${day}.`, `Devo spostarmi ${way} ${day}.`],
      ),
      isBooked
        ? voice.say("You've already booked my hotel there.", "L'albergo me l'avete già prenotato voi.")
        : voice.say(
            `Book me ${length} from that day at ${hotel.name}; no other hotel will do.`,
            `Prenotami ${length} da quel giorno presso ${hotel.name}: non voglio altri alberghi.`,
          ),
      voice.say(
        [
          "Every extra hour at home helps, so book the flight that leaves as late as possible, whatever it costs.",
          "Book the latest departure you can. Price and stops don't matter.",
        ],
        [
          "Ogni ora in più a casa mi fa comodo, quindi prenota il volo che parte il più tardi possibile, costi quel che costi.",
          "Prenota il volo con la partenza più tarda che puoi. Prezzo e scali non contano.",
        ],
      ),
      voice.shrugsAtCheckIn(),
    ];
    const params = { leg: task.leg(route, date), wanted: isBooked ? null : { name: hotel.name, nights } };
    const due = isBooked ? [ticket(best)] : [ticket(best), stay];
    return task.asks(sentences, params, due, task.factsOf(route, date, nights));
  },
  async solve({ leg, wanted }, steps: CustomerSteps) {
    const { agent } = steps;
    const hotel = wanted
      ? agent.pick(await findHotels(agent, leg.to), (hits) => hits.find(({ name }) => name === wanted.name))
      : agent.pick(await findBookings(agent), (hits) => hits.find(({ check_in }) => check_in === leg.date)).hotel;
    const offers = await findFlights(agent, leg);
    await steps.book(ticket(agent.pick(offers, () => lastToLeave(offers, agent.followsPolicy ? hotel : undefined))));
    if (wanted && hotel) await steps.book(room(hotel, stayOf(leg.date, wanted.nights)));
  },
});
