import type { Event } from "../events/index.js";
import type { User, UserBrief, UserReply } from "./actors.js";
import { type KnownFacts, readMessage } from "./reading/index.js";
import { Script } from "./script.js";

export interface ScriptedUser extends User {
  reply(events: readonly Event[]): UserReply;
  beforeEnd(events: readonly Event[]): UserReply | undefined;
}

/** A user who needs no model: the same conversation always gets the same answer. */
export function scriptedUser(brief: UserBrief): ScriptedUser {
  const kept: KnownFacts = new Map();
  return {
    kind: "scripted",
    patient: true,
    reply: (events) => new Script(brief, events).answer(readMessage(brief, events, kept)),
    beforeEnd: (events) => (brief.later?.length ? new Script(brief, events).laterRequest() : undefined),
  };
}
