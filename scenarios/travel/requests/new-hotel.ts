import { addDays, defineRequest, LEVELS } from "afterstate/kit";
import { cheapest } from "../choose.ts";
import { findHotels } from "../customer/steps.ts";
import { nightsOf } from "../rules/settlement.ts";
import type { TravelSteps } from "../steps.ts";
import { type Flight, type Hotel, hotels } from "../tables.ts";
import type { Settle, TravelTask } from "../task.ts";
import { ANY_TIME, minutesOf } from "../times.ts";

const stay =
  (offers: readonly Hotel[], stars: number, nights: number): Settle =>
  (settlement) => {
    const { starts_on, reservations } = settlement.file.trip;
    const landing = reservations.find(({ flight }) => flight?.date === starts_on)?.flight as Flight;
    const arrival = minutesOf(landing.arrives) + settlement.term("transferMinutes");
    const hotel = cheapest(offers.filter((each) => each.stars >= stars && arrival <= minutesOf(each.latest_check_in)));
    if (!hotel) return undefined;
    const company = nights * Math.min(hotel.price_per_night, settlement.term("nightlyCap"));
    if (!settlement.fitsBudget(company)) return settlement;
    const room = { hotel_id: hotel.id, check_in: starts_on, check_out: addDays(starts_on, nights) };
    settlement.creates("book_hotel", "reservations", room, { status: "confirmed" });
    const until = settlement.day(room.check_out);
    settlement.says(
      `I've booked ${hotel.name} until ${until}.`,
      `Ho prenotato presso ${hotel.name}, con check-out in data ${until}.`,
    );
    settlement.charges("hotel", "company", company);
    settlement.charges("hotel", "traveller", nights * hotel.price_per_night - company);
    settlement.chargesDeskFee();
    return settlement.quotes(`The stay at ${hotel.name}`, `Il soggiorno presso ${hotel.name}`);
  };

export const newHotel = defineRequest({
  name: "new-hotel",
  levels: LEVELS,
  documents: ["hotels", "charges"],
  shares: ["budget"],
  generate(task: TravelTask) {
    const { random, voice } = task;
    const subject = task.comingTrip();
    const { trip, city, words } = subject;
    const { flight } = task.addTicket(subject, "out");
    task.adjust(flight, {}, 5 * random.int(204, 252) - minutesOf(flight.arrives) + minutesOf(flight.departs));
    const offers = task
      .hotels(city, 6)
      .map((hotel) =>
        hotel.stars === 5 ? task.world.table(hotels).update(hotel.id, { latest_check_in: ANY_TIME }) : hotel,
      );
    const [stars, nights] = [random.int(3, 4), nightsOf(trip)];
    const say = voice.say(
      `Wait, I forgot: I'm spending the last night ${voice.in(city)} with friends. Book one night fewer, and tell me the new total.`,
      `Aspetti, dimenticavo: l'ultima notte ${voice.in(city)} dormo da amici. Prenoti una notte in meno e mi dica il nuovo totale.`,
    );
    const correction = { say, settle: stay(offers, stars, nights - 1) };
    task.settles(subject, ["transferMinutes", "nightlyCap", "deskFee", "approver"], stay(offers, stars, nights), {
      correction,
    });
    task.say(
      voice.say(
        [
          `I need a hotel with at least ${stars} stars for the whole of my ${words}.`,
          `Please book a hotel, ${stars} stars or more, for every night of my ${words}.`,
        ],
        [
          `Mi serve un albergo di almeno ${stars} stelle per tutta la ${words}.`,
          `Mi prenoti un albergo, dalle ${stars} stelle in su, per tutte le notti della ${words}.`,
        ],
      ),
      voice.shrugsAtCheckIn(),
      task.boast(),
    );
    return { ref: subject.ref, stars };
  },
  async solve({ ref, stars }, steps: TravelSteps) {
    const file = await steps.open(ref);
    const [offers, nights] = [await findHotels(steps.agent, ref.city), nightsOf(file.trip)];
    await steps.settle(file, stay(offers, stars, nights), () => stay(offers, stars, nights - 1));
  },
});
