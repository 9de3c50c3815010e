import { scriptedUser } from "../../src/actors/scripted-user.js";

/** Stands for a tool call among the agent's messages. */
export const CALL = Symbol("call");

export const said = (by, text, notes = {}) => ({ kind: "message", by, text, ...notes });

/** The scripted user's reply to each message. One that ends in `<DONE>` would end the episode. */
export function talk(brief, messages, request = "I want a refund.") {
  const user = scriptedUser(brief);
  const events = [said("user", request)];
  return messages.flatMap((text) => {
    if (text === CALL) {
      events.push({ kind: "batch", calls: [] });
      return [];
    }
    events.push(said("agent", text));
    const reply = text.endsWith("<DONE>") ? user.beforeEnd(events) : user.reply(events);
    if (reply) events.push(said("user", reply.text, { told: reply.told, answers: reply.answers }));
    return [reply];
  });
}

export const RENTAL = {
  facts: [
    { id: "rider", ask: ["rider number"], say: "My rider number is R-7." },
    { ask: ["what for", "purpose"], say: "It is for a race.", hidden: true },
  ],
  offers: [
    { id: "city", hears: [24, "2026-03-04"], say: "Yes, $24 is fine.", consent: true },
    { id: "cargo", hears: [60], say: "Too dear. I'll take a city bike.", consent: false },
  ],
};
