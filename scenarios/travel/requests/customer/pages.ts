import { defineRequest, paginate } from "afterstate/kit";
import type { CustomerSteps } from "../../customer/steps.ts";
import type { CustomerTask } from "../../customer/task.ts";
import { chooseVisit, drawVisit } from "../../customer/visit.ts";
import { flightWords, hotelWords } from "../../customer/wishes.ts";

const onFirstPage = <Offer>(offers: readonly Offer[], best: Offer): boolean =>
  paginate(offers, 1).results.includes(best);

export const pages = defineRequest({
  name: "pages",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, voice } = task;
    const [route, date, nights] = [task.route(), task.date(), random.int(1, 5)];
    const flights = task.flights(route, date, random.int(21, 36));
    const hotels = task.hotels(route.to, random.int(18, 34));
    const drawn = drawVisit(task, route, date, nights, { flights, hotels });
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
    return task.asks(sentences, visit, bookings, task.factsOf(route, date, nights));
  },
  solve: async (visit, steps: CustomerSteps) => steps.book(...(await chooseVisit(steps.agent, visit))),
});
