import { dirname } from "node:path";
import type { EpisodeStart } from "../../backends/external/index.js";
import { hasSnapshot } from "../../backends/index.js";
import { didYouMean, type InputError } from "../../errors/index.js";
import type { ValueSource } from "../../files/index.js";
import { hasRows, openStore, RowError, type StartingRows, type Store } from "../../stores/index.js";
import { ownValue, type Row, type TableSpec, type TableSpecs, type Tables, WorldState } from "../../world/index.js";
import { type ScenarioFile, tableSpecOf } from "../format/scenario-file.js";
import { baseRows, type State } from "../tasks/state.js";
import type { Importer } from "./import-module.js";

/** Merges a table's options from scenario.yaml into those that its store derived from its schema. */
function joinSpec(schema: TableSpec, written: ScenarioFile["tables"][string]): TableSpec {
  const spec = tableSpecOf(written);
  const key = written.key === undefined ? schema.key : spec.key;
  return {
    ...schema,
    ...spec,
    key,
    generated: written.generated ?? (schema.generated && key.join() === schema.key.join()),
    references: { ...schema.references, ...spec.references },
    ignore: [...schema.ignore, ...spec.ignore],
    unordered: [...schema.unordered, ...spec.unordered],
    decimal: [...new Set([...spec.decimal, ...schema.decimal])],
    datetime: [...new Set([...(spec.datetime ?? []), ...(schema.datetime ?? [])])],
  };
}

const tablesFrom = (names: readonly string[], rowsOf: (table: string) => readonly Row[]): Tables =>
  Object.fromEntries(names.map((table) => [table, rowsOf(table)]));

/** A scenario's stores, and which of its tables each one holds. */
export class ScenarioStores {
  readonly byName = new Map<string, Store>();
  /** The options of every table, whether or not it is in a store. */
  specs: TableSpecs = {};
  /** For each table in a store's schema, the name of that store. */
  private readonly storeByTable = new Map<string, string>();

  constructor(
    private readonly config: ScenarioFile,
    private readonly source: ValueSource,
  ) {}

  /** Opens each store and reads its schema. The caller must call `close`, even if this throws. */
  async open(load: Importer): Promise<void> {
    const { config, source } = this;
    const specs = new Map<string, TableSpec>();
    for (const [name, entry] of Object.entries(config.stores)) {
      const error = (key: string, problem: string): Error => source.error(["stores", name, key], problem);
      const store = await openStore(entry, { name, folder: dirname(source.file), load, error });
      this.byName.set(name, store);
      for (const [table, spec] of Object.entries(store.tables ?? {})) {
        const other = this.storeByTable.get(table);
        if (other)
          throw error("kind", `The store ${other} has a table "${table}" too. A table's name must be its own.`);
        this.storeByTable.set(table, name);
        specs.set(table, spec);
      }
    }
    for (const [table, written] of Object.entries(config.tables)) {
      const schema = specs.get(table);
      specs.set(table, schema ? joinSpec(schema, written) : tableSpecOf(written));
    }
    // A foreign key in a schema points at the schema's own key, so it is dropped if scenario.yaml gives the target
    // table another key.
    const keepsKey = (table: string): boolean => {
      const schema = this.byName.get(this.storeByTable.get(table) ?? "")?.tables?.[table];
      return !schema?.key.length || schema.key.join() === specs.get(table)?.key.join();
    };
    for (const [table, spec] of specs) {
      const isWritten = (field: string): boolean =>
        Object.hasOwn(ownValue(config.tables, table)?.references ?? {}, field);
      const kept = Object.entries(spec.references).filter(([field, target]) => isWritten(field) || keepsKey(target));
      specs.set(table, { ...spec, references: Object.fromEntries(kept) });
    }
    this.specs = Object.fromEntries(specs);
  }

  /** The name of the store, if any, that lists no tables. It holds every table that no other store or server owns. */
  get catchAll(): string | undefined {
    return [...this.byName].find(([, store]) => !store.tables)?.[0];
  }

  /** Whether the stores' schemas list every table that the servers can have. */
  get describesAll(): boolean {
    const servers = Object.values(this.config.servers);
    const mayHaveOtherTables = (name: string): boolean =>
      this.config.stores[name]?.kind === "command" || name === this.catchAll;
    const stateful = servers.some((server) => hasSnapshot(server) || server.setup);
    return this.byName.size > 0 && !stateful && ![...this.byName.keys()].some(mayHaveOtherTables);
  }

