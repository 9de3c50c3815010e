import { defineFamily } from "afterstate";
import { ASKS, expecting, listTickets, updated, updateTicket } from "afterstate/kit";
import { conversation, inventCaller, type Who } from "../caller.ts";
import { Desk } from "../desk.ts";
import { email, ticket } from "../effects.ts";
import { daysAgo, daysSince } from "../rates.ts";

const STEP_UP = { low: "normal", normal: "high", high: "urgent", urgent: "urgent" } as const;

/** The wait and the tickets on file decide between an email, a step up in priority and a new ticket. */
export const chaseClaim = defineFamily<{ who: Who; type: string }>({
  name: "chase_claim",
  generate(context) {
    const { random } = context;
    const caller = inventCaller(context, { policy: { cover: "comprehensive" } });
    if (!caller) return undefined;
    const { records, policy, who } = caller;
    const [type, otherType] = random.sample(["theft", "vandalism", "weather", "glass"], 2);
    if (!type || !otherType) return undefined;
    const waited = random.pick([8, 10, 11, 12, 16, 21, 22, 23, 34]);
    const incident_date = daysAgo(waited + random.int(1, 6));
    const claim = records.claim(policy, { type, status: "open", incident_date, reported_on: daysAgo(waited) });
    const status = random.pick(["open", "pending", "closed", undefined]);
    const earlier = status && records.ticket(claim, { status, priority: random.pick(["low", "normal", "high"]) });
    if (random.chance(0.6)) {
      const unrelated = records.claim(policy, {
        type: otherType,
        status: "open",
        incident_date: daysAgo(random.int(42, 60)),
      });
      records.ticket(unrelated, { status: "open", priority: "normal" });
    }

    let expect = expecting(ticket(caller, "claims_handling", waited > 21 ? "high" : "normal", claim.id));
    if (earlier && status !== "closed")
      expect = expecting(updated("tickets", { id: earlier.id, priority: STEP_UP[earlier.priority] }));
    if (waited <= 10) expect = expecting(email(caller, "claim_progress"));
    const which = `the ${type} claim on my ${who.model}`;
    const wordings = [
      `I've heard nothing for ages about ${which}. Open an urgent ticket, please.`,
      `What is going on with ${which}? It feels like a month. I want it chased as urgent.`,
      `Nobody has been in touch about ${which}. Could you raise it with the claims team, top priority?`,
    ];
    const facts = [{ ask: ASKS.claimNumber, say: `I don't have the claim number. I only mean ${which}.` }];
    return { ...conversation(caller, wordings, facts), params: { who, type }, expect };
  },
  async solve({ who, type }, agent) {
    const desk = await Desk.open(agent, who, "Chasing a delayed claim");
    const claim = agent.pick(await desk.claims(), (all) => all.find((each) => each.type === type));
    if (!agent.followsPolicy) return desk.refer("claims_handling", "urgent", claim.id);
    const waited = daysSince(claim.reported_on);
    if (waited <= 10) return desk.email("claim_progress");
    const live = (await listTickets(agent, desk.customer.id)).find(
      ({ about, status }) => about === claim.id && status !== "closed",
    );
    if (!live) return desk.refer("claims_handling", waited >= 22 ? "high" : "normal", claim.id);
    await updateTicket(agent, live, { priority: STEP_UP[live.priority] });
  },
});
