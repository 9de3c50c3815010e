// The connection to Redis, and the keys that the coordinator and its workers share.

import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { InputError, messageOf } from "../../errors/index.js";
import type { Warn } from "../warnings.js";

/** Every key of ours starts with this, BullMQ's included. */
export const PREFIX = "afterstate";

/** A hash of every open invocation's requirements, by its id. Don't rename it: older workers read this key too. */
export const INVOCATIONS_KEY = `${PREFIX}:sittings`;

/** The key of an invocation's lease. It holds `open` or `stopping`, and expires if the coordinator dies. */
export const leaseKey = (invocation: string): string => `${PREFIX}:lease:${invocation}`;

/** The key of the stream in which workers send their replies to the coordinator. */
export const repliesKey = (invocation: string): string => `${PREFIX}:replies:${invocation}`;

/** Rejects while Redis refuses writes, as it does when it is full, read-only or unable to save. */
export async function checkWritable(redis: Redis): Promise<void> {
  await redis.set(`${PREFIX}:writable`, "", "PX", 1);
}

const RECONNECT_MS = 250;
const CONNECT_TIMEOUT_MS = 10_000;

export interface QueueConnection {
  readonly redis: Redis;
  /** The address without its password. */
  readonly address: string;
  /** Also closes every connection that was duplicated from this one, for good. */
  close(): void;
}

function addressWithoutPassword(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (parsed?.host && /^rediss?:$/.test(parsed.protocol) && /^(\/\d*)?$/.test(parsed.pathname)) {
    return `${parsed.protocol}//${parsed.host}${parsed.pathname}`;
  }
  throw new InputError("bad_url", "--queue takes redis://[:password@]host[:port][/db], or rediss:// for TLS.");
}

/**
 * Keeps track of the connections that are duplicated from `redis`, and returns the function that closes them all.
 * BullMQ makes one for each worker. After an outage it may reopen one that it has already closed and stopped listening
 * to, which would print its errors and keep the process alive.
 */
function trackDuplicates(redis: Redis): () => void {
  const open = new Set<Pick<Redis, "disconnect">>();
  let closed = false;
  const duplicate = redis.duplicate.bind(redis);
  redis.duplicate = (options) => {
    const copy = duplicate(options);
    copy.on("error", () => {});
    copy.on("connecting", () => (closed ? copy.disconnect() : open.add(copy)));
    copy.on("end", () => open.delete(copy));
    return copy;
  };
  return () => {
    closed = true;
    for (const copy of open) copy.disconnect();
  };
}

/** Throws `InputError` unless Redis answers now. From then on, commands wait out any outage. */
export async function connect(url: string, warn: Warn): Promise<QueueConnection> {
  const address = addressWithoutPassword(url);
  const retryStrategy = (): number => RECONNECT_MS;
  const redis = new Redis(url, { lazyConnect: true, maxRetriesPerRequest: null, retryStrategy });
  const closeDuplicates = trackDuplicates(redis);
  const close = (): void => {
    closeDuplicates();
    redis.disconnect();
  };
  try {
    await new Promise((resolve, reject) => {
      // This listener also keeps ioredis from printing later errors, which only repeat that the connection is down.
      redis.on("error", reject);
      // A Redis that is frozen still accepts connections.
      setTimeout(reject, CONNECT_TIMEOUT_MS, new Error(`no answer in ${CONNECT_TIMEOUT_MS / 1000} s`)).unref();
      redis.connect().then(() => redis.ping().then(resolve, reject), reject);
    });
  } catch (error) {
    close();
    throw new InputError("bad_queue", `Can't use the queue at ${address}: ${messageOf(error) || "no connection"}.`);
  }
  const onDisconnected = (): void => {
    warn(`${address} does not answer. Waiting for it.`);
    redis.once("ready", () => {
      warn(`${address} answers again.`);
      redis.once("reconnecting", onDisconnected);
    });
  };
  redis.once("reconnecting", onDisconnected);
  return { redis, address, close };
}

/** Waits up to `ms` for `work`, and says whether it settled. Shutting down must not depend on a Redis that may be down. */
export function settlesWithin(ms: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    const done = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(done, done);
  });
}

/** The BullMQ queue of one invocation's jobs. */
export function openQueue(redis: Redis, invocation: string): Queue {
  // Nobody reads BullMQ's own events.
  const queue = new Queue(invocation, { connection: redis, prefix: PREFIX, streams: { events: { maxLen: 1 } } });
  return queue.on("error", () => {});
}

/**
 * Removes all that Redis holds of an invocation. Its entry in `INVOCATIONS_KEY` goes last, so that a worker can finish
 * a removal that was cut short.
 */
export async function eraseInvocation(redis: Redis, invocation: string): Promise<void> {
  const queue = openQueue(redis, invocation);
  try {
    await redis.del(leaseKey(invocation));
    await queue.obliterate({ force: true });
    await redis.del(repliesKey(invocation));
    await redis.hdel(INVOCATIONS_KEY, invocation);
  } finally {
    await queue.close();
  }
}
