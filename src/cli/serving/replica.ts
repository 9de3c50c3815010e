import { once } from "node:events";
import type { Server } from "node:net";
import { InputError, quote } from "../../errors/index.js";
import { cannotListen, type DrainTimes } from "../../server/index.js";
import type { Config } from "../config.js";

const REPLICA_DRAIN_SECONDS = 300;
const REPLICA_LINGER_MS = 2000;

export interface ReplicaFlags {
  readonly replica?: string;
  readonly peers?: readonly string[];
  readonly loadPort?: number;
  readonly drainSeconds?: number;
}

/** How a server takes part in a set of replicas, and how it stops. */
export interface ReplicaSettings {
  readonly replica: string | undefined;
  readonly peers: readonly string[];
  readonly loadPort: number | undefined;
  readonly drain: DrainTimes;
}

function isOrigin(text: string): boolean {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url !== undefined && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`;
}

export function replicaSettingsFrom(flags: ReplicaFlags, { serve = {} }: Config): ReplicaSettings {
  const replica = flags.replica || serve.replica;
  if (replica && !/^[a-z\d-]{1,63}$/.test(replica)) {
    throw new InputError("bad_flag", `--replica takes lower-case letters, digits and hyphens, not ${quote(replica)}.`);
  }
  const peers = flags.peers ?? serve.peers ?? [];
  if (!peers.every(isOrigin)) {
    throw new InputError("bad_url", "Write each of --peers like http://replica-0:8000, without credentials or path.");
  }
  const seconds = flags.drainSeconds ?? serve.drain_seconds ?? (replica ? REPLICA_DRAIN_SECONDS : 0);
  const drain = { deadlineMs: seconds * 1000, lingerMs: replica ? REPLICA_LINGER_MS : 0 };
  return { replica, peers, loadPort: flags.loadPort ?? serve.load_port, drain };
}

/** Listens on `--load-port` for HAProxy's agent checks. */
export async function listenForChecks(server: Server, host: string, port: number): Promise<void> {
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw cannotListen(error, host, port, "--load-");
  });
}
