import { didYouMean } from "../errors/index.js";
import { BaseTable, countedKey, type Match, matches } from "./base-table.js";
import type { Effect } from "./effect.js";
import { frozenRow, keyOf, type MapKey, mapKeyOf, sameRow } from "./row.js";
import type { Row, TableSpecs, Tables } from "./table-spec.js";

/** Rows laid over a base table; null marks a deleted one. */
type Overlay = Map<MapKey, Row | null>;

/** A state that episodes start from: the shared base, and a task's few rows over it. Never changes. */
export interface Snapshot {
  readonly base: ReadonlyMap<string, BaseTable>;
  readonly overlays: ReadonlyMap<string, ReadonlyMap<MapKey, Row | null>>;
}

/** The tables that have a key; a world can't hold the others. Rows must have whole, distinct keys. */
export function baseSnapshot(specs: TableSpecs, tables: Tables): Snapshot {
  const base = new Map<string, BaseTable>();
  for (const [name, spec] of Object.entries(specs)) {
    const rows = Object.hasOwn(tables, name) ? tables[name] : undefined;
    if (spec.key.length) base.set(name, new BaseTable(spec, rows?.map(frozenRow) ?? []));
  }
  return { base, overlays: new Map() };
}

/** What an overlay held in a slot before a write; undefined when it held nothing. */
interface Undo {
  readonly table: string;
  readonly slot: MapKey;
  readonly held: Row | null | undefined;
}

/** One episode's writes over a snapshot. Every operation costs what the episode changed, not the world's size. */
export class WorldState {
  private written: Map<string, Overlay> | undefined;
  private undo: Undo[] = [];
  /** By table and prefix, a count below which no key is free. */
  private takenBelow: Map<string, number> | undefined;

  constructor(private readonly start: Snapshot) {}

  base(table: string): BaseTable {
    const base = this.start.base.get(table);
    if (base) return base;
    throw new Error(`scenario.yaml has no table "${table}" with a key.${didYouMean(table, this.start.base.keys())}`);
  }

  get(table: string, slot: MapKey): Row | undefined {
    return this.visible(table, slot, this.overlay(table)?.get(slot));
  }

  /** In the base's order, then in the order of writing. */
  where(table: string, match: Match): Row[] {
    const base = this.base(table);
    const overlay = this.overlay(table);
    if (!overlay) return base.where(match).slice();
    const rows: Row[] = [];
    let replacing: Set<Row> | undefined;
    for (const shared of base.where(match)) {
      const own = overlay.get(mapKeyOf(keyOf(shared, base.spec)));
      if (own === undefined) rows.push(shared);
      else if (own && matches(own, match)) {
        rows.push(own);
        replacing ??= new Set();
        replacing.add(own);
      }
    }
    for (const own of overlay.values()) if (own && matches(own, match) && !replacing?.has(own)) rows.push(own);
    return rows;
  }

  write(table: string, slot: MapKey, row: Row | null): void {
    this.written ??= new Map();
    let overlay = this.written.get(table);
    if (!overlay) {
      overlay = new Map(this.start.overlays.get(table));
      this.written.set(table, overlay);
    }
    this.undo.push({ table, slot, held: overlay.get(slot) });
    overlay.set(slot, row);
  }

  /** The first counted key that no row has had. A deleted row keeps its slot, so its key is not given out again. */
  freeKey(table: string, prefix: string): string {
    const base = this.base(table);
    const overlay = this.overlay(table);
    const series = `${table}\0${prefix}`;
    this.takenBelow ??= new Map();
    for (let count = this.takenBelow.get(series) ?? base.firstFreeCount(prefix); ; count++) {
      const key = countedKey(prefix, count);
      if (overlay?.has(key) || base.get(key)) continue;
      this.takenBelow.set(series, count);
      return key;
    }
  }

  /** Keeps the writes since the last commit or rollback, and returns their effects. */
  commit(): Effect[] {
    const effects: Effect[] = [];
    if (this.undo.length === 0) return effects;
    const seen = new Set<string>();
    for (const { table, slot, held } of this.undo.splice(0)) {
      const address = `${table}\0${typeof slot}\0${slot}`;
      if (!seen.has(address)) this.compare(table, this.visible(table, slot, held), this.get(table, slot), effects);
      seen.add(address);
    }
    return effects;
  }

  rollback(): void {
    if (this.undo.length) this.takenBelow = undefined;
    for (const { table, slot, held } of this.undo.splice(0).reverse()) {
      if (held === undefined) this.written?.get(table)?.delete(slot);
      else this.written?.get(table)?.set(slot, held);
    }
  }

  effects(): Effect[] {
    const effects: Effect[] = [];
    for (const [table, overlay] of this.written ?? []) {
      for (const [slot, row] of overlay) {
        const before = this.visible(table, slot, this.start.overlays.get(table)?.get(slot));
        this.compare(table, before, row ?? undefined, effects);
      }
    }
    return effects;
  }

  fork(): WorldState {
    const copy = new WorldState(this.start);
    if (this.written) copy.written = new Map([...this.written].map(([table, overlay]) => [table, new Map(overlay)]));
    return copy;
  }

  /** The present state, as a start for other stores. */
  snapshot(): Snapshot {
    const overlays = new Map(this.start.overlays);
    for (const [table, overlay] of this.written ?? []) overlays.set(table, new Map(overlay));
    return { base: this.start.base, overlays };
  }

  /** Every row. This alone costs the world's size. */
  tables(): Tables {
    return Object.fromEntries([...this.start.base.keys()].map((table) => [table, this.where(table, {})]));
  }

  private overlay(table: string): ReadonlyMap<MapKey, Row | null> | undefined {
    return this.written?.get(table) ?? this.start.overlays.get(table);
  }

  private visible(table: string, slot: MapKey, held: Row | null | undefined): Row | undefined {
    return held === undefined ? this.base(table).get(slot) : (held ?? undefined);
  }

  private compare(table: string, before: Row | undefined, after: Row | undefined, effects: Effect[]): void {
    if (before === after) return;
    const key = keyOf((after ?? before) as Row, this.base(table).spec);
    if (before && after) {
      if (!sameRow(before, after)) effects.push({ kind: "updated", table, key, before, after });
    } else if (after) effects.push({ kind: "created", table, key, after });
    else if (before) effects.push({ kind: "deleted", table, key, before });
  }
}