  /** The name of the store that holds a table. Undefined if the table is kept in this process or in a server. */
  storeOf(table: string): string | undefined {
    const ownedByServer = Object.values(this.config.servers).some(({ owns }) => owns?.includes(table));
    return this.storeByTable.get(table) ?? (ownedByServer ? undefined : this.catchAll);
  }

  /** The tables that a store or server holds, including those that are declared but start with no rows. */
  private tablesOf(holder: Parameters<EpisodeStart["rowsFor"]>[0], state: State): readonly string[] {
    const owns = "server" in holder ? this.config.servers[holder.server]?.owns : undefined;
    const store = "store" in holder ? holder.store : undefined;
    const all = new Set([...state.snapshot.base.keys(), ...Object.keys(state.keyless), ...Object.keys(this.specs)]);
    return owns ?? [...all].filter((table) => this.storeOf(table) === store);
  }

  /**
   * The rows that a task's state writes to the base state and removes from it, in the tables of one store or server.
   */
  rowsFor(holder: Parameters<EpisodeStart["rowsFor"]>[0], state: State, base: State): StartingRows {
    const tables = this.tablesOf(holder, state);
    const { snapshot } = state;
    const overlay = (table: string) => [...(snapshot.overlays.get(table) ?? [])];
    const keyless = (table: string, of = state): readonly Row[] => ownValue(of.keyless, table) ?? [];
    return {
      written: tablesFrom(tables, (table) => [
        ...overlay(table).flatMap(([, row]) => (row ? [row] : [])),
        ...keyless(table).slice(keyless(table, base).length),
      ]),
      removed: tablesFrom(tables, (table) =>
        overlay(table).flatMap(([key, row]) => {
          const gone = !row && snapshot.base.get(table)?.get(key);
          return gone ? [gone] : [];
        }),
      ),
      all: () =>
        tablesFrom(tables, (table) =>
          snapshot.base.has(table) ? new WorldState(snapshot).where(table, {}) : keyless(table),
        ),
    };
  }

  /**
   * Loads the base state into every store, and checks that each task's rows can be added to it. If a store refuses a
   * row, the error gives the file and line where that row was written.
   */
  async seed(base: State, tasks: readonly State[]): Promise<void> {
    const rethrowWithPlace =
      ({ rowError }: State) =>
      (error: unknown) => {
        throw (error instanceof RowError && rowError?.(error)) || error;
      };
    for (const state of [base, ...tasks]) this.checkTablesHaveOwner(state, base);
    for (const [name, store] of this.byName) {
      const rows = tablesFrom(this.tablesOf({ store: name }, base), (table) => baseRows(base, table));
      await store.seed(rows, this.specs).catch(rethrowWithPlace(base));
      for (const state of tasks) {
        const added = this.rowsFor({ store: name }, state, base);
        if (hasRows(added)) await store.verify?.(added).catch(rethrowWithPlace(state));
      }
    }
  }

  /** Refuses rows of a table that no backend holds, because every episode would silently start without them. */
  private checkTablesHaveOwner(state: State, base: State): void {
    if (!this.describesAll || this.config.tools) return;
    const { written, all } = this.rowsFor({ server: "" }, state, base);
    const [table] = Object.entries(state === base ? all() : written).find(([, rows]) => rows.length > 0) ?? [];
    if (table === undefined) return;
    const error = new RowError(
      table,
      undefined,
      `No store has this table.${didYouMean(table, this.storeByTable.keys())}`,
    );
    throw state.rowError?.(error) ?? error;
  }

  /**
   * The stores' own warnings, and one for each declared table that no store has. Each has its place in scenario.yaml.
   */
  warnings(): InputError[] {
    const warning = (path: string[], message: string): InputError => this.source.error(path, message);
    const declaredTables = this.describesAll && !this.config.tools ? Object.keys(this.config.tables) : [];
    const note = "so this applies only if a server creates it.";
    return [
      ...[...this.byName].flatMap(([name, { warnings = [] }]) =>
        warnings.map((text) => warning(["stores", name], text)),
      ),
      ...declaredTables
        .filter((table) => !this.storeByTable.has(table))
        .map((table) =>
          warning(["tables", table], `No store has this table, ${note}${didYouMean(table, this.storeByTable.keys())}`),
        ),
    ];
  }

  async close(): Promise<void> {
    await Promise.all([...this.byName.values()].map((store) => store.close()));
  }
}
