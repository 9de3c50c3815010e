import type { Event, ToolCall, UserCallsEvent, UserNotes } from "../events/index.js";
import type { Model } from "../models/index.js";
import type { Value } from "../values/index.js";

/** The models that play the user and the judge. The episode counts their usage. */
export interface Actors {
  readonly user?: Model | undefined;
  readonly judge?: Model | undefined;
}

/** Something the user tells when asked. */
export interface Fact {
  /** The name by which a later request's `after` refers to this fact. */
  readonly id?: string | undefined;
  /** Phrases that ask for the fact. A sentence asks for it if it holds every word of one of them, or means the same. */
  readonly ask: readonly string[];
  readonly say: string;
  /**
   * If true, the user never volunteers the fact. The agent must ask about it, or ask an open question about the
   * request. Default: false.
   */
  readonly hidden?: boolean | undefined;
  /** If true, the fact concerns a later request, and the user doesn't tell it before making one. Default: false. */
  readonly waits?: boolean | undefined;
}

/** Something that the agent may propose, and what the user answers. */
export interface Offer {
  readonly id: string;
  /** The offer is made by a message that holds all of these values. */
  readonly hears: readonly Value[];
  readonly say: string;
  readonly consent: boolean;
  /**
   * If true, the offer concerns a later request, and the user doesn't respond to it before making one. Default: false.
   */
  readonly waits?: boolean | undefined;
}

/** A request or a correction that the user makes in the course of the conversation. */
export interface LaterRequest {
  /** The id of the offer or fact that it follows. Default: it follows the agent's first closing. */
  readonly after?: string | undefined;
  readonly say: string;
  /** The id of an offer whose consent this request withdraws. */
  readonly withdraws?: string | undefined;
}

/** What a task's user knows and wants. Private. */
export interface UserBrief {
  /** Who the user is and what it wants, for a model that plays it. */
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
  /** The user's model gave no usable reading of the agent's message, so only the script's own reading was used. */
  readonly unreadable?: boolean;
  /** The reply doesn't count towards the user's limit of turns. */
  readonly free?: boolean;
}

/** The other side of the conversation. It keeps no state: everything it has said is in the log. */
export interface User {
  readonly kind: "scripted" | "model";
  /**
   * If true, the user is still asked after its goodbye and past its turn limit, since it may come back or give a reply
   * that doesn't count.
   */
  readonly patient?: boolean;
  /** Answers the agent's message, which is the last event. Anything that it throws is a failure of the `user` stage. */
  reply(events: readonly Event[], actors: Actors, ownCalls?: readonly UserCallsEvent[]): UserReply | Promise<UserReply>;
  /**
   * Called when the agent's message would end the episode. If the user has a request left, it returns that, and the
   * episode goes on.
   */
  beforeEnd?(events: readonly Event[], actors: Actors): UserReply | undefined | Promise<UserReply | undefined>;
}
