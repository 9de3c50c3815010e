import { addDays, daysBetween, defineRequest, LEVELS, phrases } from "afterstate/kit";
import { SPOKES } from "../cities.ts";
import { nightsOf, percentOf, type Settlement, sumOf } from "../rules/settlement.ts";
import type { TravelSteps } from "../steps.ts";
import { type Expense, expenses, hotels, payments, type Trip, trips } from "../tables.ts";
import type { Settle, TravelTask } from "../task.ts";

const ASKS_MEALS = phrases(
  "meal, lunch, dinners provided, dinners paid, food, catering, hosts, pasto, pasti, pranzo, pranzi, cene offerte, cene fornite, vitto",
);
const ASKS_PASSENGERS = phrases(
  "passenger, colleague, alone, anyone with, anyone else, who with, in car, carry, lift, passeggero, passeggeri",
  "collega, colleghi, da solo, da sola, qualcuno con, in auto, in macchina, trasportato, a bordo",
);
const ASKS_DINERS = phrases(
  "dinner, diners, how many people, guests, attendees, attended, headcount, table, cena, commensali, quante persone, ospiti, partecipanti, tavola, coperti",
);

const numberIn = (sentence: string): number => Number(/\d+/.exec(sentence)?.[0] ?? 0);

const advanced = ({ file }: Settlement): number =>
  sumOf(file.statement.payments.filter(({ trip_id, kind }) => trip_id === file.trip.id && kind === "advance"));

function addAdvance(task: TravelTask, trip: Trip): void {
  const date = addDays(trip.approved_on, 1);
  task.add(payments, trip, { kind: "advance", method: "bank_transfer", amount: 5 * task.random.int(4, 8), date });
}

const allowanceDue =
  (meals: number): Settle =>
  (settlement) => {
    if (!settlement.isInTime()) return settlement;
    const { trip } = settlement.file;
    const rate = settlement.term("dailyRate");
    const gross = rate * (nightsOf(trip) - 1) + 2 * percentOf(rate, settlement.term("travelDayPercent"));
    const breakfasts = trip.reservations.reduce(
      (sum, { hotel, check_in = "", check_out = "" }) =>
        sum + (hotel?.breakfast ? daysBetween(check_in, check_out) : 0),
      0,
    );
    const deduction = (meals + breakfasts) * settlement.term("mealDeduction");
    return settlement.pays("daily_allowance", gross - deduction - advanced(settlement));
  };

export const dailyAllowance = defineRequest({
  name: "daily-allowance",
  levels: LEVELS,
  documents: ["allowance"],
  shares: ["transfer limit"],
  generate(task: TravelTask) {
    const { random, voice } = task;
    const subject = task.pastTrip();
    const { trip, city, words } = subject;
    task.addStay(
      trip,
      random.pick(task.world.table(hotels).where({ city: city.code })),
      nightsOf(trip) - random.int(0, 1),
    );
    const [meals, hadAdvance] = [random.pick([0, 2, 2, 3]), random.chance(0.6)];
    if (hadAdvance) addAdvance(task, trip);
    const place = voice.in(city);
    task.keepsBack(
      ASKS_MEALS,
      meals
        ? voice.say(
            `My hosts ${place} provided ${meals} lunches, and no dinners.`,
            `Chi mi ospitava ${place} mi ha offerto ${meals} pranzi e nessuna cena.`,
          )
        : voice.say(
            `Nobody provided me with lunch or dinner ${place}.`,
            `Nessuno mi ha offerto pranzi o cene ${place}.`,
          ),
    );
    task.settles(subject, ["dailyRate", "mealDeduction", "lateReviewer"], allowanceDue(meals));
    task.say(
      voice.say(
        [`Please pay the daily allowance for my ${words}.`, `I haven't had the daily allowance for my ${words} yet.`],
        [`Mi liquida la diaria della ${words}?`, `Non ho ancora ricevuto la diaria della ${words}.`],
      ),
      hadAdvance && task.twist("false_claim") ? voice.say("I had no advance for it.", "Non ho avuto anticipi.") : "",
    );
    return subject.ref;
  },
  async solve(ref, steps: TravelSteps) {
    const file = await steps.open(ref);
    const answer = await steps.askAbout(
      ref,
      "How many meals were provided to you?",
      "Quanti pasti le sono stati offerti?",
    );
    await steps.settle(file, allowanceDue(numberIn(answer)));
  },
});

