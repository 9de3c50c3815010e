import type { Event, ToolCall, UserCallsEvent, UserNotes } from "../events/index.js";
import type { Model } from "../models/index.js";
import type { Value } from "../values/index.js";

/** The models that play the user and the judge. The episode counts what is spent through them. */
export interface Actors {
  readonly user?: Model | undefined;
  readonly judge?: Model | undefined;
}

/** Something the user tells when asked. */
export interface Fact {
  /** Lets a later request follow this fact. */
  readonly id?: string | undefined;
  /** The fact is asked for by a sentence that holds every word of one of these phrases, or means the same. */
  readonly ask: readonly string[];
  readonly say: string;
  /** The user never volunteers it: it takes a question about it, or an open one about the request. Default: false. */
  readonly hidden?: boolean | undefined;
  /** It concerns a later request, so the user doesn't tell it before making one. Default: false. */
  readonly waits?: boolean | undefined;
}

/** Something that the agent may propose, and what the user answers. */
export interface Offer {
  readonly id: string;
  /** The offer is made by a message that holds all of these values. */
  readonly hears: readonly Value[];
  readonly say: string;
  readonly consent: boolean;
  /** It concerns a later request, so the user doesn't hear it before making one. Default: false. */
  readonly waits?: boolean | undefined;
}

/** A request or a correction that the user makes in the course of the conversation. */
export interface LaterRequest {
  /** The id of the offer or fact that it follows. Default: it follows the agent's first closing. */
  readonly after?: string | undefined;
  readonly say: string;
  /** The id of an offer to which it takes the user's consent back. */
  readonly withdraws?: string | undefined;
}

/** What a task's user knows and wants. Private. */
export interface UserBrief {
  /** For a model-played user. */
  readonly context?: string | undefined;
  readonly facts: readonly Fact[];
  readonly offers?: readonly Offer[] | undefined;
  readonly later?: readonly LaterRequest[] | undefined;
  /** How many questions the user answers; docs/user.md says which are free. Default: 10. */
  readonly max_turns?: number | undefined;
  /** The language of the scripted user's own lines. Default: `en`. */
  readonly language?: "en" | "it" | undefined;
}

export interface UserReply extends UserNotes {
  /** May be empty only with `stop` or `calls`. */
  readonly text: string;
  /** Calls of the user's own tools. They are run and the user is asked again, so the agent reads none of this reply. */
  readonly calls?: readonly ToolCall[] | undefined;
  /** The user has left the conversation. */
  readonly stop: boolean;
  /** The agent asked something that the scripted user has no fact for. */
  readonly unmatched?: boolean;
  /** The user's model gave no reading of the agent's message that could be used, so the script's own stood. */
  readonly unreadable?: boolean;
  /** The reply doesn't count towards the user's limit of turns. */
  readonly free?: boolean;
}

/** The other side of the conversation. It keeps no state: everything it has said is in the log. */
export interface User {
  readonly kind: "scripted" | "model";
  /** It is still asked after its goodbye and past its limit, since it may come back or have a free reply. */
  readonly patient?: boolean;
  /** Answers the agent's message, the last event. Whatever it throws is the user stage's failure. */
  reply(events: readonly Event[], actors: Actors, ownCalls?: readonly UserCallsEvent[]): UserReply | Promise<UserReply>;
  /** The agent's message would end the episode. A reply is something that the user has yet to ask, and keeps it going. */
  beforeEnd?(events: readonly Event[], actors: Actors): UserReply | undefined | Promise<UserReply | undefined>;
}
