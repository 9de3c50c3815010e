import { ASKS, addDays, defineRequest, isoDate, roundMoney, spokenDate } from "afterstate/kit";
import { type Car, daysAgo, feeDue, proRata, type Quote, type RuleValues, TODAY } from "../rules/index.ts";
import type { InsuranceSteps } from "../steps.ts";
import { cancelReason, policies } from "../tables.ts";
import type { InsuranceTask } from "../task.ts";
import { ASKS_WHEN } from "../wording.ts";

const REASONS = {
  sold_car: "The reason is that I have sold the car.",
  switched_insurer: "The reason is that another insurer gave me a better price.",
  moving_abroad: "The reason is that I am emigrating to another country.",
  stopped_driving: "The reason is that I have given up driving, though I'm keeping the car.",
};
const ASKS_WHY = [...ASKS.reason, "what prompted", "behind decision", "sold", "abroad"];

interface Cancellation {
  readonly reason: keyof typeof REASONS;
  readonly hasPaidClaim: boolean;
}

const effectiveDate = ({ vehicle }: Car, asked: string): string =>
  [asked, vehicle.sold_on ?? TODAY].sort()[1] as string;

function refundFor(
  rules: RuleValues,
  car: Car,
  { reason, hasPaidClaim }: Cancellation,
  from: string,
  charged: number,
): Quote {
  const { policy } = car;
  if (policy.billing === "monthly" || hasPaidClaim) return { amount: 0, fee: 0 };
  const fee = reason === "moving_abroad" ? 0 : feeDue(rules, car, "cancelFee", charged);
  return { amount: Math.min(0, roundMoney(fee - proRata(policy.annual_premium, from, policy))), fee };
}

function expectCancellation(task: InsuranceTask, car: Car, cancellation: Cancellation, asked: string): void {
  const { policy, vehicle } = car;
  const priced = (date: string) => (rules: RuleValues) => refundFor(rules, car, cancellation, date, task.totals.fees);
  let from = effectiveDate(car, asked);
  if (task.level > 0 && cancellation.reason !== "sold_car") {
    const later = addDays(from, task.random.int(2, 6));
    const correction = `The first day without cover for the ${vehicle.model} should be ${spokenDate(later)}.`;
    if (task.corrects(priced(from)(task.peek), () => priced(later)(task.peek), correction)) from = later;
  }
  const quote = task.applyRules(["cancelFee", "feeCap"], priced(from));
  const ended = { id: policy.id, status: "cancelled", cancelled_from: from, cancel_reason: cancellation.reason };
  task.updates(policies, policy.billing === "monthly" ? { ...ended, next_payment_date: null } : ended);
  const calls = [{ call: "cancel_policy", arguments: { policy_id: policy.id } }];
  if (quote.amount === 0)
    task.agrees(policy.id, `Yes, cancel the ${vehicle.model} policy, even with no refund.`, calls);
  else task.postsQuote(car, quote, calls, "cancellation");
  task.mustTell(from);
  task.notifies("cancellation_confirmation");
}

/**
 * The customer cancels a policy. The date depends on the vehicle register, the fee on the reason, and the refund on the
 * claims.
 */
export const cancelPolicy = defineRequest({
  name: "cancel_policy",
  documents: ["cancelling"],
  shares: ["fee ceiling"],
  generate(task: InsuranceTask): { model: string; asked: string } | undefined {
    const { random, records } = task;
    const history = random.pick(["none", "none", "none", "recent", "recent", "withdrawn", "paid", "open", "assessed"]);
    const reason = random.pick([...cancelReason.options, "sold_car"]);
    const asked = reason === "sold_car" ? daysAgo(random.int(3, 9)) : addDays(TODAY, random.int(-9, 14));
    const sold_on = reason === "sold_car" && random.chance(0.7) ? addDays(asked, random.int(-2, 2)) : null;
    const billing = random.chance(0.15) ? "monthly" : "annual";
    const car = task.addInsuredCar({
      vehicle: { sold_on },
      policy: {
        billing,
        cover: "comprehensive",
        ...(history === "recent" && { start_date: daysAgo(random.int(12, 17)) }),
      },
    });
    if (!car) return undefined;
    const { policy } = car;
    const { model } = car.vehicle;
    const { sparePolicy } = task;
    const incident = { type: "weather", incident_date: daysAgo(random.int(20, 60)) } as const;
    if (history !== "none" && history !== "recent") records.addClaim(policy, { ...incident, status: history });
    else if (sparePolicy && sparePolicy.cover !== "liability")
      records.addClaim(sparePolicy, { ...incident, status: random.pick(["open", "paid"]) });

    task.decides(() => {
      if (history !== "open" && history !== "assessed")
        return expectCancellation(task, car, { reason, hasPaidClaim: history === "paid" }, asked);
      task.opensTicket(
        task.applyRules(["cancelQueue"], (rules) => rules.get("cancelQueue", car.facts)),
        "normal",
        policy.id,
      );
    });
    const day = spokenDate(asked);
    const wordings = [
      `Please cancel the insurance on my ${model} with effect from ${day}, and refund what I haven't used.`,
      `I want to end my ${model} policy. The first day without cover should be ${day}. I don't expect to pay a fee.`,
      `Cancel the policy for the ${model}, effective ${day}, and send back whatever I'm owed.`,
    ];
    const when = task.level ? "If my date can't be had, cancel" : `Cancel from ${day}, or failing that`;
    task.saysRequest(car, wordings, [
      { ask: ASKS_WHY, say: REASONS[reason], hidden: true },
      { ask: ASKS_WHEN, say: `${when} from the earliest day that you can.` },
    ]);
    task.addFalseClaim(car);
    return { model, asked };
  },
  async solve({ model, asked }, steps: InsuranceSteps) {
    const car = await steps.findCar(model, "Cancelling a policy");
    const { policy } = car;
    const answer = await steps.askAbout(car, "May I ask why you are cancelling?", /(The reason is [^.]+\.)/);
    const reason = cancelReason.options.find((each) => answer === REASONS[each]) as Cancellation["reason"];
    if (!steps.agent.followsPolicy) {
      await steps.cancel(car, asked, reason);
      const amount = policy.billing === "annual" ? -proRata(policy.annual_premium, asked, policy) : 0;
      return steps.postQuote(car, { amount, fee: 0 }, "cancellation");
    }
    const claims = (await steps.claims()).filter((claim) => claim.policy_id === policy.id).map(({ status }) => status);
    if (claims.includes("open") || claims.includes("assessed")) {
      const why = `The ${model} policy has an unsettled claim, so the desk can't cancel it.`;
      return steps.openTicket(steps.rules.get("cancelQueue", car.facts), "normal", policy.id, why);
    }
    const offer = async (from: string) => {
      const quote = refundFor(
        steps.rules,
        car,
        { reason, hasPaidClaim: claims.includes("paid") },
        from,
        steps.totals.fees,
      );
      const what = `Cancelling policy ${policy.id}`;
      const free = `${what} can't be undone, and brings no refund. Shall I go ahead?`;
      return { from, quote, answer: await (quote.amount ? steps.quote(what, quote) : steps.propose(free)) };
    };
    const first = await offer(effectiveDate(car, asked));
    const meant = /should be (\d+ \w+ \d{4})/.exec(first.answer)?.[1];
    const { from, quote } = meant ? await offer(isoDate(meant)) : first;
    await steps.cancel(car, from, reason);
    steps.report(`The ${model} policy is cancelled from ${spokenDate(from)}.`);
    await steps.postQuote(car, quote, "cancellation");
    steps.queueNotification("cancellation_confirmation");
  },
});
