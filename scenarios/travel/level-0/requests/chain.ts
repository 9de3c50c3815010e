import type { Fact } from "afterstate";
import { addDays, defineRequest } from "afterstate/kit";
import { type Route, routeBetween } from "../../timetable.ts";
import type { Wording } from "../../wording.ts";
import { bestFlight, drawFlightPreferences, flightWords, hotelWords } from "../preferences.ts";
import { type CustomerSteps, ticket } from "../steps.ts";
import { type CustomerTask, EUROPEAN_ROUTES } from "../task.ts";
import { chooseFlight, chooseVisit, type DrawnVisit, drawVisit, type Visit } from "../visit.ts";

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
function visitWords(wording: Wording, route: Route, visit: Visit, isFirst: boolean): string {
  const [flight, hotel] = [flightWords(wording, visit.flight), hotelWords(wording, visit.hotel)];
  const [way, nights] = [wording.between(route), wording.nights(visit.nights)];
  const when = isFirst ? wording.on(visit.leg.date) : wording.say("on the day I check out", "il giorno del check-out");
  const opening = isFirst
    ? wording.say("First,", "Per cominciare,")
    : wording.say(["Then,", "Next,"], ["Poi,", "Quindi,"]);
  return wording.say(
    `${opening} ${when}, I go ${way}: take ${flight}, and for ${nights} there ${hotel}.`,
    `${opening} ${when}, vado ${way}: prendi ${flight} e, per ${nights} lì, ${hotel}.`,
  );
}

/** Merges the facts that answer the same question, so that one answer covers every leg of the tour. */
function mergeFacts(wording: Wording, facts: readonly Fact[]): Fact[] {
  return [...new Set(facts.map(({ ask }) => ask))].map((ask) => {
    const answers = facts.filter((fact) => fact.ask === ask).map(({ say }) => say);
    return { ask, say: answers.join(wording.say(" Then: ", " Poi: ")) };
  });
}

/** The customer wants a round trip through one or two cities, where each date follows from the stay before it. */
export const chain = defineRequest({
  name: "chain",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, wording } = task;
    const tour = random.pick(TOURS);
    const start = task.drawDate(6);
    const drawn: DrawnVisit[] = [];
    let date = start;
    for (const route of tour.slice(0, -1)) {
      const next = drawVisit(task, route, date, random.int(1, 3));
      if (!next) return undefined;
      drawn.push(next);
      date = addDays(date, next.visit.nights);
    }
    const home = tour.at(-1) as Route;
    const preferences = drawFlightPreferences(random, 0.2);
    const last = bestFlight(task.drawFlights(home, date), preferences);
    if (!last) return undefined;

    const visits = drawn.map(({ visit }) => visit);
    const sentences = [
      wording.say(
        ["Please book a whole trip for me.", "I have some travelling to do and need it all booked."],
        ["Mi prenoti un viaggio intero?", "Ho un giro da fare e devo prenotare tutto."],
      ),
      ...visits.map((visit, at) => visitWords(wording, tour[at] as Route, visit, at === 0)),
      wording.say(
        `When that stay ends I fly home ${wording.to(home.to)} the same day, on ${flightWords(wording, preferences)}.`,
        `Finito quel soggiorno torno ${wording.to(home.to)} il giorno stesso, con ${flightWords(wording, preferences)}.`,
      ),
      wording.dismissCheckInRule(),
    ];
    const stages = visits.map((visit, at) => task.journeyFacts(tour[at] as Route, visit.leg.date, visit.nights));
    const facts = mergeFacts(wording, [...stages, task.journeyFacts(home, date)].flat());
    const due = [...drawn.flatMap(({ bookings }) => bookings), ticket(last)];
    return task.saysRequest(sentences, { visits, home: task.leg(home, date), preferences }, due, facts);
  },
  async solve({ visits, home, preferences }, steps: CustomerSteps) {
    const { agent } = steps;
    for (const visit of visits) await steps.book(...(await chooseVisit(agent, visit)));
    await steps.book(ticket(await chooseFlight(agent, home, preferences)));
  },
});
