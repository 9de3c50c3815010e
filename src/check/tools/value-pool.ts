import type { Random, Row, TableSpec } from "../../world/index.js";
import { eachLeaf, type Leaf } from "../values.js";

const MAX_VALUE_CHARS = 200;

/** Reduces a name to a stem, so that `order_id`, `orderIds` and `order` all match the table `orders`. */
function stemOf(name: string): string {
  return name
    .replace(/_?(ids?|Ids?|number|Number)$/, "")
    .toLowerCase()
    .replaceAll("_", "")
    .replace(/(ies|y|[es]+)$/, "");
}

/** The values in a world, indexed by field name. Random arguments use them to get past a tool's first lookup. */
export class ValuePool {
  private readonly byStem = new Map<string, Leaf[]>();
  private readonly all: Leaf[] = [];

  add(value: unknown): void {
    eachLeaf(value, (leaf, field) => this.keep(field, leaf));
  }

  /** Adds a row's values. Its key is also indexed under the table's name. */
  addRow(table: string, { key }: TableSpec, row: Row): void {
    this.add(row);
    eachLeaf(row[key[0] ?? ""], (leaf) => this.keep(table, leaf));
  }

  /**
   * Picks a value of this type that is indexed under this name, or else under a name with the same ending, so that
   * `from_account_id` gets an account's id.
   */
  named(name: string, type: string, random: Random): Leaf | undefined {
    const stem = stemOf(name);
    const alike = (other: string): boolean => other !== "" && (stem.endsWith(other) || other.endsWith(stem));
    const stems = this.byStem.has(stem) ? [stem] : [...this.byStem.keys()].filter(alike);
    return stems.length ? pickOfType(this.byStem.get(random.pick(stems)) ?? [], type, random) : undefined;
  }

  any(type: string, random: Random): Leaf | undefined {
    return pickOfType(this.all, type, random);
  }

  private keep(name: string, leaf: Leaf): void {
    if (typeof leaf === "string" && leaf.length > MAX_VALUE_CHARS) return;
    const stem = stemOf(name);
    this.all.push(leaf);
    if (!this.byStem.get(stem)?.push(leaf)) this.byStem.set(stem, [leaf]);
  }
}

const MAX_TRIES = 8;

function pickOfType(values: readonly Leaf[], type: string, random: Random): Leaf | undefined {
  for (let tries = 0; tries < MAX_TRIES && values.length; tries++) {
    const value = random.pick(values);
    if (typeof value === type) return value;
  }
  return undefined;
}
