import { isExactNumber } from "./exact-number.js";
import type { Json } from "./json.js";
import { markConstant } from "./json-encoder.js";
import { keyOf, type MapKey, mapKeyOf } from "./row.js";
import type { Row, TableSpec } from "./table-spec.js";

/** Field to value. An undefined value is no condition, and null matches an absent field. */
export type Match = Readonly<Record<string, string | number | boolean | null | undefined>>;

/** Rows that agree on some fields, split further by whichever field a query asks for next. */
interface Group {
  readonly rows: Row[];
  splits?: Map<string, Map<unknown, Group>>;
}

/** Equal exact numbers are different objects, so they go by their digits. */
const indexed = (value: Json): Json =>
  typeof value === "object" && isExactNumber(value) ? `\0${value.digits}` : value;

function split(group: Group, field: string): Map<unknown, Group> {
  group.splits ??= new Map();
  let parts = group.splits.get(field);
  if (parts) return parts;
  parts = new Map();
  for (const row of group.rows) {
    const value = indexed(row[field] ?? null);
    const part = parts.get(value);
    if (part) part.rows.push(row);
    else parts.set(value, { rows: [row] });
  }
  group.splits.set(field, parts);
  return parts;
}

export function matches(row: Row, match: Match): boolean {
  for (const field in match) {
    const wanted = match[field];
    if (wanted !== undefined && indexed(row[field] ?? null) !== indexed(wanted)) return false;
  }
  return true;
}

export function countedKey(prefix: string, count: number): string {
  return `${prefix}-${String(count).padStart(4, "0")}`;
}

/** Frozen rows that every episode shares. Indexes are built by the first query that needs them. */
export class BaseTable {
  private readonly bySlot = new Map<MapKey, Row>();
  private readonly everything: Group;
  private readonly firstFree = new Map<string, number>();

  constructor(
    readonly spec: TableSpec,
    rows: Row[],
  ) {
    for (const row of rows) this.bySlot.set(mapKeyOf(keyOf(row, spec)), markConstant(row));
    this.everything = { rows };
  }

  get(slot: MapKey): Row | undefined {
    return this.bySlot.get(slot);
  }

  where(match: Match): readonly Row[] {
    let group: Group | undefined = this.everything;
    for (const field in match) {
      const value = match[field];
      if (value !== undefined) group = split(group, field).get(indexed(value));
      if (!group) return [];
    }
    return group.rows;
  }

  /** Where counted keys start, found once so that a new row costs the same in a table of any size. */
  firstFreeCount(prefix: string): number {
    let count = this.firstFree.get(prefix) ?? 1;
    while (this.bySlot.has(countedKey(prefix, count))) count++;
    this.firstFree.set(prefix, count);
    return count;
  }
}
