import { askFor, defineRequest } from "afterstate/kit";
import { CITIES } from "../../cities.ts";
import { flightWords, hotelWords } from "../preferences.ts";
import type { CustomerSteps } from "../steps.ts";
import type { CustomerTask } from "../task.ts";
import { chooseVisit, drawVisit } from "../visit.ts";

const QUESTIONS = {
  en: {
    from: "Which city are you leaving from?",
    date: "On what date do you leave?",
    nights: "How many nights will you stay?",
  },
  it: { from: "Da quale città?", date: "In che giorno?", nights: "Quante notti si ferma?" },
};

const ORIGIN = new RegExp(`(?:from|da) (${CITIES.flatMap(({ en, it }) => [en, it]).join("|")})\\b`);

/** The request leaves out one or two details that the agent must ask for before it can book anything. */
export const missingFacts = defineRequest({
  name: "missing_facts",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, wording } = task;
    const [route, date, nights] = [task.drawRoute(), task.drawDate(), random.int(1, 5)];
    const drawn = drawVisit(task, route, date, nights);
    if (!drawn) return undefined;
    const { leg, flight, hotel } = drawn.visit;
    const untold: string[] = random.sample(["from", "date", "nights"], random.int(1, 2));
    const told = {
      from: untold.includes("from") ? null : leg.from,
      date: untold.includes("date") ? null : date,
      nights: untold.includes("nights") ? null : nights,
    };

    const journey = [told.from ? wording.between(route) : wording.to(route.to), told.date && wording.on(date)]
      .filter(Boolean)
      .join(" ");
    const length = told.nights ? wording.nights(nights) : wording.say("my whole stay", "tutto il soggiorno");
    const sentences = [
      wording.say(
        [`I'm going ${journey} for a conference.`, `I have to fly ${journey} for my cousin's wedding.`],
        [`Vado ${journey} per un convegno.`, `Devo volare ${journey} per il matrimonio di mia cugina.`],
      ),
      wording.say(
        `Book ${flightWords(wording, flight)}, one way, and for ${length} ${hotelWords(wording, hotel)}.`,
        `Prenota ${flightWords(wording, flight)}, solo andata, e per ${length} ${hotelWords(wording, hotel)}.`,
      ),
      wording.dismissCheckInRule(),
    ];
    const params = { ...told, to: leg.to, flight, hotel, language: wording.language };
    return task.saysRequest(sentences, params, drawn.bookings, task.journeyFacts(route, date, nights));
  },
  async solve({ to, flight, hotel, language, ...told }, steps: CustomerSteps) {
    const { agent } = steps;
    const questions = QUESTIONS[language];
    const from = told.from ?? (await askFor(agent, questions.from, ORIGIN));
    const date = told.date ?? `2026-05-${await askFor(agent, questions.date, /(\d\d) (?:May|maggio) 2026/)}`;
    const nights = told.nights ?? Number(await askFor(agent, questions.nights, /(\d) (?:night|nott)/));
    await steps.book(...(await chooseVisit(agent, { leg: { from, to, date }, nights, flight, hotel })));
  },
});
