import type { Model } from "../models/model.js";
import type { Message } from "./transcript.js";

/** The models that play the user and the judge. The episode counts what is spent through them. */
export interface Actors {
  readonly user?: Model | undefined;
  readonly judge?: Model | undefined;
}

/** Something the user tells when asked. */
export interface Fact {
  /** The fact is asked for when every word of one of these phrases occurs in the agent's message. */
  readonly ask: readonly string[];
  readonly say: string;
}

/** What a task's user knows. Private. */
export interface UserBrief {
  /** For a model-played user. */
  readonly context?: string | undefined;
  readonly facts: readonly Fact[];
  /** The language of the scripted user's own lines. Default: `en`. */
  readonly language?: "en" | "it" | undefined;
}

export interface UserReply {
  /** May be empty only with `stop`. */
  readonly text: string;
  /** The user has left the conversation. */
  readonly stop: boolean;
  /** The agent asked something that the scripted user has no fact for. */
  readonly unmatched?: boolean;
}

/** The other side of the conversation. It keeps no state: everything it has said is in the transcript. */
export interface User {
  readonly kind: "scripted" | "model";
  /** Answers the agent's message, the last entry of the transcript. Whatever it throws is the user stage's failure. */
  reply(transcript: readonly Message[], actors: Actors): UserReply | Promise<UserReply>;
}

export interface RubricResult {
  readonly question: string;
  readonly holds: boolean;
}
