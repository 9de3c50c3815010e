import type { DrainTimes, Load } from "../../server/index.js";

/** A server that listens, in this process or on workers. */
export interface Serving {
  readonly url: string;
  /** Where agent URLs have a listener of their own. */
  readonly agentsAt: string | undefined;
  readonly scenarios: readonly { readonly name: string }[];
  /** A task to try. */
  readonly uid: string | undefined;
  readonly load: Load;
  /** Resolves when it can't go on. */
  readonly failed?: Promise<Error>;
  /** Resolves with the number of episodes that outlasted the deadline. */
  drain(times: DrainTimes): Promise<number>;
  close(): Promise<void>;
}
