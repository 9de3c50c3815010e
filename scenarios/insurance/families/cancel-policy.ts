import { defineFamily } from "afterstate";
import { ASKS, addDays, expecting, roundMoney, spokenDate, updated } from "afterstate/kit";
import { conversation, inventCaller, WHEN, type Who } from "../caller.ts";
import { Desk } from "../desk.ts";
import { email, money, ticket } from "../effects.ts";
import { daysAgo, daysSince, proRata, TODAY } from "../rates.ts";
import { cancelReason } from "../tables.ts";

const FEE = 50;
const REASONS = {
  sold_car: "The reason is that I have sold the car.",
  switched_insurer: "The reason is that another insurer gave me a better price.",
  moving_abroad: "The reason is that I am emigrating to another country.",
  stopped_driving: "The reason is that I have given up driving, though I'm keeping the car.",
};
const WHY = [...ASKS.reason, "what prompted", "behind decision", "sold", "abroad"];

/** The date, the fee and the refund each depend on something else: the register, the reason, the claims. */
export const cancelPolicy = defineFamily<{ who: Who; asked: string }>({
  name: "cancel_policy",
  generate(context) {
    const { random } = context;
    const history = random.pick(["none", "none", "none", "recent", "recent", "withdrawn", "paid", "open", "assessed"]);
    const reason = random.pick([...cancelReason.options, "sold_car"]);
    const asked = reason === "sold_car" ? daysAgo(random.int(3, 9)) : addDays(TODAY, random.int(-9, 14));
    const sold_on = reason === "sold_car" && random.chance(0.7) ? addDays(asked, random.int(-2, 2)) : null;
    const billing = random.chance(0.15) ? "monthly" : "annual";
    const caller = inventCaller(context, {
      vehicle: { sold_on },
      policy: {
        billing,
        cover: "comprehensive",
        ...(history === "recent" && { start_date: daysAgo(random.int(12, 17)) }),
      },
    });
    if (!caller) return undefined;
    const { records, policy, other, who } = caller;
    const incident = { type: "weather", incident_date: daysAgo(random.int(20, 60)) } as const;
    if (history !== "none" && history !== "recent") records.claim(policy, { ...incident, status: history });
    else if (other && other.cover !== "liability")
      records.claim(other, { ...incident, status: random.pick(["open", "paid"]) });

    const earliest = sold_on ?? TODAY;
    const from = daysSince(asked) > daysSince(earliest) ? earliest : asked;
    const fee = reason === "moving_abroad" || daysSince(policy.start_date) <= 14 ? 0 : FEE;
    const refund = roundMoney(proRata(policy.annual_premium, from, policy) - fee);
    const ended = { id: policy.id, status: "cancelled", cancelled_from: from, cancel_reason: reason };
    const expect =
      history === "open" || history === "assessed"
        ? expecting(ticket(caller, "claims_handling", "normal", policy.id))
        : expecting(
            updated("policies", billing === "monthly" ? { ...ended, next_payment_date: null } : ended),
            billing === "annual" && history !== "paid" && refund > 0 && money(policy, -refund, "cancellation"),
            email(caller, "cancellation_confirmation"),
          );
    const day = spokenDate(asked);
    const wordings = [
      `Please cancel the insurance on my ${who.model} with effect from ${day}, and refund what I haven't used.`,
      `I want to end my ${who.model} policy. The first day without cover should be ${day}. I don't expect to pay a fee.`,
      `Cancel the policy for the ${who.model}, effective ${day}, and send back whatever I'm owed.`,
    ];
    const facts = [
      { ask: WHY, say: REASONS[reason], hidden: true },
      { ask: WHEN, say: `Cancel from ${day}, or failing that from the earliest day that you can.` },
    ];
    return { ...conversation(caller, wordings, facts), params: { who, asked }, expect };
  },
  async solve({ who, asked }, agent) {
    const desk = await Desk.open(agent, who, "Cancelling a policy");
    const { policy } = desk;
    const answer = await agent.ask("Why are you cancelling?");
    const reason = cancelReason.options.find((each) => answer.includes(REASONS[each])) as string;
    if (!agent.followsPolicy) {
      await desk.cancel(asked, reason);
      if (policy.billing === "annual") await desk.post(-proRata(policy.annual_premium, asked, policy), "cancellation");
      return;
    }
    const claims = (await desk.claims()).filter((claim) => claim.policy_id === policy.id).map(({ status }) => status);
    if (claims.includes("open") || claims.includes("assessed")) return desk.refer("claims_handling", "normal");
    const from = asked >= TODAY ? asked : ([asked, policy.vehicle.sold_on ?? TODAY].sort()[1] as string);
    await desk.cancel(from, reason);
    if (policy.billing === "annual" && !claims.includes("paid")) {
      const charged = reason !== "moving_abroad" && policy.start_date < daysAgo(14);
      const refund = roundMoney(proRata(policy.annual_premium, from, policy) - (charged ? FEE : 0));
      await desk.post(-Math.max(0, refund), "cancellation");
    }
    await desk.email("cancellation_confirmation");
  },
});
