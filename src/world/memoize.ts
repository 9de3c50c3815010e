/** A longer text is unlikely to come again, and is not kept. */
const MAX_KEY_LENGTH = 120;

/** A pure function of one key, with its latest results kept. When there are `limit` of them, all are dropped. */
export function memoized<Key extends string | number, Result>(
  compute: (key: Key) => Result,
  limit = 20_000,
): (key: Key) => Result {
  let results = new Map<Key, Result>();
  return (key) => {
    if (typeof key === "string" && key.length > MAX_KEY_LENGTH) return compute(key);
    let result = results.get(key);
    if (result !== undefined) return result;
    // A piece of a message would keep the whole message in memory, so it is copied.
    const copy = typeof key === "string" ? (JSON.parse(JSON.stringify(key)) as Key) : key;
    result = compute(copy);
    if (results.size >= limit) results = new Map();
    results.set(copy, result);
    return result;
  };
}
