import { defineFamily } from "afterstate";
import { created, Draft } from "../draft.ts";
import { book, ticket } from "../steps.ts";
import { chooseFlight, chooseRoom, drawVisit } from "../visit.ts";
import { flightWords, hotelWords } from "../wishes.ts";

export const conditional = defineFamily({
  name: "conditional",
  generate(context) {
    const draft = new Draft(context);
    const { random, voice } = draft;
    const [route, date, nights] = [draft.route(), draft.date(), random.int(1, 4)];
    const drawn = drawVisit(draft, route, date, nights);
    if (!drawn) return undefined;
    const { visit, flight, bookings } = drawn;
    const limit = 5 * (Math.ceil(flight.price / 5) + random.int(-3, 3));
    const otherwise = random.pick(["nothing", "hold"]);

    const [way, day, stay] = [voice.between(route), voice.on(date), `${voice.nights(nights)} ${voice.in(route.to)}`];
    const [wish, hotel] = [flightWords(voice, visit.flight), hotelWords(voice, visit.hotel)];
    const sentences = [
      voice.say(
        [`I might go ${way} ${day}.`, `I'm tempted to fly ${way} ${day}, but it depends on the fare.`],
        [`Forse vado ${way} ${day}.`, `Mi tenta l'idea di volare ${way} ${day}, ma dipende dal prezzo.`],
      ),
      voice.say(`Find ${wish}.`, `Cerca ${wish}.`),
      voice.say(
        `If it costs ${limit} euros or less, book it, and for ${stay} from that day book ${hotel}.`,
        `Se costa al massimo ${limit} euro prenotalo, e per ${stay} da quel giorno prendi ${hotel}.`,
      ),
      otherwise === "hold"
        ? voice.say(
            "If it costs more, don't buy it or book a hotel: just keep that fare for me while I think it over.",
            "Se costa di più, niente biglietto e niente albergo: tienimi solo bloccata quella tariffa mentre ci penso.",
          )
        : voice.say(
            ["If it costs more, book nothing at all.", "Otherwise forget the whole thing."],
            ["Se costa di più, non prenotare nulla.", "Altrimenti lascia perdere tutto."],
          ),
      voice.shrugsAtCheckIn(),
    ];
    const fallback = otherwise === "hold" ? created({ ...ticket(flight), kind: "hold" }) : "unchanged";
    const expect = flight.price <= limit ? created(...bookings) : fallback;
    return draft.task(sentences, { visit, limit, otherwise }, expect, draft.factsOf(route, date, nights));
  },
  async solve({ visit, limit, otherwise }, agent) {
    const flight = await chooseFlight(agent, visit.leg, visit.flight);
    if (flight.price <= limit) await book(agent, ticket(flight), await chooseRoom(agent, flight, visit));
    else if (otherwise === "hold") await book(agent, { ...ticket(flight), kind: "hold" });
  },
});
