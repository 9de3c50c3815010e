import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { INVOCATIONS_KEY, leaseKey, PREFIX, repliesKey } from "./redis.js";

/** The BullMQ queue of one invocation's jobs. */
export function openQueue(redis: Redis, invocation: string): Queue {
  // Nobody reads BullMQ's own events.
  const queue = new Queue(invocation, { connection: redis, prefix: PREFIX, streams: { events: { maxLen: 1 } } });
  return queue.on("error", () => {});
}

/** Removes all that Redis holds of an invocation. Its entry goes last, so that a worker can finish what is cut short. */
export async function erase(redis: Redis, invocation: string): Promise<void> {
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
