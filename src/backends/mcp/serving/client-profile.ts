// What a client has said of itself. Before 2026-07-28 it says so once, and its calls don't repeat it.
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
  answers: readonly QuestionKind[];
  logLevel?: string | undefined;
}

/** The way back to a client while one of its requests is open. */
export interface WayBack {
  /** Absent when the client takes nothing but the answer. */
  readonly send: ((message: JsonObject) => void) | undefined;
  /** Aborts when the client hangs up. */
  readonly gone: AbortSignal;
}

export interface ClientLink {
  readonly profile: ClientProfile;
  readonly wayBack: WayBack;
}

/** For a client that has declared nothing yet. `revision` is from its header. */
export function newProfile(revision?: unknown): ClientProfile {
  return { revision: typeof revision === "string" ? revision : DEFAULT_NEGOTIATED_PROTOCOL_VERSION, answers: [] };
}

export function declaredKinds(capabilities: unknown): QuestionKind[] {
  const declared = objectOf(capabilities);
  const { form, url } = objectOf(declared.elicitation);
  // An empty `elicitation` means forms, and one that names only links does not.
  return QUESTION_KINDS.filter((kind) => isJsonObject(declared[kind]) && (kind !== "elicitation" || form || !url));
}

/** Notes what a message says of its client. The SDK answers it. */
export function learn(profile: ClientProfile, { method, params }: JsonObject): void {
  const { protocolVersion, capabilities, level } = objectOf(params);
  if (method === "logging/setLevel") profile.logLevel = LOG_LEVELS.find((each) => each === level) ?? profile.logLevel;
  if (method !== "initialize") return;
  profile.revision = SUPPORTED_PROTOCOL_VERSIONS.find((each) => each === protocolVersion) ?? LATEST_PROTOCOL_VERSION;
  profile.answers = declaredKinds(capabilities);
}

/** Sessions at an address whose world is the same for all of them. Each holds only its client's profile. */
export class ClientSessions {
  /** The one that was used longest ago comes first. */
  readonly #profiles = new Map<string, ClientProfile>();

  /** Gives the new session's id. */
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

  /** Whether there was such a session. */
  end(id: string): boolean {
    return this.#profiles.delete(id);
  }
}
