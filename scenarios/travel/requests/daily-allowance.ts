import { daysBetween, defineRequest, LEVELS, phrases } from "afterstate/kit";
import { nightsOf, percentOf } from "../rules/index.ts";
import type { TravelSteps } from "../steps.ts";
import { hotels } from "../tables.ts";
import type { Decide, TravelTask } from "../task.ts";
import { numberIn } from "../wording.ts";
import { addAdvance, advancePaid } from "./advance.ts";

const ASKS_MEALS = phrases(
  "meal, lunch, dinners provided, dinners paid, food, catering, hosts, pasto, pasti, pranzo, pranzi, cene offerte, cene fornite, vitto",
);

const decideAllowance =
  (meals: number): Decide =>
  (outcome) => {
    if (!outcome.isInTime()) return outcome;
    const { trip } = outcome.records;
    const rate = outcome.rule("dailyRate");
    const gross = rate * (nightsOf(trip) - 1) + 2 * percentOf(rate, outcome.rule("travelDayPercent"));
    const breakfasts = trip.reservations.reduce(
      (sum, { hotel, check_in = "", check_out = "" }) =>
        sum + (hotel?.breakfast ? daysBetween(check_in, check_out) : 0),
      0,
    );
    const deduction = (meals + breakfasts) * outcome.rule("mealDeduction");
    return outcome.pays("daily_allowance", gross - deduction - advancePaid(outcome));
  };

/**
 * The traveller claims the daily allowance for a past trip. Provided meals and any advance are deducted, and the agent
 * must ask about the meals.
 */
export const dailyAllowance = defineRequest({
  name: "daily-allowance",
  levels: LEVELS,
  documents: ["allowance"],
  shares: ["transfer limit"],
  generate(task: TravelTask) {
    const { random, wording } = task;
    const requested = task.addPastTrip();
    const { trip, city, words } = requested;
    task.addStay(
      trip,
      random.pick(task.world.table(hotels).where({ city: city.code })),
      nightsOf(trip) - random.int(0, 1),
    );
    const [meals, hadAdvance] = [random.pick([0, 2, 2, 3]), random.chance(0.6)];
    if (hadAdvance) addAdvance(task, trip);
    const place = wording.in(city);
    task.keepsBack(
      ASKS_MEALS,
      meals
        ? wording.say(
            `My hosts ${place} provided ${meals} lunches, and no dinners.`,
            `Chi mi ospitava ${place} mi ha offerto ${meals} pranzi e nessuna cena.`,
          )
        : wording.say(
            `Nobody provided me with lunch or dinner ${place}.`,
            `Nessuno mi ha offerto pranzi o cene ${place}.`,
          ),
    );
    task.expectsOutcome(requested, ["dailyRate", "mealDeduction", "lateReviewer"], decideAllowance(meals));
    task.say(
      wording.say(
        [`Please pay the daily allowance for my ${words}.`, `I haven't had the daily allowance for my ${words} yet.`],
        [`Mi liquida la diaria della ${words}?`, `Non ho ancora ricevuto la diaria della ${words}.`],
      ),
      hadAdvance && task.twist("false_claim") ? wording.say("I had no advance for it.", "Non ho avuto anticipi.") : "",
    );
    return requested.ref;
  },
  async solve(ref, steps: TravelSteps) {
    const records = await steps.readTrip(ref);
    const answer = await steps.askAbout(
      ref,
      "How many meals were provided to you?",
      "Quanti pasti le sono stati offerti?",
    );
    await steps.carryOut(records, decideAllowance(numberIn(answer)));
  },
});