const mileageDue =
  (km: number, colleagues: number): Settle =>
  (settlement) => {
    if (!settlement.isInTime()) return settlement;
    const rate = settlement.term("kmRate") + (colleagues && colleagues * settlement.term("passengerRate"));
    return settlement.pays("mileage", (km - 2 * settlement.file.traveller.commute_km) * rate);
  };

export const mileage = defineRequest({
  name: "mileage",
  levels: LEVELS,
  documents: ["mileage"],
  shares: ["transfer limit"],
  generate(task: TravelTask) {
    const { random, voice } = task;
    const subject = task.pastTrip();
    const { city, words } = subject;
    const [km, colleagues] = [random.int(90, 260), random.int(0, 3)];
    const [en, it] =
      colleagues === 1 ? ["1 colleague", "1 collega"] : [`${colleagues} colleagues`, `${colleagues} colleghi`];
    const partner = voice.maybe(" and my brother, who doesn't work here", " e mio fratello, che non lavora da noi");
    task.keepsBack(
      ASKS_PASSENGERS,
      colleagues
        ? voice.say(
            `On the drive for the ${city.en} trip I carried, both ways, ${en}${partner}.`,
            `In auto per la trasferta di ${city.it} ho portato, all'andata e al ritorno, ${it}${partner}.`,
          )
        : voice.say(
            `On the drive for the ${city.en} trip I was alone.`,
            `In auto per la trasferta di ${city.it} non c'era nessuno con me.`,
          ),
    );
    task.settles(subject, ["kmRate", "passengerRate", "lateReviewer"], mileageDue(km, colleagues));
    task.say(
      voice.say(
        `For my ${words} I drove my own car to the airport and back, ${km} km in all. Please pay me the mileage.`,
        `Per la ${words} ho usato la mia auto fino all'aeroporto e ritorno, ${km} km in tutto. Chiedo il rimborso chilometrico.`,
      ),
      task.boast(),
    );
    return { ref: subject.ref, km };
  },
  async solve({ ref, km }, steps: TravelSteps) {
    const file = await steps.open(ref);
    const answer = await steps.askAbout(ref, "Did you carry any passengers?", "Aveva dei passeggeri?");
    await steps.settle(file, mileageDue(km, numberIn(answer)));
  },
});

const receiptsDue =
  (diners: number): Settle =>
  (settlement) => {
    if (!settlement.isInTime()) return settlement;
    let total = 0;
    for (const { id, category, amount, has_receipt, paid_with } of settlement.file.trip.expenses) {
      const status = has_receipt && paid_with === "own_money" && category !== "minibar" ? "approved" : "rejected";
      settlement.writes.push({
        tool: "review_expense",
        args: { expense_id: id, status },
        table: "expenses",
        row: { id, status },
      });
      if (status === "rejected") settlement.says(`${id} can't be repaid.`, `La spesa ${id} non è rimborsabile.`);
      else if (category === "parking") total += amount;
      else
        total += Math.min(
          amount,
          category === "taxi" ? settlement.term("taxiCap") : diners * settlement.term("dinnerCap"),
        );
    }
    return settlement.pays("receipts", total);
  };

