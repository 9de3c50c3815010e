import { didYouMean } from "../errors/index.js";
import { BaseTable, countedKey, type Match, rowMatches } from "./base-table.js";
import type { Effect } from "./effect.js";
import { frozenRow, keyOf, type MapKey, mapKeyOf, sameRow } from "./row.js";
import type { Row, TableSpecs, Tables } from "./table-spec.js";

/** Rows laid over a base table; null marks a deleted one. */
type Overlay = Map<MapKey, Row | null>;

/** An immutable state that episodes start from: the shared base tables, with a task's few rows laid over them. */
export interface Snapshot {
  readonly base: ReadonlyMap<string, BaseTable>;
  readonly overlays: ReadonlyMap<string, ReadonlyMap<MapKey, Row | null>>;
}

/**
 * Builds a snapshot of the tables that have a key, since a world can't hold the others. Each row must have a complete
 * and unique key.
 */
export function baseSnapshot(specs: TableSpecs, tables: Tables): Snapshot {
  const base = new Map<string, BaseTable>();
  for (const [name, spec] of Object.entries(specs)) {
    const rows = Object.hasOwn(tables, name) ? tables[name] : undefined;
    if (spec.key.length) base.set(name, new BaseTable(spec, rows?.map(frozenRow) ?? []));
  }
  return { base, overlays: new Map() };
}

/**
 * An entry of the undo log. `previous` is what the overlay held for the key before a write, or undefined if nothing.
 */
interface Undo {
  readonly table: string;
  readonly mapKey: MapKey;
  readonly previous: Row | null | undefined;
}

/**
 * One episode's writes over a snapshot. The cost of an operation depends on how much the episode has changed and on how
 * many rows it returns, and not on the size of the world.
 */
export class WorldState {
  private written: Map<string, Overlay> | undefined;
  private undo: Undo[] = [];
  /** For each table and key prefix, a count below which every key is taken. */
  private takenBelow: Map<string, number> | undefined;

  constructor(private readonly start: Snapshot) {}

  base(table: string): BaseTable {
    const base = this.start.base.get(table);
    if (base) return base;
    throw new Error(`scenario.yaml has no table "${table}" with a key.${didYouMean(table, this.start.base.keys())}`);
  }

  get(table: string, mapKey: MapKey): Row | undefined {
    return this.resolveRow(table, mapKey, this.overlay(table)?.get(mapKey));
  }

  /** Returns the matching rows: the base table's in its order, then the others in the order of writing. */
  where(table: string, match: Match): Row[] {
    const base = this.base(table);
    const overlay = this.overlay(table);
    if (!overlay) return base.where(match).slice();
    const rows: Row[] = [];
    let replacing: Set<Row> | undefined;
    for (const shared of base.where(match)) {
      const own = overlay.get(mapKeyOf(keyOf(shared, base.spec)));
      if (own === undefined) rows.push(shared);
      else if (own && rowMatches(own, match)) {
        rows.push(own);
        replacing ??= new Set();
        replacing.add(own);
      }
    }
    for (const own of overlay.values()) if (own && rowMatches(own, match) && !replacing?.has(own)) rows.push(own);
    return rows;
  }

  write(table: string, mapKey: MapKey, row: Row | null): void {
    this.written ??= new Map();
    let overlay = this.written.get(table);
    if (!overlay) {
      overlay = new Map(this.start.overlays.get(table));
      this.written.set(table, overlay);
    }
    this.undo.push({ table, mapKey, previous: overlay.get(mapKey) });
    overlay.set(mapKey, row);
  }

  /**
   * Returns the first generated key that no row has had. A deleted row stays in the overlay, so its key is not reused.
   */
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
    for (const { table, mapKey, previous } of this.undo.splice(0)) {
      const address = `${table}\0${typeof mapKey}\0${mapKey}`;
      if (!seen.has(address))
        this.addEffect(table, this.resolveRow(table, mapKey, previous), this.get(table, mapKey), effects);
      seen.add(address);
    }
    return effects;
  }

  rollback(): void {
    if (this.undo.length) this.takenBelow = undefined;
    for (const { table, mapKey, previous } of this.undo.splice(0).reverse()) {
      if (previous === undefined) this.written?.get(table)?.delete(mapKey);
      else this.written?.get(table)?.set(mapKey, previous);
    }
  }

  effects(): Effect[] {
    const effects: Effect[] = [];
    for (const [table, overlay] of this.written ?? []) {
      for (const [mapKey, row] of overlay) {
        const before = this.resolveRow(table, mapKey, this.start.overlays.get(table)?.get(mapKey));
        this.addEffect(table, before, row ?? undefined, effects);
      }
    }
    return effects;
  }

  fork(): WorldState {
    const copy = new WorldState(this.start);
    if (this.written) copy.written = new Map([...this.written].map(([table, overlay]) => [table, new Map(overlay)]));
    return copy;
  }

  /** Returns the current state as a snapshot that other episodes can start from. */
  snapshot(): Snapshot {
    const overlays = new Map(this.start.overlays);
    for (const [table, overlay] of this.written ?? []) overlays.set(table, new Map(overlay));
    return { base: this.start.base, overlays };
  }

  /** Returns every row, so its cost grows with the size of the world. */
  tables(): Tables {
    return Object.fromEntries([...this.start.base.keys()].map((table) => [table, this.where(table, {})]));
  }

  private overlay(table: string): ReadonlyMap<MapKey, Row | null> | undefined {
    return this.written?.get(table) ?? this.start.overlays.get(table);
  }

  private resolveRow(table: string, mapKey: MapKey, overlaid: Row | null | undefined): Row | undefined {
    return overlaid === undefined ? this.base(table).get(mapKey) : (overlaid ?? undefined);
  }

  private addEffect(table: string, before: Row | undefined, after: Row | undefined, effects: Effect[]): void {
    if (before === after) return;
    const key = keyOf((after ?? before) as Row, this.base(table).spec);
    if (before && after) {
      if (!sameRow(before, after)) effects.push({ kind: "updated", table, key, before, after });
    } else if (after) effects.push({ kind: "created", table, key, after });
    else if (before) effects.push({ kind: "deleted", table, key, before });
  }
}
