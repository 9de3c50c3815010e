import { dirname } from "node:path";
import type { EpisodeStart } from "../../backends/external/index.js";
import { hasSnapshot } from "../../backends/index.js";
import { didYouMean, type InputError } from "../../errors/index.js";
import type { Source } from "../../files/index.js";
import { hasRows, openStore, RowError, type StartingRows, type Store } from "../../stores/index.js";
import {
  ownValue,
  type Row,
  type TableSpec,
  type TableSpecs,
  type Tables,
  WorldState as WorldStore,
} from "../../world/index.js";
import { type ScenarioFile, tableSpecOf } from "../format/scenario-file.js";
import { baseRows, type State } from "../tasks/state.js";
import type { Importer } from "./import-module.js";

/** What `tables` says of a table, added to what its store's schema says. */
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
  /** Of every table, in a store or not. */
  specs: TableSpecs = {};
  /** Table to the store whose schema has it. */
  private readonly described = new Map<string, string>();

  constructor(
    private readonly config: ScenarioFile,
    private readonly source: Source,
  ) {}

  /** Reads each store's schema. The caller closes them, also when this fails. */
  async open(load: Importer): Promise<void> {
    const { config, source } = this;
    const specs = new Map<string, TableSpec>();
    for (const [name, entry] of Object.entries(config.stores)) {
      const error = (key: string, problem: string): Error => source.error(["stores", name, key], problem);
      const store = await openStore(entry, { name, folder: dirname(source.file), load, error });
      this.byName.set(name, store);
      for (const [table, spec] of Object.entries(store.tables ?? {})) {
        const other = this.described.get(table);
        if (other)
          throw error("kind", `The store ${other} has a table "${table}" too. A table's name must be its own.`);
        this.described.set(table, name);
        specs.set(table, spec);
      }
    }
    for (const [table, written] of Object.entries(config.tables)) {
      const schema = specs.get(table);
      specs.set(table, schema ? joinSpec(schema, written) : tableSpecOf(written));
    }
    // A reference is to the key that the schema has, which `tables` may have replaced.
    const keepsKey = (table: string): boolean => {
      const schema = this.byName.get(this.described.get(table) ?? "")?.tables?.[table];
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

  /** The store that has no list of tables, and takes all that are nobody else's. */
  get catchAll(): string | undefined {
    return [...this.byName].find(([, store]) => !store.tables)?.[0];
  }

  /** Whether every table that there can be is in some store's schema. */
  get describesAll(): boolean {
    const servers = Object.values(this.config.servers);
    const isOpen = (name: string): boolean => this.config.stores[name]?.kind === "command" || name === this.catchAll;
    const stateful = servers.some((server) => hasSnapshot(server) || server.setup);
    return this.byName.size > 0 && !stateful && ![...this.byName.keys()].some(isOpen);
  }

  /** Undefined for a table that lives in this process or in a server. */
  storeOf(table: string): string | undefined {
    const isServers = Object.values(this.config.servers).some(({ owns }) => owns?.includes(table));
    return this.described.get(table) ?? (isServers ? undefined : this.catchAll);
  }

  /** A table that is declared but starts with no rows is there, empty. */
  private tablesOf(holder: Parameters<EpisodeStart["rowsFor"]>[0], state: State): readonly string[] {
    const owns = "server" in holder ? this.config.servers[holder.server]?.owns : undefined;
    const store = "store" in holder ? holder.store : undefined;
    const all = new Set([...state.snapshot.base.keys(), ...Object.keys(state.keyless), ...Object.keys(this.specs)]);
    return owns ?? [...all].filter((table) => this.storeOf(table) === store);
  }

  /** What a task's state adds to the base state and takes from it, in the tables of one store or server. */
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
        overlay(table).flatMap(([slot, row]) => {
          const gone = !row && snapshot.base.get(table)?.get(slot);
          return gone ? [gone] : [];
        }),
      ),
      all: () =>
        tablesFrom(tables, (table) =>
          snapshot.base.has(table) ? new WorldStore(snapshot).where(table, {}) : keyless(table),
        ),
    };
  }

  /** Puts the base state into every store, and tries each task's rows. A row that is refused is named by its place. */
  async seed(base: State, tasks: readonly State[]): Promise<void> {
    const at =
      ({ rowError }: State) =>
      (error: unknown) => {
        throw (error instanceof RowError && rowError?.(error)) || error;
      };
    for (const state of [base, ...tasks]) this.checkHeld(state, base);
    for (const [name, store] of this.byName) {
      const rows = tablesFrom(this.tablesOf({ store: name }, base), (table) => baseRows(base, table));
      await store.seed(rows, this.specs).catch(at(base));
      for (const state of tasks) {
        const added = this.rowsFor({ store: name }, state, base);
        if (hasRows(added)) await store.verify?.(added).catch(at(state));
      }
    }
  }

  /** Rows of a table that nothing holds would be left out of every episode. */
  private checkHeld(state: State, base: State): void {
    if (!this.describesAll || this.config.tools) return;
    const { written, all } = this.rowsFor({ server: "" }, state, base);
    const [table] = Object.entries(state === base ? all() : written).find(([, rows]) => rows.length > 0) ?? [];
    if (table === undefined) return;
    const error = new RowError(table, undefined, `No store has this table.${didYouMean(table, this.described.keys())}`);
    throw state.rowError?.(error) ?? error;
  }

  /** What loads but may not be what the author meant, each with its place. */
  warnings(): InputError[] {
    const warning = (path: string[], message: string): InputError => this.source.error(path, message);
    const strays = this.describesAll && !this.config.tools ? Object.keys(this.config.tables) : [];
    const note = "so this applies only if a server creates it.";
    return [
      ...[...this.byName].flatMap(([name, { warnings = [] }]) =>
        warnings.map((text) => warning(["stores", name], text)),
      ),
      ...strays
        .filter((table) => !this.described.has(table))
        .map((table) =>
          warning(["tables", table], `No store has this table, ${note}${didYouMean(table, this.described.keys())}`),
        ),
    ];
  }

  async close(): Promise<void> {
    await Promise.all([...this.byName.values()].map((store) => store.close()));
  }
}
