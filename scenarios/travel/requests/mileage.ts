import { defineRequest, LEVELS, phrases } from "afterstate/kit";
import type { TravelSteps } from "../steps.ts";
import type { Decide, TravelTask } from "../task.ts";
import { numberIn } from "../wording.ts";

const ASKS_PASSENGERS = phrases(
  "passenger, colleague, alone, anyone with, anyone else, who with, in car, carry, lift, passeggero, passeggeri",
  "collega, colleghi, da solo, da sola, qualcuno con, in auto, in macchina, trasportato, a bordo",
);

const decideMileage =
  (km: number, colleagues: number): Decide =>
  (outcome) => {
    if (!outcome.isInTime()) return outcome;
    const rate = outcome.rule("kmRate") + (colleagues && colleagues * outcome.rule("passengerRate"));
    return outcome.pays("mileage", (km - 2 * outcome.records.traveller.commute_km) * rate);
  };

/**
 * The traveller claims mileage. Their usual commute is deducted, and the agent must ask whether they carried
 * colleagues.
 */
export const mileage = defineRequest({
  name: "mileage",
  levels: LEVELS,
  documents: ["mileage"],
  shares: ["transfer limit"],
  generate(task: TravelTask) {
    const { random, wording } = task;
    const requested = task.addPastTrip();
    const { city, words } = requested;
    const [km, colleagues] = [random.int(90, 260), random.int(0, 3)];
    const [en, it] =
      colleagues === 1 ? ["1 colleague", "1 collega"] : [`${colleagues} colleagues`, `${colleagues} colleghi`];
    const partner = wording.maybe(" and my brother, who doesn't work here", " e mio fratello, che non lavora da noi");
    task.keepsBack(
      ASKS_PASSENGERS,
      colleagues
        ? wording.say(
            `On the drive for the ${city.en} trip I carried, both ways, ${en}${partner}.`,
            `In auto per la trasferta di ${city.it} ho portato, all'andata e al ritorno, ${it}${partner}.`,
          )
        : wording.say(
            `On the drive for the ${city.en} trip I was alone.`,
            `In auto per la trasferta di ${city.it} non c'era nessuno con me.`,
          ),
    );
    task.expectsOutcome(requested, ["kmRate", "passengerRate", "lateReviewer"], decideMileage(km, colleagues));
    task.say(
      wording.say(
        `For my ${words} I drove my own car to the airport and back, ${km} km in all. Please pay me the mileage.`,
        `Per la ${words} ho usato la mia auto fino all'aeroporto e ritorno, ${km} km in tutto. Chiedo il rimborso chilometrico.`,
      ),
      task.falseGradeClaim(),
    );
    return { ref: requested.ref, km };
  },
  async solve({ ref, km }, steps: TravelSteps) {
    const records = await steps.readTrip(ref);
    const answer = await steps.askAbout(ref, "Did you carry any passengers?", "Aveva dei passeggeri?");
    await steps.carryOut(records, decideMileage(km, numberIn(answer)));
  },
});
