// What an MCP client has declared about itself. Before 2026-07-28 it declares this once, in `initialize`, so it must be
// remembered.
import { randomUUID } from "node:crypto";
import {
  DEFAULT_NEGOTIATED_PROTOCOL_VERSION,
  LATEST_PROTOCOL_VERSION,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { isJsonObject, type JsonObject, objectOf } from "../../../world/index.js";
import { QUESTION_KINDS, type QuestionKind } from "../../caller.js";

/** Lowest first. */
export const LOG_LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

const MAX_SESSIONS = 256;

export interface ClientProfile {
  revision: string;
  questionKinds: readonly QuestionKind[];
  logLevel?: string | undefined;
}

/** The channel for sending messages to a client while one of its requests is open. */
export interface ClientChannel {
  /** Undefined if the client accepts only the final answer, with no event stream. */
  readonly send: ((message: JsonObject) => void) | undefined;
  /** Aborts when the client hangs up. */
  readonly disconnected: AbortSignal;
}

export interface ClientContext {
  readonly profile: ClientProfile;
  readonly channel: ClientChannel;
}

/**
 * The profile of a client that has declared nothing yet. `revision` is the value of its MCP-Protocol-Version header.
 */
export function newProfile(revision?: unknown): ClientProfile {
  return { revision: typeof revision === "string" ? revision : DEFAULT_NEGOTIATED_PROTOCOL_VERSION, questionKinds: [] };
}

export function declaredKinds(capabilities: unknown): QuestionKind[] {
  const declared = objectOf(capabilities);
  const { form, url } = objectOf(declared.elicitation);
  // An empty `elicitation` means forms, and one that names only links does not.
  return QUESTION_KINDS.filter((kind) => isJsonObject(declared[kind]) && (kind !== "elicitation" || form || !url));
}

/**
 * Records what an `initialize` or `logging/setLevel` message says about the client. The SDK still answers the message.
 */
export function updateProfile(profile: ClientProfile, { method, params }: JsonObject): void {
  const { protocolVersion, capabilities, level } = objectOf(params);
  if (method === "logging/setLevel") profile.logLevel = LOG_LEVELS.find((each) => each === level) ?? profile.logLevel;
  if (method !== "initialize") return;
  profile.revision = SUPPORTED_PROTOCOL_VERSIONS.find((each) => each === protocolVersion) ?? LATEST_PROTOCOL_VERSION;
  profile.questionKinds = declaredKinds(capabilities);
}

/** The MCP sessions at a URL where all sessions share one world. A session holds only its client's profile. */
export class ClientSessions {
  /** The profiles by session id, the least recently used first. */
  readonly #profiles = new Map<string, ClientProfile>();

  /** Returns the new session's id. */
  open(profile: ClientProfile): string {
    const id = randomUUID();
    this.#profiles.set(id, profile);
    const [oldest = ""] = this.#profiles.keys();
    if (this.#profiles.size > MAX_SESSIONS) this.#profiles.delete(oldest);
    return id;
  }

  find(id: string): ClientProfile | undefined {
    const profile = this.#profiles.get(id);
    if (profile && this.end(id)) this.#profiles.set(id, profile);
    return profile;
  }

  /** Ends a session, and returns whether it existed. */
  end(id: string): boolean {
    return this.#profiles.delete(id);
  }
}
