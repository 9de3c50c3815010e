/**
 * Gives each of `left` items its own partner among `right` items, or returns undefined if that is impossible.
 * `allowed` is asked only when needed, and free partners are tried first, so look-alike items cost one call each.
 * The pairs of `earlier` are kept where they are still allowed.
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
  const known: Uint8Array[] = [];
  const fits = (l: number, r: number): boolean => {
    known[l] ??= new Uint8Array(right);
    known[l][r] ||= allowed(l, r) ? 1 : 2;
    return known[l][r] === 1;
  };
  const place = (start: number): boolean => {
    const reachedFrom = new Map<number, number>();
    const queue = [start];
    for (const l of queue) {
      for (const r of free) {
        if (!fits(l, r)) continue;
        free.delete(r);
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
  for (let l = 0; l < left; l++) if (partner[l] === -1 && !place(l)) return undefined;
  return partner;
}

/** The pairing of as many items as possible at the least total cost (the Hungarian method); -1 for no partner. */
export function cheapestPairing(costs: readonly (readonly number[])[]): number[] {
  const width = costs[0]?.length ?? 0;
  if (width === 0) return costs.map(() => -1);
  if (costs.length > width) {
    const owners = cheapestPairing(Array.from({ length: width }, (_, r) => costs.map((row) => row[r] as number)));
    return costs.map((_, l) => owners.indexOf(l));
  }
  const leftPrice = costs.map(() => 0);
  const rightPrice = new Array<number>(width).fill(0);
  const owner = new Array<number>(width).fill(-1);
  const partner = costs.map(() => -1);
  for (let start = 0; start < costs.length; start++) {
    const distance = new Array<number>(width).fill(Infinity);
    const from = new Array<number>(width).fill(start);
    const settled = new Array<boolean>(width).fill(false);
    let reach = 0;
    let end = -1;
    for (let l = start; l !== -1; l = owner[end] as number) {
      const row = costs[l] as readonly number[];
      const base = reach - (leftPrice[l] as number);
      reach = Infinity;
      for (let r = 0; r < width; r++) {
        if (settled[r]) continue;
        const through = base + (row[r] as number) - (rightPrice[r] as number);
        if (through < (distance[r] as number)) [distance[r], from[r]] = [through, l];
        // Among equals a free partner ends the search at once, which keeps look-alike rows quadratic.
        const better =
          (distance[r] as number) < reach || (distance[r] === reach && owner[r] === -1 && owner[end] !== -1);
        if (better) [reach, end] = [distance[r] as number, r];
      }
      settled[end] = true;
    }
    leftPrice[start] = reach;
    for (let r = 0; r < width; r++) {
      if (!settled[r] || r === end) continue;
      const slack = reach - (distance[r] as number);
      rightPrice[r] = (rightPrice[r] as number) - slack;
      leftPrice[owner[r] as number] = (leftPrice[owner[r] as number] as number) + slack;
    }
    while (end !== -1) {
      const l = from[end] as number;
      owner[end] = l;
      [partner[l], end] = [end, partner[l] as number];
    }
  }
  return partner;
}