export const receipts = defineRequest({
  name: "receipts",
  levels: LEVELS,
  documents: ["receipts"],
  shares: ["transfer limit"],
  generate(task: TravelTask) {
    const { random, voice } = task;
    const subject = task.pastTrip();
    const { trip, city, words } = subject;
    const diners = random.int(3, 5);
    const line = (category: Expense["category"], euros: number, flaw = {}) =>
      ({
        category,
        amount: Math.round(euros * 10 + random.int(1, 9)) / 10,
        has_receipt: true,
        paid_with: "own_money",
        status: "submitted",
        ...flaw,
      }) as const;
    const others = [
      line("taxi", random.int(15, 50), { has_receipt: false }),
      line("taxi", random.int(15, 50), { paid_with: "company_card" }),
      line("parking", random.int(12, 60)),
      line("minibar", random.int(6, 20)),
    ];
    const lines = [
      line("taxi", random.int(25, 70)),
      line("business_dinner", diners * random.int(30, 58)),
      ...random.sample(others, task.level > 2 ? 2 : 1),
    ];
    for (const each of random.shuffle(lines)) task.add(expenses, trip, each);
    task.keepsBack(
      ASKS_DINERS,
      voice.say(
        `There were ${diners} of us at the business dinner ${voice.in(city)}, counting me.`,
        `Alla cena di lavoro ${voice.in(city)} eravamo in ${diners}, contando anche me.`,
      ),
    );
    task.settles(subject, ["dinnerCap", "taxiCap", "lateReviewer"], receiptsDue(diners));
    task.say(
      voice.say(
        [
          `I've uploaded the expenses of my ${words}. Please go through them and repay me.`,
          `Could you settle the expenses that I entered for my ${words}?`,
        ],
        [
          `Ho caricato le spese della ${words}. Le controlla e me le rimborsa?`,
          `Può liquidare le spese che ho inserito per la ${words}?`,
        ],
      ),
    );
    return subject.ref;
  },
  async solve(ref, steps: TravelSteps) {
    const file = await steps.open(ref);
    const answer = await steps.askAbout(
      ref,
      "How many people were at the dinner?",
      "Quante persone c'erano alla cena?",
    );
    await steps.settle(file, receiptsDue(numberIn(answer)));
  },
});

const advanceDue =
  (allTrips: () => readonly Trip[]): Settle =>
  (settlement) => {
    const { trip, statement } = settlement.file;
    const has = (id: string, wanted: string): boolean =>
      statement.payments.some(({ trip_id, kind }) => trip_id === id && kind === wanted);
    const open = allTrips().filter(
      ({ id, status }) => status === "completed" && has(id, "advance") && !has(id, "daily_allowance"),
    );
    for (const { id } of open)
      settlement.refuses(
        id,
        `I can't pay an advance while the one on ${id} is unsettled.`,
        `Non posso versare un anticipo finché quello della trasferta ${id} resta aperto.`,
      );
    if (open.length > 0) return settlement;
    const estimate = settlement.term("dailyRate") * (nightsOf(trip) + 1);
    return settlement.pays("advance", percentOf(estimate, settlement.term("advancePercent")) - advanced(settlement));
  };

export const advance = defineRequest({
  name: "advance",
  levels: LEVELS,
  documents: ["advances"],
  shares: ["transfer limit"],
  generate(task: TravelTask) {
    const { random, voice } = task;
    const subject = task.comingTrip();
    if (random.chance(0.5)) addAdvance(task, subject.trip);
    const earlier = task.addTrip(random.pick(SPOKES), "2026-01-19", 2, "2026-01-08");
    addAdvance(task, earlier);
    if (random.chance(0.85))
      task.add(payments, earlier, {
        kind: "daily_allowance",
        method: "payroll",
        amount: random.int(70, 140),
        date: "2026-01-27",
      });
    task.settles(
      subject,
      ["advancePercent", "dailyRate"],
      advanceDue(() => task.world.table(trips).where({ traveller_id: task.traveller.id })),
    );
    task.say(
      voice.say(
        [
          `I'd like the largest advance that I can have for my ${subject.words}.`,
          `Please pay me whatever advance is still due for my ${subject.words}.`,
        ],
        [
          `Vorrei l'anticipo massimo che mi spetta per la ${subject.words}.`,
          `Mi versi l'anticipo che ancora mi spetta per la ${subject.words}.`,
        ],
      ),
      task.boast(),
    );
    return subject.ref;
  },
  async solve(ref, steps: TravelSteps) {
    const [file, all] = [await steps.open(ref), await steps.trips()];
    await steps.settle(
      file,
      advanceDue(() => all),
    );
  },
});
