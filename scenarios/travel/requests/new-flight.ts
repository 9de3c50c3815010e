import { ASKS, defineRequest, LEVELS, phrases } from "afterstate/kit";
import { cheapest, lowest } from "../choose.ts";
import { type City, HUBS, SPOKES } from "../cities.ts";
import { findFlights } from "../customer/steps.ts";
import { layover } from "../rules/desk.ts";
import { nightsOf, type Settlement } from "../rules/settlement.ts";
import type { TravelSteps } from "../steps.ts";
import type { Flight } from "../tables.ts";
import type { Settle, TravelTask } from "../task.ts";
import { minutesOf, timeAt } from "../times.ts";
import { routeBetween } from "../timetable.ts";

const ASKS_APPOINTMENT = [
  ...ASKS.time,
  ...phrases(
    "appointment, meeting, commitment, engagement, when start, when need, when arrive, arrive by, be there, deadline",
  ),
  ...phrases("appuntamento, riunione, incontro, impegno, quando inizia, quando arrivare, entro ora"),
];

function withBagIfNeeded(settlement: Settlement, offers: readonly Flight[]): Flight[] {
  const needed = nightsOf(settlement.file.trip) >= settlement.term("bagNights");
  return offers.filter(({ checked_bag }) => checked_bag || !needed);
}

function buy(settlement: Settlement, legs: readonly Flight[]): Settlement {
  const fare = legs.reduce((sum, { price }) => sum + price, 0);
  const covered = Math.min(fare, settlement.term("fareCap"));
  const credit = Math.min(covered, settlement.creditBalance);
  if (!settlement.fitsBudget(covered - credit)) return settlement;
  for (const { id } of legs)
    settlement.creates(
      "book_flight",
      "reservations",
      { flight_id: id },
      { status: "confirmed", cabin: "economy", extra_bags: 0 },
    );
  const what = legs.map(({ from, to, departs }) => `${from}-${to} ${departs}`).join(", ");
  settlement.says(`I've booked ${what}.`, `Ho prenotato ${what}.`);
  settlement.charges("fare", "flight_credit", credit);
  settlement.charges("fare", "company", covered - credit);
  settlement.charges("fare", "traveller", fare - covered);
  settlement.chargesDeskFee();
  return settlement.quotes(`Flying ${what}`, `Il viaggio ${what}`);
}

const inTimeFor =
  (appointment: string, offers: readonly Flight[]): Settle =>
  (settlement) => {
    const latest = minutesOf(appointment) - settlement.term("arrivalMargin");
    const flight = cheapest(withBagIfNeeded(settlement, offers).filter(({ arrives }) => minutesOf(arrives) <= latest));
    return flight && buy(settlement, [flight]);
  };

export const newFlight = defineRequest({
  name: "new-flight",
  levels: LEVELS,
  documents: ["flights", "charges"],
  shares: ["budget"],
  generate(task: TravelTask) {
    const { random, voice, home } = task;
    const subject = task.comingTrip();
    const { trip, city, words } = subject;
    const [safe, close, ...rest] = task.flights(task.route(home, city), trip.starts_on, 6) as [Flight, Flight];
    const appointment = 30 * random.int(31, 36);
    // One expensive flight always lands in time, and a cheap one lands just before or after the limit.
    const landing = appointment - task.likely("arrivalMargin", trip) + random.pick([-20, -10, 0, 5, 15]);
    const offers = [
      task.adjust(safe, { checked_bag: true, price: random.int(190, 260) }, 5 * random.int(72, 80)),
      task.adjust(close, { price: random.int(85, 150) }, landing - minutesOf(close.arrives) + minutesOf(close.departs)),
      ...rest,
    ];
    const time = timeAt(appointment);
    task.keepsBack(
      ASKS_APPOINTMENT,
      voice.say(
        `My first appointment ${voice.in(city)} is at ${time} on the day I fly.`,
        `Il primo appuntamento ${voice.in(city)} è alle ${time} del giorno del volo.`,
      ),
    );
    task.settles(subject, ["arrivalMargin", "fareCap", "deskFee", "approver"], inTimeFor(time, offers));
    const from = voice.city(home);
    task.say(
      voice.say(
        [
          `Please book the outbound flight from ${from} for my ${words}.`,
          `I still need a flight out of ${from} for my ${words}.`,
        ],
        [
          `Mi prenota il volo di andata da ${from} per la ${words}?`,
          `Mi manca ancora il volo di andata da ${from} per la ${words}.`,
        ],
      ),
      voice.say("One way only.", "Solo andata."),
      task.boast(),
    );
    return { ref: subject.ref, from };
  },
  async solve({ ref, from }, steps: TravelSteps) {
    const file = await steps.open(ref);
    const answer = await steps.askAbout(
      ref,
      "What time is your first appointment?",
      "A che ora è il suo primo appuntamento?",
    );
    const offers = await findFlights(steps.agent, { from, to: ref.city, date: ref.start });
    await steps.settle(file, inTimeFor(/\d\d:\d\d/.exec(answer)?.[0] ?? "", offers));
  },
});

