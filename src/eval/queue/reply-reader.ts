import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import { decodeReply, type Reply } from "./messages.js";

const BATCH_SIZE = 256;
const BLOCK_MS = 2000;
const RETRY_MS = 250;

/**
 * Passes each reply in a stream to `onReply` until `signal` aborts, with undefined for an unreadable one. An entry is
 * deleted only afterwards, so a broken connection can repeat a reply but never lose one.
 */
export async function readReplies(
  shared: Redis,
  key: string,
  onReply: (reply: Reply | undefined) => void,
  signal: AbortSignal,
): Promise<void> {
  const redis = shared.duplicate();
  signal.addEventListener("abort", () => redis.disconnect());
  while (!signal.aborted) {
    const streams = await redis
      .xread("COUNT", BATCH_SIZE, "BLOCK", BLOCK_MS, "STREAMS", key, "0")
      .catch(() => sleep(RETRY_MS, null, { ref: false }));
    const entries = streams?.[0]?.[1] ?? [];
    if (signal.aborted || entries.length === 0) continue;
    for (const [, [, text = ""]] of entries) onReply(decodeReply(text));
    await redis.xdel(key, ...entries.map(([id]) => id)).catch(() => {});
  }
}
