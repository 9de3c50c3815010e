/**
 * The result of `work` for each item, in the items' order, with up to `width` of them under way at once. When the
 * caller stops early, or one fails, those that have begun are waited for.
 */
export async function* mapConcurrently<Item, Result>(
  items: Iterable<Item>,
  width: number,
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
      if (running.size >= width) await Promise.race(running);
      while (started[0] && settled.has(started[0])) yield await (started.shift() as Promise<Result>);
    }
    for (const result of started) yield await result;
  } finally {
    await Promise.all(running);
  }
}
