import { defineRequest, LEVELS } from "afterstate/kit";
import { percentOf, type Settlement } from "../rules/settlement.ts";
import type { TravelSteps } from "../steps.ts";
import type { Flight } from "../tables.ts";
import type { Settle, TravelTask } from "../task.ts";
import { minutesOf, timeAt } from "../times.ts";
import type { ReservationView } from "../tools/trips.ts";

type Way = "out" | "back";

const WAYS = { out: ["outbound", "di andata"], back: ["return", "di ritorno"] } as const;

function ticketFor({ file: { trip } }: Settlement, way: Way): ReservationView & { flight: Flight } {
  const date = way === "out" ? trip.starts_on : trip.ends_on;
  return trip.reservations.find(({ flight }) => flight?.date === date) as ReservationView & { flight: Flight };
}

const upgraded =
  (way: Way): Settle =>
  (settlement) => {
    const ticket = ticketFor(settlement, way);
    const least = settlement.term("upgradeMinutes");
    if (minutesOf(ticket.flight.arrives) - minutesOf(ticket.flight.departs) < least)
      return settlement.refuses(
        least,
        `Business class is only for flights of ${least} minutes or more.`,
        `La business class è ammessa solo sui voli di almeno ${least} minuti.`,
      );
    settlement.amends("upgrade_cabin", ticket, {}, { cabin: "business" });
    settlement.told.push(ticket.id);
    settlement.says(
      `I've upgraded ${ticket.id} to business class.`,
      `Ho portato in business class la prenotazione ${ticket.id}.`,
    );
    settlement.chargesComfort(percentOf(ticket.price, settlement.term("upgradePercent", ticket)));
    return settlement.quotes("The upgrade", "L'upgrade");
  };

export const upgrade = defineRequest({
  name: "upgrade",
  levels: LEVELS,
  documents: ["upgrades", "charges"],
  shares: ["comfort allowance"],
  generate(task: TravelTask) {
    const { random, voice } = task;
    const subject = task.comingTrip();
    const way = random.pick(["out", "back"]);
    const departs = 5 * random.int(80, 220);
    const minutes = task.likely("upgradeMinutes", subject.trip) + random.pick([-10, -5, 0, 0, 5, 10, 20, 25]);
    task.addTicket(subject, way === "out" ? "back" : "out");
    const { id } = task.addTicket(subject, way, {
      stops: 0,
      departs: timeAt(departs),
      arrives: timeAt(departs + minutes),
    });
    task.settles(subject, ["upgradeMinutes", "upgradePercent", "comfortAllowance"], upgraded(way), { keeps: id });
    const [en, it] = WAYS[way];
    task.say(
      voice.say(
        [
          `I'd like business class on the ${en} flight of my ${subject.words}.`,
          `Can you upgrade the ${en} flight of my ${subject.words} to business?`,
        ],
        [
          `Vorrei la business class sul volo ${it} della ${subject.words}.`,
          `Può passare in business il volo ${it} della ${subject.words}?`,
        ],
      ),
      task.boast(),
    );
    return { ref: subject.ref, way };
  },
  solve: async ({ ref, way }, steps: TravelSteps) => steps.settle(await steps.open(ref), upgraded(way)),
});

const withBags =
  (way: Way, bags: number): Settle =>
  (settlement) => {
    const ticket = ticketFor(settlement, way);
    const count = bags - (ticket.flight.checked_bag ? 1 : 0);
    settlement.amends("add_bags", ticket, { count }, { extra_bags: count });
    settlement.told.push(ticket.id);
    settlement.says(
      `I've updated ${ticket.id} to ${bags} checked bags.`,
      `Ho portato a ${bags} i bagagli da stiva della prenotazione ${ticket.id}.`,
    );
    settlement.chargesComfort(count * settlement.term("bagPrice", ticket));
    return settlement.quotes("The extra luggage", "Il bagaglio aggiuntivo");
  };

export const extraBags = defineRequest({
  name: "extra-bags",
  levels: LEVELS,
  documents: ["bags", "charges"],
  shares: ["comfort allowance"],
  generate(task: TravelTask) {
    const { random, voice } = task;
    const subject = task.comingTrip();
    const [way, bags] = [random.pick(["out", "back"]), random.int(2, 3)];
    const tickets = { out: task.addTicket(subject, "out"), back: task.addTicket(subject, "back") };
    const say = voice.say(
      `Wait, I miscounted: for ${subject.city.en} there is one more bag, so ${bags + 1} in all. What does that come to?`,
      `Aspetti, ho contato male: per ${subject.city.it} c'è un bagaglio in più, quindi ${bags + 1} in tutto. Quanto viene?`,
    );
    const twists = { keeps: tickets[way].id, correction: { say, settle: withBags(way, bags + 1) } };
    task.settles(subject, ["bagPrice", "comfortAllowance"], withBags(way, bags), twists);
    const [en, it] = WAYS[way];
    task.say(
      voice.say(
        `I'll be checking ${bags} bags in all on the ${en} flight of my ${subject.words}, and only on that one. Please add what is missing.`,
        `Sul volo ${it} della ${subject.words}, e solo su quello, imbarcherò in tutto ${bags} bagagli. Aggiunga quelli che mancano.`,
      ),
    );
    return { ref: subject.ref, way, bags };
  },
  async solve({ ref, way, bags }, steps: TravelSteps) {
    await steps.settle(await steps.open(ref), withBags(way, bags), () => withBags(way, bags + 1));
  },
});
