import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { leaseKey, PREFIX, repliesKey, SITTINGS_KEY } from "./redis.js";

/** The BullMQ queue of one sitting's jobs. */
export function openQueue(redis: Redis, sitting: string): Queue {
  // Nobody reads BullMQ's own events.
  const queue = new Queue(sitting, { connection: redis, prefix: PREFIX, streams: { events: { maxLen: 1 } } });
  return queue.on("error", () => {});
}

/** Removes all that Redis holds of a sitting. Its entry goes last, so that a worker can finish what is cut short. */
export async function erase(redis: Redis, sitting: string): Promise<void> {
  const queue = openQueue(redis, sitting);
  try {
    await redis.del(leaseKey(sitting));
    await queue.obliterate({ force: true });
    await redis.del(repliesKey(sitting));
    await redis.hdel(SITTINGS_KEY, sitting);
  } finally {
    await queue.close();
  }
}
