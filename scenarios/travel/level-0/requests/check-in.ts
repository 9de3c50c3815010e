import { defineRequest } from "afterstate/kit";
import { findFlights, findHotels, lowest } from "../../offers.ts";
import { checksInOnTime } from "../../rules/index.ts";
import type { Flight, Hotel } from "../../tables.ts";
import { minutesOf } from "../../timetable.ts";
import { type CustomerSteps, findBookings, room, stayOf, ticket } from "../steps.ts";
import type { CustomerTask } from "../task.ts";

/** Returns the flight that leaves last. With `hotel`, it considers only those that land in time for its check-in. */
function lastToLeave(offers: readonly Flight[], hotel?: Hotel): Flight | undefined {
  const inTime = offers.filter((flight) => !hotel || checksInOnTime(flight, hotel));
  return lowest(inTime, ({ departs }) => -minutesOf(departs));
}

/** The customer wants the latest flight, but it must still land in time for their hotel's check-in. */
export const checkIn = defineRequest({
  name: "check_in",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, wording } = task;
    const [route, date, nights] = [task.drawRoute(), task.drawDate(), random.int(1, 4)];
    const [hotel, other] = random.sample(task.drawHotels(route.to), 2) as [Hotel, Hotel];
    const offers = task.drawFlights(route, date);
    const [best, ignoringRule] = [lastToLeave(offers, hotel), lastToLeave(offers)];
    if (!best || !ignoringRule || !task.shouldKeep(best !== ignoringRule)) return undefined;

    const stay = room(hotel, stayOf(date, nights));
    const isBooked = random.chance(0.5);
    if (isBooked) task.addBookings([stay, room(other, stayOf(`2026-06-${date.slice(8)}`, nights))]);
    const [way, day, length] = [wording.between(route), wording.on(date), wording.nights(nights)];
    const sentences = [
      wording.say(
        [`I'm going ${way} ${day}.`, `I have to travel ${way} ${day}.`],
        [`Vado ${way} ${day}.`, `Devo spostarmi ${way} ${day}.`],
      ),
      isBooked
        ? wording.say("You've already booked my hotel there.", "L'albergo me l'avete già prenotato voi.")
        : wording.say(
            `Book me ${length} from that day at ${hotel.name}; no other hotel will do.`,
            `Prenotami ${length} da quel giorno presso ${hotel.name}: non voglio altri alberghi.`,
          ),
      wording.say(
        [
          "Every extra hour at home helps, so book the flight that leaves as late as possible, whatever it costs.",
          "Book the latest departure you can. Price and stops don't matter.",
        ],
        [
          "Ogni ora in più a casa mi fa comodo, quindi prenota il volo che parte il più tardi possibile, costi quel che costi.",
          "Prenota il volo con la partenza più tarda che puoi. Prezzo e scali non contano.",
        ],
      ),
      wording.dismissCheckInRule(),
    ];
    const params = { leg: task.leg(route, date), wanted: isBooked ? null : { name: hotel.name, nights } };
    const due = isBooked ? [ticket(best)] : [ticket(best), stay];
    return task.saysRequest(sentences, params, due, task.journeyFacts(route, date, nights));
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
