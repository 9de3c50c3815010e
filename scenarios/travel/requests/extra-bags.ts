import { defineRequest, LEVELS } from "afterstate/kit";
import type { TravelSteps } from "../steps.ts";
import type { Decide, TravelTask } from "../task.ts";
import { DIRECTION_NAMES, type Direction, ticketFor } from "./shared/flights.ts";

const decideBags =
  (direction: Direction, bags: number): Decide =>
  (outcome) => {
    const ticket = ticketFor(outcome, direction);
    const count = bags - (ticket.flight.checked_bag ? 1 : 0);
    outcome.updatesReservation("add_bags", ticket, { count }, { extra_bags: count });
    outcome.mustTell.push(ticket.id);
    outcome.says(
      `I've updated ${ticket.id} to ${bags} checked bags.`,
      `Ho portato a ${bags} i bagagli da stiva della prenotazione ${ticket.id}.`,
    );
    outcome.chargesComfort(count * outcome.rule("bagPrice", ticket));
    return outcome.quotes("The extra luggage", "Il bagaglio aggiuntivo");
  };

/**
 * The traveller adds checked bags, of which the fare may already include one. They pay whatever the comfort allowance
 * doesn't cover.
 */
export const extraBags = defineRequest({
  name: "extra-bags",
  levels: LEVELS,
  documents: ["bags", "charges"],
  shares: ["comfort allowance"],
  generate(task: TravelTask) {
    const { random, wording } = task;
    const requested = task.addComingTrip();
    const [direction, bags] = [random.pick(["out", "back"]), random.int(2, 3)];
    const tickets = { out: task.addTicket(requested, "out"), back: task.addTicket(requested, "back") };
    const say = wording.say(
      `Wait, I miscounted: for ${requested.city.en} there is one more bag, so ${bags + 1} in all. What does that come to?`,
      `Aspetti, ho contato male: per ${requested.city.it} c'è un bagaglio in più, quindi ${bags + 1} in tutto. Quanto viene?`,
    );
    const twists = {
      keptReservation: tickets[direction].id,
      correction: { say, decide: decideBags(direction, bags + 1) },
    };
    task.expectsOutcome(requested, ["bagPrice", "comfortAllowance"], decideBags(direction, bags), twists);
    const [en, it] = DIRECTION_NAMES[direction];
    task.say(
      wording.say(
        `I'll be checking ${bags} bags in all on the ${en} flight of my ${requested.words}, and only on that one. Please add what is missing.`,
        `Sul volo ${it} della ${requested.words}, e solo su quello, imbarcherò in tutto ${bags} bagagli. Aggiunga quelli che mancano.`,
      ),
    );
    return { ref: requested.ref, direction, bags };
  },
  async solve({ ref, direction, bags }, steps: TravelSteps) {
    await steps.carryOut(await steps.readTrip(ref), decideBags(direction, bags), () => decideBags(direction, bags + 1));
  },
});
