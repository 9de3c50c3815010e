import type { Random, Row, TableSpec } from "../../world/index.js";
import { eachLeaf, type Leaf } from "../values.js";

const LONGEST_KEPT = 200;

/** `order_id`, `orderIds` and `order` are all about the rows of `orders`. */
function stemOf(name: string): string {
  return name
    .replace(/_?(ids?|Ids?|number|Number)$/, "")
    .toLowerCase()
    .replaceAll("_", "")
    .replace(/(ies|y|[es]+)$/, "");
}

/** Values that occur in a world, by the name they go under, for arguments that get past a tool's first lookup. */
export class ValuePool {
  private readonly byStem = new Map<string, Leaf[]>();
  private readonly all: Leaf[] = [];

  add(value: unknown): void {
    eachLeaf(value, (leaf, field) => this.keep(field, leaf));
  }

  /** The key is also filed under the table's name. */
  addRow(table: string, { key }: TableSpec, row: Row): void {
    this.add(row);
    eachLeaf(row[key[0] ?? ""], (leaf) => this.keep(table, leaf));
  }

  /** A value of this type that went under this name, or one that ends like it: `from_account_id` takes an account. */
  named(name: string, type: string, random: Random): Leaf | undefined {
    const stem = stemOf(name);
    const alike = (other: string): boolean => other !== "" && (stem.endsWith(other) || other.endsWith(stem));
    const stems = this.byStem.has(stem) ? [stem] : [...this.byStem.keys()].filter(alike);
    return stems.length ? ofType(this.byStem.get(random.pick(stems)) ?? [], type, random) : undefined;
  }

  any(type: string, random: Random): Leaf | undefined {
    return ofType(this.all, type, random);
  }

  private keep(name: string, leaf: Leaf): void {
    if (typeof leaf === "string" && leaf.length > LONGEST_KEPT) return;
    const stem = stemOf(name);
    this.all.push(leaf);
    if (!this.byStem.get(stem)?.push(leaf)) this.byStem.set(stem, [leaf]);
  }
}

const TRIES = 8;

function ofType(values: readonly Leaf[], type: string, random: Random): Leaf | undefined {
  for (let tries = 0; tries < TRIES && values.length; tries++) {
    const value = random.pick(values);
    if (typeof value === type) return value;
  }
  return undefined;
}
