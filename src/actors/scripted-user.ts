import type { Event } from "../events/index.js";
import type { User, UserBrief, UserReply } from "./actors.js";
import { type FactCache, readMessage } from "./reading/index.js";
import { Script } from "./script.js";

export interface ScriptedUser extends User {
  reply(events: readonly Event[]): UserReply;
  beforeEnd(events: readonly Event[]): UserReply | undefined;
}

/** A user who needs no model: the same conversation always gets the same answer. */
export function scriptedUser(brief: UserBrief): ScriptedUser {
  const factCache: FactCache = new Map();
  return {
    kind: "scripted",
    patient: true,
    reply: (events) => new Script(brief, events).answer(readMessage(brief, events, factCache)),
    beforeEnd: (events) => (brief.later?.length ? new Script(brief, events).laterRequest() : undefined),
  };
}

const WARM_UP_BRIEF: UserBrief = {
  facts: [{ ask: ["postcode"], say: "N1 4AB" }],
  offers: [{ id: "fee", hears: [24.5, "2026-03-04"], say: "Yes.", consent: true }],
};

const WARM_UP_MESSAGES = [
  "Hello! What is your email?",
  "One moment, let me check that for you.",
  "The fee is $24.50 on 4 March at 5 pm. Shall I go ahead?",
  "I have booked it for twenty dollars. Anything else I can do?",
];

/**
 * Makes V8 compile the reader's regular expressions, so that no agent's message has to wait for that. V8 compiles a
 * pattern on its first use, again on its second, and separately for text beyond Latin-1.
 */
export function warmUpReading(): void {
  for (const opening of ["", "So. ", "€ ", "€ So. "]) {
    for (const message of WARM_UP_MESSAGES)
      readMessage(WARM_UP_BRIEF, [{ kind: "message", by: "agent", text: opening + message }]);
  }
}
