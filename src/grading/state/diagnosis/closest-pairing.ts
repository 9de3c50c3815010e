import { groupBy } from "../../group-by.js";
import { cheapestPairing } from "../bipartite-matching.js";
import type { Change, Changes } from "../changes.js";
import { type ExpectedRow, fieldFits, sameKind } from "../expectation.js";
import type { LabelTest } from "../fields/pattern.js";
import { candidatesOf } from "../pairing/candidates.js";
import { neighbourhoodDistance } from "./neighbourhood.js";

// Costs are whole numbers, which keeps their sums exact. One differing field outweighs any neighbourhood distance.
const FIELD_COST = 2 ** 12;
/** The cost of two rows that must not be paired. */
const FORBIDDEN = 2 ** 36;
/** What a label is bound to when its row has no partner with a new key. */
const NO_KEY = "";
/**
 * Limits the retries in `pairSelfReferring`. Each one pairs all the remaining rows again, so a large table gets few.
 */
const MAX_PAIRS_IN_ROUNDS = 400_000;

/**
 * Finds the pairing that explains a failure best. It is a heuristic that shapes the findings and the partial progress,
 * and never causes a failure.
 *
 * Rows are grouped by table and kind of effect. Each group is an assignment problem, in which a pair costs the number
 * of fields that differ. Groups that others refer to go first, so that their labels are bound by the time they are
 * used.
 */
export function closestPairing(expectedRows: readonly ExpectedRow[], changes: Changes): Map<ExpectedRow, Change> {
  const pairs = new Map<ExpectedRow, Change>();
  const bound = new Map<string, string>();
  const canStandFor: LabelTest = (label, id) => (bound.has(label) ? bound.get(label) === id : changes.newIds.has(id));
  const used = new Set(expectedRows.flatMap(({ uses }) => uses));
  const usesUnboundLabel = (expectedRow: ExpectedRow): boolean =>
    expectedRow.uses.some((label) => label !== expectedRow.defines && !bound.has(label));
  let distanceGiven: ReturnType<typeof neighbourhoodDistance> | undefined;

  /** Solves one assignment problem. Ties among rows that others refer to are broken by neighbourhood distance. */
  const assign = (rows: readonly ExpectedRow[], free: readonly Change[]): (Change | undefined)[] => {
    const costs = rows.map((expectedRow) => free.map((change) => cost(expectedRow, change, canStandFor)));
    if (rows.some(({ defines }) => used.has(defines ?? NO_KEY)) && hasTies(costs)) {
      distanceGiven ??= neighbourhoodDistance(expectedRows, changes, candidatesOf(expectedRows, changes));
      const distance = distanceGiven(bound);
      for (const [e, row] of costs.entries()) {
        const near = cheapest(row) + FIELD_COST;
        for (const [c, base] of row.entries()) {
          row[c] = base + Math.min(FIELD_COST - 1, base > near ? Infinity : distance(rows[e]?.defines, free[c]?.id));
        }
      }
    }
    return cheapestPairing(costs).map((c, e) => ((costs[e]?.[c] ?? FORBIDDEN) < FORBIDDEN ? free[c] : undefined));
  };
  const recordPair = (expectedRow: ExpectedRow, change: Change | undefined): void => {
    if (change) pairs.set(expectedRow, change);
    if (expectedRow.defines !== undefined) bound.set(expectedRow.defines, change?.id ?? NO_KEY);
  };

  /**
   * Pairs rows that refer to their own table in layers, from the roots down, so that each row sees the keys above it. A
   * layer keeps only its exact pairs. When no root is left to try, all remaining rows are paired together, and those
   * that had no exact partner keep what they get. A cycle has no root, so its first row serves as one.
   */
  const pairSelfReferring = (all: readonly ExpectedRow[], partners: readonly Change[]): void => {
    const rows = new Set(all);
    const free = new Set(partners);
    const inexact = new Set<ExpectedRow>();
    for (let pairsTried = 0; rows.size > 0; ) {
      const untried = [...rows].filter((expectedRow) => !inexact.has(expectedRow));
      const roots = untried.filter((expectedRow) => !usesUnboundLabel(expectedRow));
      const stuck = roots.length === 0 && inexact.size > 0;
      const layer = stuck ? [...rows] : roots.length > 0 ? roots : untried.slice(0, 1);
      if (stuck) pairsTried += rows.size * free.size;
      const last = pairsTried > MAX_PAIRS_IN_ROUNDS;
      for (const [index, change] of assign(layer, [...free]).entries()) {
        const expectedRow = layer[index] as ExpectedRow;
        if (stuck ? inexact.delete(expectedRow) || last : change && cost(expectedRow, change, canStandFor) === 0) {
          recordPair(expectedRow, change);
          rows.delete(expectedRow);
          if (change) free.delete(change);
        } else if (!stuck) inexact.add(expectedRow);
      }
    }
  };

  const tables = [...groupBy(expectedRows, ({ kind, table }) => `${kind} ${table}`).values()];
  while (tables.length > 0) {
    const ready = tables.length > 1 ? tables.findIndex((rows) => !waitsForOthers(rows, bound)) : 0;
    const rows = tables.splice(Math.max(ready, 0), 1)[0] as ExpectedRow[];
    const free = changes.list.filter((change) => sameKind(rows[0] as ExpectedRow, change));
    if (
      rows.length > 1 &&
      rows.some((expectedRow) => expectedRow.defines !== undefined && usesUnboundLabel(expectedRow))
    )
      pairSelfReferring(rows, free);
    else for (const [index, change] of assign(rows, free).entries()) recordPair(rows[index] as ExpectedRow, change);
  }
  return pairs;
}

/** Whether these rows use an unbound label that another group defines. */
function waitsForOthers(rows: readonly ExpectedRow[], bound: ReadonlyMap<string, string>): boolean {
  const own = new Set(rows.map(({ defines }) => defines));
  return rows.some(({ uses }) => uses.some((label) => !bound.has(label) && !own.has(label)));
}

/** Whether some row has no single cheapest partner of its own. */
function hasTies(costs: readonly (readonly number[])[]): boolean {
  const cheapestPartners = new Set<number>();
  for (const row of costs) {
    const least = cheapest(row);
    if (row.indexOf(least) !== row.lastIndexOf(least)) return true;
    cheapestPartners.add(row.indexOf(least));
  }
  return !cheapestPartners.has(-1) && cheapestPartners.size < costs.length;
}

/**
 * The cost of pairing two rows. An update or a deletion of some other row is not a wrong version of the expected one,
 * so such a pair is forbidden.
 */
function cost(expectedRow: ExpectedRow, change: Change, canStandFor: LabelTest): number {
  let sum = 0;
  for (const field of expectedRow.fields) {
    if (fieldFits(field, change, canStandFor)) continue;
    if (expectedRow.kind === "deleted" || (expectedRow.kind === "updated" && expectedRow.spec.key.includes(field.name)))
      return FORBIDDEN;
    sum += FIELD_COST;
  }
  for (const name of change.mustName) {
    if (!Object.hasOwn(expectedRow.row, name)) sum += expectedRow.kind === "deleted" ? FORBIDDEN : FIELD_COST;
  }
  return Math.min(sum, FORBIDDEN);
}

function cheapest(costs: readonly number[]): number {
  return costs.reduce((least, next) => Math.min(least, next), Infinity);
}
