// Two standard algorithms on bipartite graphs. Items are indexes: `l` on the left side and `r` on the right.
/**
 * Finds a matching that covers all `left` items, and returns each one's partner among the `right` items. Returns
 * undefined if there is none. It grows the matching by one augmenting path at a time (Kuhn's algorithm).
 *
 * `allowed` says whether there is an edge. It is called lazily and free partners are tried first, so look-alike items
 * cost one call each. `earlier` is a matching to start from: its pairs are kept where they are still allowed.
 */
export function matchAll(
  left: number,
  right: number,
  allowed: (l: number, r: number) => boolean,
  earlier?: readonly number[],
): number[] | undefined {
  if (left > right) return undefined;
  const partner = earlier?.map((r, l) => (allowed(l, r) ? r : -1)) ?? new Array<number>(left).fill(-1);
  const owner = new Array<number>(right).fill(-1);
  for (const [l, r] of partner.entries()) if (r !== -1) owner[r] = l;
  const free = new Set<number>();
  for (let r = 0; r < right; r++) if (owner[r] === -1) free.add(r);
  // Caches `allowed`: 0 is not asked yet, 1 is yes and 2 is no.
  const cache: Uint8Array[] = [];
  const fits = (l: number, r: number): boolean => {
    cache[l] ??= new Uint8Array(right);
    cache[l][r] ||= allowed(l, r) ? 1 : 2;
    return cache[l][r] === 1;
  };
  /** Searches breadth first for an alternating path from an unmatched left item to a free right one. */
  const augment = (start: number): boolean => {
    const reachedFrom = new Map<number, number>();
    const queue = [start];
    for (const l of queue) {
      for (const r of free) {
        if (!fits(l, r)) continue;
        free.delete(r);
        // Flip the path: going back to the start, each left item takes the partner that the search reached from it.
        for (let item = l, target = r; target !== -1; item = reachedFrom.get(target) as number) {
          const previous = partner[item] as number;
          partner[item] = target;
          owner[target] = item;
          target = previous;
        }
        return true;
      }
      for (let r = 0; r < right && queue.length <= right - free.size; r++) {
        if (owner[r] === -1 || reachedFrom.has(r) || !fits(l, r)) continue;
        reachedFrom.set(r, l);
        queue.push(owner[r] as number);
      }
    }
    return false;
  };
  for (let l = 0; l < left; l++) if (partner[l] === -1 && !augment(l)) return undefined;
  return partner;
}

/**
 * Solves the assignment problem: pairs as many items as possible at the least total cost, where `costs[l][r]` is the
 * cost of a pair. Returns each left item's partner, or -1.
 *
 * This is the Hungarian method in its shortest-path form. Each left item is added along the cheapest augmenting path,
 * which Dijkstra's algorithm finds on the reduced costs: a pair's cost minus the potentials of its two items.
 */
export function cheapestPairing(costs: readonly (readonly number[])[]): number[] {
  const width = costs[0]?.length ?? 0;
  if (width === 0) return costs.map(() => -1);
  // The method needs at least as many right items as left ones, so solve the transposed problem.
  if (costs.length > width) {
    const owners = cheapestPairing(Array.from({ length: width }, (_, r) => costs.map((row) => row[r] as number)));
    return costs.map((_, l) => owners.indexOf(l));
  }
  const leftPotential = costs.map(() => 0);
  const rightPotential = new Array<number>(width).fill(0);
  const owner = new Array<number>(width).fill(-1);
  const partner = costs.map(() => -1);
  for (let start = 0; start < costs.length; start++) {
    const distance = new Array<number>(width).fill(Infinity);
    const from = new Array<number>(width).fill(start);
    const settled = new Array<boolean>(width).fill(false);
    let nearest = 0;
    let end = -1;
    // Settle the nearest right item and go on from its owner, until the nearest one is free.
    for (let l = start; l !== -1; l = owner[end] as number) {
      const row = costs[l] as readonly number[];
      const base = nearest - (leftPotential[l] as number);
      nearest = Infinity;
      for (let r = 0; r < width; r++) {
        if (settled[r]) continue;
        const through = base + (row[r] as number) - (rightPotential[r] as number);
        if (through < (distance[r] as number)) [distance[r], from[r]] = [through, l];
        // On a tie, prefer a free partner. It ends the search at once, which keeps the time quadratic for look-alike
        // rows.
        const better =
          (distance[r] as number) < nearest || (distance[r] === nearest && owner[r] === -1 && owner[end] !== -1);
        if (better) [nearest, end] = [distance[r] as number, r];
      }
      settled[end] = true;
    }
    // Update the potentials, so that matched pairs keep a reduced cost of zero and no pair's is negative.
    leftPotential[start] = nearest;
    for (let r = 0; r < width; r++) {
      if (!settled[r] || r === end) continue;
      const slack = nearest - (distance[r] as number);
      rightPotential[r] = (rightPotential[r] as number) - slack;
      leftPotential[owner[r] as number] = (leftPotential[owner[r] as number] as number) + slack;
    }
    // Flip the path, from its free end back to the start.
    while (end !== -1) {
      const l = from[end] as number;
      owner[end] = l;
      [partner[l], end] = [end, partner[l] as number];
    }
  }
  return partner;
}
