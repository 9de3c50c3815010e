import { isExactNumber } from "./exact-number.js";
import type { Json } from "./json.js";
import { markConstant } from "./json-encoder.js";
import { keyOf, type MapKey, mapKeyOf } from "./row.js";
import type { Row, TableSpec } from "./table-spec.js";

/**
 * The values that a query's fields must have. An undefined value sets no condition, and null matches an absent field.
 */
export type Match = Readonly<Record<string, string | number | boolean | null | undefined>>;

/**
 * A node of a table's index: the rows that agree on some fields. It is split by a further field when a query needs
 * that.
 */
interface Group {
  readonly rows: Row[];
  splits?: Map<string, Map<unknown, Group>>;
}

/**
 * The key under which a value is indexed. Equal exact numbers are different objects, so they are indexed by their
 * digits.
 */
const indexKeyOf = (value: Json): Json =>
  typeof value === "object" && isExactNumber(value) ? `\0${value.digits}` : value;

function split(group: Group, field: string): Map<unknown, Group> {
  group.splits ??= new Map();
  let parts = group.splits.get(field);
  if (parts) return parts;
  parts = new Map();
  for (const row of group.rows) {
    const value = indexKeyOf(row[field] ?? null);
    const part = parts.get(value);
    if (part) part.rows.push(row);
    else parts.set(value, { rows: [row] });
  }
  group.splits.set(field, parts);
  return parts;
}

export function rowMatches(row: Row, match: Match): boolean {
  for (const field in match) {
    const wanted = match[field];
    if (wanted !== undefined && indexKeyOf(row[field] ?? null) !== indexKeyOf(wanted)) return false;
  }
  return true;
}

/** Formats a generated key, such as `BK-0001`. */
export function countedKey(prefix: string, count: number): string {
  return `${prefix}-${String(count).padStart(4, "0")}`;
}

/** Frozen rows that every episode shares. Indexes are built by the first query that needs them. */
export class BaseTable {
  private readonly byKey = new Map<MapKey, Row>();
  private readonly allRows: Group;
  private readonly firstFree = new Map<string, number>();

  constructor(
    readonly spec: TableSpec,
    rows: Row[],
  ) {
    for (const row of rows) this.byKey.set(mapKeyOf(keyOf(row, spec)), markConstant(row));
    this.allRows = { rows };
  }

  get(mapKey: MapKey): Row | undefined {
    return this.byKey.get(mapKey);
  }

  where(match: Match): readonly Row[] {
    let group: Group | undefined = this.allRows;
    for (const field in match) {
      const value = match[field];
      if (value !== undefined) group = split(group, field).get(indexKeyOf(value));
      if (!group) return [];
    }
    return group.rows;
  }

  /**
   * The first count whose key no base row has. It is cached, so creating a row costs the same in a table of any size.
   */
  firstFreeCount(prefix: string): number {
    let count = this.firstFree.get(prefix) ?? 1;
    while (this.byKey.has(countedKey(prefix, count))) count++;
    this.firstFree.set(prefix, count);
    return count;
  }
}
