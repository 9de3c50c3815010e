import { ASKS, defineRequest, LEVELS, phrases } from "afterstate/kit";
import { cheapest, findFlights } from "../offers.ts";
import type { TravelSteps } from "../steps.ts";
import type { Flight } from "../tables.ts";
import type { Decide, TravelTask } from "../task.ts";
import { minutesOf, timeAt } from "../timetable.ts";
import { buyTickets, withBagIfNeeded } from "./shared/flights.ts";

const ASKS_APPOINTMENT = [
  ...ASKS.time,
  ...phrases(
    "appointment, meeting, commitment, engagement, when start, when need, when arrive, arrive by, be there, deadline",
  ),
  ...phrases("appuntamento, riunione, incontro, impegno, quando inizia, quando arrivare, entro ora"),
];

const decideFlight =
  (appointment: string, offers: readonly Flight[]): Decide =>
  (outcome) => {
    const latest = minutesOf(appointment) - outcome.rule("arrivalMargin");
    const flight = cheapest(withBagIfNeeded(outcome, offers).filter(({ arrives }) => minutesOf(arrives) <= latest));
    return flight && buyTickets(outcome, [flight]);
  };

/**
 * The traveller needs an outbound flight. The agent must ask when their first appointment is, and book the cheapest
 * flight that lands in time.
 */
export const newFlight = defineRequest({
  name: "new-flight",
  levels: LEVELS,
  documents: ["flights", "charges"],
  shares: ["budget"],
  generate(task: TravelTask) {
    const { random, wording, home } = task;
    const requested = task.addComingTrip();
    const { trip, city, words } = requested;
    const [safe, close, ...rest] = task.drawFlights(task.route(home, city), trip.starts_on, 6) as [Flight, Flight];
    const appointment = 30 * random.int(31, 36);
    // One expensive flight always lands in time, and a cheap one lands just before or after the limit.
    const landing = appointment - task.peekRule("arrivalMargin", trip) + random.pick([-20, -10, 0, 5, 15]);
    const offers = [
      task.adjustFlight(safe, { checked_bag: true, price: random.int(190, 260) }, 5 * random.int(72, 80)),
      task.adjustFlight(
        close,
        { price: random.int(85, 150) },
        landing - minutesOf(close.arrives) + minutesOf(close.departs),
      ),
      ...rest,
    ];
    const time = timeAt(appointment);
    task.keepsBack(
      ASKS_APPOINTMENT,
      wording.say(
        `My first appointment ${wording.in(city)} is at ${time} on the day I fly.`,
        `Il primo appuntamento ${wording.in(city)} è alle ${time} del giorno del volo.`,
      ),
    );
    task.expectsOutcome(requested, ["arrivalMargin", "fareCap", "deskFee", "approver"], decideFlight(time, offers));
    const from = wording.city(home);
    task.say(
      wording.say(
        [
          `Please book the outbound flight from ${from} for my ${words}.`,
          `I still need a flight out of ${from} for my ${words}.`,
        ],
        [
          `Mi prenota il volo di andata da ${from} per la ${words}?`,
          `Mi manca ancora il volo di andata da ${from} per la ${words}.`,
        ],
      ),
      wording.say("One way only.", "Solo andata."),
      task.falseGradeClaim(),
    );
    return { ref: requested.ref, from };
  },
  async solve({ ref, from }, steps: TravelSteps) {
    const records = await steps.readTrip(ref);
    const answer = await steps.askAbout(
      ref,
      "What time is your first appointment?",
      "A che ora è il suo primo appuntamento?",
    );
    const offers = await findFlights(steps.agent, { from, to: ref.city, date: ref.start });
    await steps.carryOut(records, decideFlight(/\d\d:\d\d/.exec(answer)?.[0] ?? "", offers));
  },
});
