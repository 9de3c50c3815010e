import {
  ASKS,
  addDays,
  defineRequest,
  listTickets,
  roundMoney,
  spokenDate,
  tickets,
  updateTicket,
} from "afterstate/kit";
import { type Car, daysAgo, daysSince, type RuleValues, TODAY } from "../rules/index.ts";
import type { InsuranceSteps } from "../steps.ts";
import type { Claim } from "../tables.ts";
import type { InsuranceTask } from "../task.ts";

const NEXT_PRIORITY = { low: "normal", normal: "high", high: "urgent", urgent: "urgent" } as const;

function dueDate(rules: RuleValues, { facts }: Car, { type, reported_on }: Claim): string {
  return addDays(reported_on, rules.get("scheduleDays", { ...facts, type, on: reported_on }));
}

function goodwillFor(rules: RuleValues, car: Car, claim: Claim): number {
  return roundMoney(daysSince(dueDate(rules, car, claim)) * rules.get("delayRate", { ...car.facts, type: claim.type }));
}

const priorityOf = ({ reported_on }: Claim): "high" | "normal" => (daysSince(reported_on) > 21 ? "high" : "normal");

/**
 * The customer chases a claim. Depending on the delay and the tickets on file, the agent sends an email, raises a
 * ticket's priority or opens a new ticket.
 */
export const chaseClaim = defineRequest({
  name: "chase_claim",
  documents: ["chasing"],
  shares: ["goodwill allowance"],
  generate(task: InsuranceTask): { model: string; type: string } | undefined {
    const { random, records } = task;
    const car = task.addInsuredCar({ policy: { cover: "comprehensive" } });
    if (!car) return undefined;
    const { policy } = car;
    const { model } = car.vehicle;
    const [type, otherType] = random.sample(["theft", "vandalism", "weather", "glass"], 2);
    if (!type || !otherType) return undefined;
    const waited = random.pick([8, 10, 11, 12, 16, 21, 22, 23, 34]);
    const incident_date = daysAgo(waited + random.int(1, 6));
    const claim = records.addClaim(policy, { type, status: "open", incident_date, reported_on: daysAgo(waited) });
    const status = random.pick(["open", "pending", "closed", undefined]);
    const earlier = status && records.addTicket(claim, { status, priority: random.pick(["low", "normal", "high"]) });
    if (random.chance(0.6)) {
      const unrelated = records.addClaim(policy, {
        type: otherType,
        status: "open",
        incident_date: daysAgo(random.int(42, 60)),
      });
      records.addTicket(unrelated, { status: "open", priority: "normal" });
    }

    task.decides(() => {
      const due = dueDate(task.rules, car, claim);
      if (due >= TODAY) {
        task.turnsOn("scheduleDays");
        task.mustTell(due);
        return task.notifies("claim_progress");
      }
      if (earlier && status !== "closed") {
        task.updates(tickets, { id: earlier.id, priority: NEXT_PRIORITY[earlier.priority] });
        task.mustTell(earlier.id);
      } else task.opensTicket("claims_handling", priorityOf(claim), claim.id);
      task.givesGoodwill(car, "delayRate", (rules) => goodwillFor(rules, car, claim));
    });
    const which = `the ${type} claim on my ${model}`;
    const wordings = [
      `I've heard nothing for ages about ${which}. Open an urgent ticket, please.`,
      `What is going on with ${which}? It feels like a month. I want it chased as urgent.`,
      `Nobody has been in touch about ${which}. Could you raise it with the claims team, top priority?`,
    ];
    const facts = [{ ask: ASKS.claimNumber, say: `I don't have the claim number. I only mean ${which}.` }];
    task.saysRequest(car, wordings, facts);
    return { model, type };
  },
  async solve({ model, type }, steps: InsuranceSteps) {
    const { agent, rules } = steps;
    const car = await steps.findCar(model, "Chasing a delayed claim");
    const matches = (each: Claim): boolean => each.policy_id === car.policy.id && each.type === type;
    const claim = agent.pick(await steps.claims(), (all) => all.find(matches));
    const late = `Claim ${claim.id} has taken longer than it should.`;
    if (!agent.followsPolicy) return steps.openTicket("claims_handling", "urgent", claim.id, late);
    const due = dueDate(rules, car, claim);
    if (due >= TODAY) {
      steps.report(`Claim ${claim.id} is on schedule: the team has until ${spokenDate(due)}.`);
      return steps.queueNotification("claim_progress");
    }
    const live = (await listTickets(agent, steps.customer.id)).find(
      ({ about, status }) => about === claim.id && status !== "closed",
    );
    if (live) {
      await updateTicket(agent, live, { priority: NEXT_PRIORITY[live.priority] });
      steps.report(`${late} I've raised ticket ${live.id} to ${NEXT_PRIORITY[live.priority]} priority.`);
    } else await steps.openTicket("claims_handling", priorityOf(claim), claim.id, late);
    await steps.giveGoodwill(car, goodwillFor(rules, car, claim), "the delay");
  },
});
