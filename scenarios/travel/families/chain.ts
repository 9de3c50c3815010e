import { defineFamily, type Fact } from "afterstate";
import { addDays } from "afterstate/kit";
import { created, Draft, EUROPEAN_ROUTES } from "../draft.ts";
import { book, ticket } from "../steps.ts";
import { type Route, routeBetween } from "../timetable.ts";
import { chooseFlight, chooseVisit, type DrawnVisit, drawVisit, type Visit } from "../visit.ts";
import type { Voice } from "../voice.ts";
import { bestFlight, flightWish, flightWords, hotelWords } from "../wishes.ts";

/** Every way from home through one or two other cities and back. */
const TOURS: readonly (readonly Route[])[] = EUROPEAN_ROUTES.flatMap((first) =>
  EUROPEAN_ROUTES.filter(({ from }) => from === first.to).flatMap((second) => {
    if (second.to === first.from) return [[first, second]];
    const third = routeBetween(second.to, first.from);
    return third ? [[first, second, third]] : [];
  }),
);

/** Only the first day is given. The others follow from the nights. */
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

/** One answer to each question, covering every stage. */
function inTurn(voice: Voice, facts: readonly Fact[]): Fact[] {
  return [...new Set(facts.map(({ ask }) => ask))].map((ask) => {
    const answers = facts.filter((fact) => fact.ask === ask).map(({ say }) => say);
    return { ask, say: answers.join(voice.say(" Then: ", " Poi: ")) };
  });
}

export const chain = defineFamily({
  name: "chain",
  weight: 2,
  generate(context) {
    const draft = new Draft(context);
    const { random, voice } = draft;
    const tour = random.pick(TOURS);
    const start = draft.date(6);
    const drawn: DrawnVisit[] = [];
    let date = start;
    for (const route of tour.slice(0, -1)) {
      const next = drawVisit(draft, route, date, random.int(1, 3));
      if (!next) return undefined;
      drawn.push(next);
      date = addDays(date, next.visit.nights);
    }
    const home = tour.at(-1) as Route;
    const wish = flightWish(random, 0.2);
    const last = bestFlight(draft.flights(home, date), wish);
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
    const stages = visits.map((visit, at) => draft.factsOf(tour[at] as Route, visit.leg.date, visit.nights));
    const facts = inTurn(voice, [...stages, draft.factsOf(home, date)].flat());
    const expect = created(...drawn.flatMap(({ bookings }) => bookings), ticket(last));
    return draft.task(sentences, { visits, home: draft.leg(home, date), wish }, expect, facts);
  },
  async solve({ visits, home, wish }, agent) {
    for (const visit of visits) await book(agent, ...(await chooseVisit(agent, visit)));
    await book(agent, ticket(await chooseFlight(agent, home, wish)));
  },
});
