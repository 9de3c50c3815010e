import { defineRequest, LEVELS, phrases } from "afterstate/kit";
import type { TravelSteps } from "../steps.ts";
import { type Expense, expenses } from "../tables.ts";
import type { Decide, TravelTask } from "../task.ts";
import { numberIn } from "../wording.ts";

const ASKS_DINERS = phrases(
  "dinner, diners, how many people, guests, attendees, attended, headcount, table, cena, commensali, quante persone, ospiti, partecipanti, tavola, coperti",
);

const decideReceipts =
  (diners: number): Decide =>
  (outcome) => {
    if (!outcome.isInTime()) return outcome;
    let total = 0;
    for (const { id, category, amount, has_receipt, paid_with } of outcome.records.trip.expenses) {
      const status = has_receipt && paid_with === "own_money" && category !== "minibar" ? "approved" : "rejected";
      outcome.writes.push({
        tool: "review_expense",
        args: { expense_id: id, status },
        table: "expenses",
        row: { id, status },
      });
      if (status === "rejected") outcome.says(`${id} can't be repaid.`, `La spesa ${id} non è rimborsabile.`);
      else if (category === "parking") total += amount;
      else
        total += Math.min(amount, category === "taxi" ? outcome.rule("taxiCap") : diners * outcome.rule("dinnerCap"));
    }
    return outcome.pays("receipts", total);
  };

/**
 * The traveller wants their expenses repaid. The agent approves or rejects each one, and must ask how many people were
 * at the dinner.
 */
export const receipts = defineRequest({
  name: "receipts",
  levels: LEVELS,
  documents: ["receipts"],
  shares: ["transfer limit"],
  generate(task: TravelTask) {
    const { random, wording } = task;
    const requested = task.addPastTrip();
    const { trip, city, words } = requested;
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
    for (const each of random.shuffle(lines)) task.addToTrip(expenses, trip, each);
    task.keepsBack(
      ASKS_DINERS,
      wording.say(
        `There were ${diners} of us at the business dinner ${wording.in(city)}, counting me.`,
        `Alla cena di lavoro ${wording.in(city)} eravamo in ${diners}, contando anche me.`,
      ),
    );
    task.expectsOutcome(requested, ["dinnerCap", "taxiCap", "lateReviewer"], decideReceipts(diners));
    task.say(
      wording.say(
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
    return requested.ref;
  },
  async solve(ref, steps: TravelSteps) {
    const records = await steps.readTrip(ref);
    const answer = await steps.askAbout(
      ref,
      "How many people were at the dinner?",
      "Quante persone c'erano alla cena?",
    );
    await steps.carryOut(records, decideReceipts(numberIn(answer)));
  },
});
