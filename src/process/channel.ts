import type { JsonObject } from "../world/json.js";

/** What a transport reports to the JSON-RPC client above it. */
export interface Listener {
  message(message: JsonObject): void;
  /** The server is gone for good. */
  lost(reason: string): void;
  /** How many bytes of the next message are worth keeping. */
  maxBytes(): number;
}

/** Carries JSON-RPC messages to one server. */
export interface Channel {
  /** Never throws: a failure goes to `Listener.lost`. */
  send(message: JsonObject): void;
  /** What the server last wrote about itself, to explain a failure. Private. */
  lastWords?(): string;
  /** Never rejects. */
  close(): Promise<void>;
}

/** `warn` takes counts and sizes only, since a server's output may hold private state. */
export type OpenChannel = (listener: Listener, warn: (message: string) => void) => Channel;
