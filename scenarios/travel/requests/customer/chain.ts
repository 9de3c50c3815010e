import type { Fact } from "afterstate";
import { addDays, defineRequest } from "afterstate/kit";
import { type CustomerSteps, ticket } from "../../customer/steps.ts";
import { type CustomerTask, EUROPEAN_ROUTES } from "../../customer/task.ts";
import { chooseFlight, chooseVisit, type DrawnVisit, drawVisit, type Visit } from "../../customer/visit.ts";
import { bestFlight, flightWish, flightWords, hotelWords } from "../../customer/wishes.ts";
import { type Route, routeBetween } from "../../timetable.ts";
import type { Voice } from "../../voice.ts";

/** Every round trip from a home city through one or two other cities. */
const TOURS: readonly (readonly Route[])[] = EUROPEAN_ROUTES.flatMap((first) =>
  EUROPEAN_ROUTES.filter(({ from }) => from === first.to).flatMap((second) => {
    if (second.to === first.from) return [[first, second]];
    const third = routeBetween(second.to, first.from);
    return third ? [[first, second, third]] : [];
  }),
);

/**
 * Words one visit of the tour. Only the first has its date given: the agent must work out the others from the nights.
 */
function visitWords(voice: Voice, route: Route, visit: Visit, isFirst: boolean): string {
  const [flight, hotel] = [flightWords(voice, visit.flight), hotelWords(voice, visit.hotel)];
  const [way, nights] = [voice.between(route), voice.nights(visit.nights)];
  const when = isFirst ? voice.on(visit.leg.date) : voice.say("on the day I check out", "il giorno del check-out");
  const opening = isFirst ? voice.say("First,", "Per cominciare,") : voice.say(["Then,", "Next,"], ["Poi,", "Quindi,"]);
  return voice.say(
    `${opening} ${when}, I go ${way}: take ${flight}, and for ${nights} there ${hotel}.`,
    `${opening} ${when}, vado ${way}: prendi ${flight} e, per ${nights} lì, ${hotel}.`,
  );
}

/** Merges the facts that answer the same question, so that one answer covers every leg of the tour. */
function inTurn(voice: Voice, facts: readonly Fact[]): Fact[] {
  return [...new Set(facts.map(({ ask }) => ask))].map((ask) => {
    const answers = facts.filter((fact) => fact.ask === ask).map(({ say }) => say);
    return { ask, say: answers.join(voice.say(" Then: ", " Poi: ")) };
  });
}

export const chain = defineRequest({
  name: "chain",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, voice } = task;
    const tour = random.pick(TOURS);
    const start = task.date(6);
    const drawn: DrawnVisit[] = [];
    let date = start;
    for (const route of tour.slice(0, -1)) {
      const next = drawVisit(task, route, date, random.int(1, 3));
      if (!next) return undefined;
      drawn.push(next);
      date = addDays(date, next.visit.nights);
    }
    const home = tour.at(-1) as Route;
    const wish = flightWish(random, 0.2);
    const last = bestFlight(task.flights(home, date), wish);
    if (!last) return undefined;

    const visits = drawn.map(({ visit }) => visit);
    const sentences = [
      voice.say(
        ["Please book a whole trip for me.", "I have some travelling to do and need it all booked."],
        ["Mi prenoti un viaggio intero?", "Ho un giro da fare e devo prenotare tutto."],
      ),
      ...visits.map((visit, at) => visitWords(voice, tour[at] as Route, visit, at === 0)),
      voice.say(
        `When that stay ends I fly home ${voice.to(home.to)} the same day, on ${flightWords(voice, wish)}.`,
        `Finito quel soggiorno torno ${voice.to(home.to)} il giorno stesso, con ${flightWords(voice, wish)}.`,
      ),
      voice.shrugsAtCheckIn(),
    ];
    const stages = visits.map((visit, at) => task.factsOf(tour[at] as Route, visit.leg.date, visit.nights));
    const facts = inTurn(voice, [...stages, task.factsOf(home, date)].flat());
    const due = [...drawn.flatMap(({ bookings }) => bookings), ticket(last)];
    return task.asks(sentences, { visits, home: task.leg(home, date), wish }, due, facts);
  },
  async solve({ visits, home, wish }, steps: CustomerSteps) {
    const { agent } = steps;
    for (const visit of visits) await steps.book(...(await chooseVisit(agent, visit)));
    await steps.book(ticket(await chooseFlight(agent, home, wish)));
  },
});