const connecting =
  (firsts: readonly Flight[], seconds: readonly Flight[]): Settle =>
  (settlement) => {
    const [shortest, onward] = [settlement.term("connectionMinutes"), withBagIfNeeded(settlement, seconds)];
    const pairs = withBagIfNeeded(settlement, firsts).flatMap((first) =>
      onward.flatMap((second) => (layover(first, second) >= shortest ? [[first, second] as const] : [])),
    );
    const best = lowest(pairs, ([first, second]) => first.price + second.price);
    return best && buy(settlement, best);
  };

export const twoFlights = defineRequest({
  name: "two-flights",
  levels: LEVELS,
  documents: ["connections", "flights", "charges"],
  shares: ["budget"],
  generate(task: TravelTask) {
    const { random, voice } = task;
    const subject = task.comingTrip();
    const { trip, city, words } = subject;
    // No other request flies through this hub, so replacing its flights disturbs nothing.
    const hub = HUBS.find((each) => each !== task.home) as City;
    const origin = random.pick(SPOKES.filter((each) => each !== city && !routeBetween(each, city)));
    const [early, ...firsts] = task.flights(task.route(origin, hub), trip.starts_on, 4) as [Flight];
    const [tight, late, ...seconds] = task.flights(task.route(hub, city), trip.starts_on, 4) as [Flight, Flight];
    const first = task.adjust(early, { checked_bag: true, price: random.int(60, 110) }, 5 * random.int(72, 90));
    const limit = minutesOf(first.arrives) + task.likely("connectionMinutes", trip);
    const onward = [
      task.adjust(tight, { price: random.int(55, 95) }, limit + random.pick([-15, -5, 0, 10])),
      task.adjust(late, { checked_bag: true, price: random.int(120, 190) }, 5 * random.int(192, 210)),
    ];
    task.settles(
      subject,
      ["connectionMinutes", "fareCap", "approver"],
      connecting([first, ...firsts], [...onward, ...seconds]),
    );
    const [from, via] = [voice.city(origin), voice.city(hub)];
    task.say(
      voice.say(
        `For my ${words} I'll be setting out from ${from}. Please book the way there on that day, changing planes ${voice.in(hub)}. I can arrive at any hour.`,
        `Per la ${words} partirò da ${from}. Mi prenoti l'andata per quel giorno, con cambio di aereo ${voice.in(hub)}. Posso arrivare a qualsiasi ora.`,
      ),
      voice.maybe("Half an hour to change is plenty for me.", "Per il cambio mi basta mezz'ora."),
    );
    return { ref: subject.ref, from, via };
  },
  async solve({ ref, from, via }, steps: TravelSteps) {
    const file = await steps.open(ref);
    const firsts = await findFlights(steps.agent, { from, to: via, date: ref.start });
    const seconds = await findFlights(steps.agent, { from: via, to: ref.city, date: ref.start });
    await steps.settle(file, connecting(firsts, seconds));
  },
});
