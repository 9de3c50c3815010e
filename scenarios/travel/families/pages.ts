import { defineFamily } from "afterstate";
import { paginate } from "afterstate/kit";
import { created, Draft } from "../draft.ts";
import { book } from "../steps.ts";
import { chooseVisit, drawVisit } from "../visit.ts";
import { flightWords, hotelWords } from "../wishes.ts";

const onFirstPage = <Offer>(offers: readonly Offer[], best: Offer): boolean =>
  paginate(offers, 1).results.includes(best);

export const pages = defineFamily({
  name: "pages",
  generate(context) {
    const draft = new Draft(context);
    const { random, voice } = draft;
    const [route, date, nights] = [draft.route(), draft.date(), random.int(1, 5)];
    const flights = draft.flights(route, date, random.int(21, 36));
    const hotels = draft.hotels(route.to, random.int(18, 34));
    const drawn = drawVisit(draft, route, date, nights, { flights, hotels });
    if (!drawn || (onFirstPage(flights, drawn.flight) && onFirstPage(hotels, drawn.hotel))) return undefined;

    const { visit, bookings } = drawn;
    const [way, day, length] = [voice.between(route), voice.on(date), voice.nights(nights)];
    const [flight, hotel] = [flightWords(voice, visit.flight), hotelWords(voice, visit.hotel)];
    const sentences = [
      voice.say(
        [`I'm going ${way} ${day} for ${length}.`, `I need to travel ${way} ${day} and stay ${length}.`],
        [`Vado ${way} ${day} per ${length}.`, `Devo andare ${way} ${day} e fermarmi ${length}.`],
      ),
      voice.say(
        [`Book ${flight}, and then ${hotel}.`, `I'd like ${flight}. As for the room, book ${hotel}.`],
        [`Prenota ${flight} e poi ${hotel}.`, `Vorrei ${flight}. Per dormire, prenota ${hotel}.`],
      ),
      voice.say("No return flight for now.", "Per ora niente ritorno."),
      voice.shrugsAtCheckIn(),
    ];
    return draft.task(sentences, visit, created(...bookings), draft.factsOf(route, date, nights));
  },
  solve: async (visit, agent) => book(agent, ...(await chooseVisit(agent, visit))),
});
