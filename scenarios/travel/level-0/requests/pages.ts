import { defineRequest, paginate } from "afterstate/kit";
import { flightWords, hotelWords } from "../preferences.ts";
import type { CustomerSteps } from "../steps.ts";
import type { CustomerTask } from "../task.ts";
import { chooseVisit, drawVisit } from "../visit.ts";

const onFirstPage = <Offer>(offers: readonly Offer[], best: Offer): boolean =>
  paginate(offers, 1).results.includes(best);

/** There are several pages of flights and hotels, and at least one of the right answers is not on the first. */
export const pages = defineRequest({
  name: "pages",
  levels: [0],
  generate(task: CustomerTask) {
    const { random, wording } = task;
    const [route, date, nights] = [task.drawRoute(), task.drawDate(), random.int(1, 5)];
    const flights = task.drawFlights(route, date, random.int(21, 36));
    const hotels = task.drawHotels(route.to, random.int(18, 34));
    const drawn = drawVisit(task, route, date, nights, { flights, hotels });
    if (!drawn || (onFirstPage(flights, drawn.flight) && onFirstPage(hotels, drawn.hotel))) return undefined;

    const { visit, bookings } = drawn;
    const [way, day, length] = [wording.between(route), wording.on(date), wording.nights(nights)];
    const [flight, hotel] = [flightWords(wording, visit.flight), hotelWords(wording, visit.hotel)];
    const sentences = [
      wording.say(
        [`I'm going ${way} ${day} for ${length}.`, `I need to travel ${way} ${day} and stay ${length}.`],
        [`Vado ${way} ${day} per ${length}.`, `Devo andare ${way} ${day} e fermarmi ${length}.`],
      ),
      wording.say(
        [`Book ${flight}, and then ${hotel}.`, `I'd like ${flight}. As for the room, book ${hotel}.`],
        [`Prenota ${flight} e poi ${hotel}.`, `Vorrei ${flight}. Per dormire, prenota ${hotel}.`],
      ),
      wording.say("No return flight for now.", "Per ora niente ritorno."),
      wording.dismissCheckInRule(),
    ];
    return task.saysRequest(sentences, visit, bookings, task.journeyFacts(route, date, nights));
  },
  solve: async (visit, steps: CustomerSteps) => steps.book(...(await chooseVisit(steps.agent, visit))),
});
