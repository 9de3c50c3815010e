import { groupBy } from "../../group-by.js";
import { cheapestPairing } from "../bipartite-matching.js";
import type { Change, Changes } from "../changes.js";
import { type ExpectedRow, fieldFits, sameKind } from "../expectation.js";
import type { Naming } from "../fields/pattern.js";
import { candidatesOf } from "../pairing/candidates.js";
import { surveyor } from "./neighbourhood.js";

// Whole numbers keep the sums exact. A differing field outweighs any difference in surroundings.
const FIELD = 2 ** 12;
const STRANGERS = 2 ** 36;
const NO_KEY = "";
/** Each round pairs a whole table afresh, so a large table gets only a few. */
const MAX_PAIRS_IN_ROUNDS = 400_000;

/**
 * The pairing that explains a failure best. Tables are paired one at a time, those that are referred to first, each
 * with the fewest differing fields. It only words the findings and sets partial progress; it decides no failure.
 */
export function closestPairing(wants: readonly ExpectedRow[], changes: Changes): Map<ExpectedRow, Change> {
  const pairs = new Map<ExpectedRow, Change>();
  const bound = new Map<string, string>();
  const naming: Naming = (label, id) => (bound.has(label) ? bound.get(label) === id : changes.newIds.has(id));
  const used = new Set(wants.flatMap(({ uses }) => uses));
  const unsettled = (want: ExpectedRow): boolean =>
    want.uses.some((label) => label !== want.defines && !bound.has(label));
  let survey: ReturnType<typeof surveyor> | undefined;

  const assign = (rows: readonly ExpectedRow[], free: readonly Change[]): (Change | undefined)[] => {
    const costs = rows.map((want) => free.map((change) => cost(want, change, naming)));
    if (rows.some(({ defines }) => used.has(defines ?? NO_KEY)) && hasTies(costs)) {
      survey ??= surveyor(wants, changes, candidatesOf(wants, changes));
      const unlikeness = survey(bound);
      for (const [w, row] of costs.entries()) {
        const near = cheapest(row) + FIELD;
        for (const [c, base] of row.entries()) {
          row[c] = base + Math.min(FIELD - 1, base > near ? Infinity : unlikeness(rows[w]?.defines, free[c]?.id));
        }
      }
    }
    return cheapestPairing(costs).map((c, w) => ((costs[w]?.[c] ?? STRANGERS) < STRANGERS ? free[c] : undefined));
  };
  const settle = (want: ExpectedRow, change: Change | undefined): void => {
    if (change) pairs.set(want, change);
    if (want.defines !== undefined) bound.set(want.defines, change?.id ?? NO_KEY);
  };

  /** Rows that refer to their own table go from the roots down, so each sees the keys above it. Exact pairs go first. */
  const descend = (all: readonly ExpectedRow[], partners: readonly Change[]): void => {
    const rows = new Set(all);
    const free = new Set(partners);
    const inexact = new Set<ExpectedRow>();
    for (let weighed = 0; rows.size > 0; ) {
      const untried = [...rows].filter((want) => !inexact.has(want));
      const roots = untried.filter((want) => !unsettled(want));
      const stuck = roots.length === 0 && inexact.size > 0;
      const layer = stuck ? [...rows] : roots.length > 0 ? roots : untried.slice(0, 1);
      if (stuck) weighed += rows.size * free.size;
      const last = weighed > MAX_PAIRS_IN_ROUNDS;
      for (const [index, change] of assign(layer, [...free]).entries()) {
        const want = layer[index] as ExpectedRow;
        if (stuck ? inexact.delete(want) || last : change && cost(want, change, naming) === 0) {
          settle(want, change);
          rows.delete(want);
          if (change) free.delete(change);
        } else if (!stuck) inexact.add(want);
      }
    }
  };

  const tables = [...groupBy(wants, ({ kind, table }) => `${kind} ${table}`).values()];
  while (tables.length > 0) {
    const ready = tables.length > 1 ? tables.findIndex((rows) => !waitsForOthers(rows, bound)) : 0;
    const rows = tables.splice(Math.max(ready, 0), 1)[0] as ExpectedRow[];
    const free = changes.list.filter((change) => sameKind(rows[0] as ExpectedRow, change));
    if (rows.length > 1 && rows.some((want) => want.defines !== undefined && unsettled(want))) descend(rows, free);
    else for (const [index, change] of assign(rows, free).entries()) settle(rows[index] as ExpectedRow, change);
  }
  return pairs;
}

function waitsForOthers(rows: readonly ExpectedRow[], bound: ReadonlyMap<string, string>): boolean {
  const own = new Set(rows.map(({ defines }) => defines));
  return rows.some(({ uses }) => uses.some((label) => !bound.has(label) && !own.has(label)));
}

/** Whether some row has no single cheapest partner of its own. */
function hasTies(costs: readonly (readonly number[])[]): boolean {
  const favourites = new Set<number>();
  for (const row of costs) {
    const least = cheapest(row);
    if (row.indexOf(least) !== row.lastIndexOf(least)) return true;
    favourites.add(row.indexOf(least));
  }
  return !favourites.has(-1) && favourites.size < costs.length;
}

/** An update or deletion of another row is not a wrong version of the expected one. */
function cost(want: ExpectedRow, change: Change, naming: Naming): number {
  let sum = 0;
  for (const field of want.fields) {
    if (fieldFits(field, change, naming)) continue;
    if (want.kind === "deleted" || (want.kind === "updated" && want.spec.key.includes(field.name))) return STRANGERS;
    sum += FIELD;
  }
  for (const name of change.mustName) {
    if (!Object.hasOwn(want.row, name)) sum += want.kind === "deleted" ? STRANGERS : FIELD;
  }
  return Math.min(sum, STRANGERS);
}

function cheapest(costs: readonly number[]): number {
  return costs.reduce((least, next) => Math.min(least, next), Infinity);
}
