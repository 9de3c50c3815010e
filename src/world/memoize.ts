/** A longer key is unlikely to come again, so its result is not cached. */
const MAX_KEY_LENGTH = 120;

/** Caches the results of a pure function of one key. When the cache holds `limit` results, it is emptied. */
export function memoize<Key extends string | number, Result>(
  compute: (key: Key) => Result,
  limit = 20_000,
): (key: Key) => Result {
  let results = new Map<Key, Result>();
  return (key) => {
    if (typeof key === "string" && key.length > MAX_KEY_LENGTH) return compute(key);
    let result = results.get(key);
    if (result !== undefined) return result;
    // A substring keeps the whole of its parent string in memory, so the key is copied.
    const copy = typeof key === "string" ? (JSON.parse(JSON.stringify(key)) as Key) : key;
    result = compute(copy);
    if (results.size >= limit) results = new Map();
    results.set(copy, result);
    return result;
  };
}
