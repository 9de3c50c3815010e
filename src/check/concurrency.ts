import { availableParallelism } from "node:os";
import type { FolderScenario } from "../scenario/index.js";

const MAX_DEFAULT_CONCURRENCY = 8;

/** How many tasks to play at once. In-process tools never wait for I/O, so they gain nothing from more than one. */
export function concurrencyOf({ external, exclusive }: FolderScenario, requested?: number): number {
  if (!external || exclusive) return 1;
  return requested ?? Math.min(availableParallelism(), MAX_DEFAULT_CONCURRENCY);
}

/**
 * Runs `work` on up to `concurrency` items at once, and yields the results in the items' order. If one fails, or the
 * caller stops early, it waits for the work that has already started.
 */
export async function* mapConcurrently<Item, Result>(
  items: Iterable<Item>,
  concurrency: number,
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const started: Promise<Result>[] = [];
  const running = new Set<Promise<unknown>>();
  const settled = new WeakSet<Promise<Result>>();
  try {
    for (const item of items) {
      const result = work(item);
      const ended: Promise<unknown> = result.catch(() => {}).then(() => running.delete(ended) && settled.add(result));
      started.push(result);
      running.add(ended);
      if (running.size >= concurrency) await Promise.race(running);
      while (started[0] && settled.has(started[0])) yield await (started.shift() as Promise<Result>);
    }
    for (const result of started) yield await result;
  } finally {
    await Promise.all(running);
  }
}
