import { statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { canonicalJson, diffTables, type Effect, type Row, type TableSpecs, type Tables } from "../world/index.js";

/** A task's starting rows, for the tables that one store holds. */
export interface StartingRows {
  /**
   * The task's own rows. Each updates the given fields of the base row with the same key, or is added if there is none.
   */
  readonly written: Tables;
  /** The base rows that the task removes. */
  readonly removed: Tables;
  /** The base state with `written` and `removed` applied. Its cost grows with the size of the whole state. */
  all(): Tables;
}

/** What a copy is told about its episode. */
export interface CopyContext {
  /**
   * Replaces `$episode`, `$now`, `$shared` and the stores' placeholders. Until `load`, only `$episode` is sure to have
   * a value. In `load`, a value that another store's `load` adds is known only if that store is listed earlier.
   */
  fill(text: string): string;
  /** How long one step may take. */
  readonly timeoutMs: number;
  /** Writes to the operator's log. The message must hold nothing private. */
  warn(message: string): void;
}

/** One episode's own copy of a store's state. Its methods are called one at a time, in the order listed here. */
export interface StoreCopy {
  /**
   * The values with which a server finds this copy: the key `path` fills `$store.NAME.path`. They are read when the
   * copy is opened, and again after `load`.
   */
  readonly placeholders: Readonly<Record<string, string>>;
  /** Passwords to redact from everything that the episode records. */
  readonly secrets?: readonly string[];
  load(rows: StartingRows): Promise<void>;
  /**
   * Takes the starting snapshot. It is called once the servers have started, so their start-up writes don't count as
   * the agent's.
   */
  begin(): Promise<void>;
  /** The difference between the state at `begin` and now. It may be called many times. */
  effects(): Promise<readonly Effect[]>;
  /** Removes the copy. It never rejects, and may be called at any time. */
  close(): Promise<void>;
}

/** Where a scenario's state lives, apart from the tools that change it. It lasts as long as its scenario. */
export interface Store {
  /** The tables that it holds, as its schema describes them. Undefined means every table that no other store holds. */
  readonly tables: TableSpecs | undefined;
  /** Warnings for the scenario's author, such as that a safeguard is unavailable. */
  readonly warnings?: readonly string[];
  /**
   * Loads the base state, with the tables' final options. It is called once, before any copy is made. Throws
   * `RowError`.
   */
  seed(rows: Tables, specs: TableSpecs): Promise<void>;
  /** Throws `RowError` if a copy would refuse these rows. Changes nothing. */
  verify?(rows: StartingRows): Promise<void>;
  /** Makes a new copy of the base state. */
  open(context: CopyContext): Promise<StoreCopy>;
  /** Removes everything that the store created. Never rejects. */
  close(): Promise<void>;
}

/** Thrown when a store refuses one of the rows that it was given. */
export class RowError extends Error {
  override readonly name = "RowError";

  constructor(
    readonly table: string,
    /** The row's index in its list, if a single row is to blame. */
    readonly index: number | undefined,
    readonly problem: string,
  ) {
    super(`${table}${index === undefined ? "" : `[${index}]`}: ${problem}`);
  }
}

/** What a store is told about its scenario when it is opened. */
export interface StoreContext {
  readonly name: string;
  /** The scenario's folder, against which relative paths are resolved. */
  readonly folder: string;
  /** Imports one of the scenario's modules, and returns its default export. */
  load(file: string): Promise<unknown>;
  /** Makes an error that points at this key of the store's entry in scenario.yaml. */
  error(key: string, problem: string): Error;
}

export const hasRows = ({ written, removed }: StartingRows): boolean =>
  [...Object.values(written), ...Object.values(removed)].some((rows) => rows.length > 0);

/** Resolves the path that is written under a key of the store's entry. Throws if there is no such file or folder. */
export function sourcePath(context: StoreContext, key: string, written: string, kind: "file" | "folder"): string {
  const withSlashes = written.replaceAll("\\", "/");
  const path = isAbsolute(withSlashes) ? withSlashes : join(context.folder, withSlashes);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (kind === "file" ? stats?.isFile() : stats?.isDirectory()) return path;
  throw context.error(key, `There is no ${kind} ${path}. Paths start at the scenario's folder.`);
}

/**
 * The effects that turn one state into another, where each state is given as its effects on the same starting state.
 */
export function effectsBetween(from: readonly Effect[], to: readonly Effect[], specs: TableSpecs): readonly Effect[] {
  if (from.length === 0) return to;
  const netCounts = new Map<string, { table: string; row: Row; count: number }>();
  const count = (table: string, row: Row, step: number): void => {
    const text = canonicalJson([table, row]);
    netCounts.set(text, { table, row, count: (netCounts.get(text)?.count ?? 0) + step });
  };
  for (const [effects, sign] of [[from, -1] as const, [to, 1] as const]) {
    for (const effect of effects) {
      if (effect.kind !== "created") count(effect.table, effect.before, -sign);
      if (effect.kind !== "deleted") count(effect.table, effect.after, sign);
    }
  }
  const [before, after] = [new Map<string, Row[]>(), new Map<string, Row[]>()];
  for (const { table, row, count } of netCounts.values()) {
    const side = count < 0 ? before : after;
    const rows = side.get(table) ?? [];
    side.set(table, rows);
    for (let left = Math.abs(count); left > 0; left--) rows.push(row);
  }
  return diffTables(Object.fromEntries(before), Object.fromEntries(after), specs);
}
