import { statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { canonicalJson, diffTables, type Effect, type Row, type TableSpecs, type Tables } from "../world/index.js";

/** A task's starting rows, of the tables that one store holds. */
export interface StartingRows {
  /** The task's own. Each replaces the given fields of the row with its key, or else is added. */
  readonly written: Tables;
  /** Base rows that the task lacks. */
  readonly removed: Tables;
  /** The base state with both applied. It costs the state's size. */
  all(): Tables;
}

/** What a copy may know of its episode. */
export interface CopyContext {
  /** Replaces `$episode`, `$now`, `$shared` and the placeholders of the stores that are listed earlier. */
  fill(text: string): string;
  /** How long one step may take. */
  readonly timeoutMs: number;
  /** For the operator's log. Takes nothing private. */
  warn(message: string): void;
}

/** One episode's own state. Its methods are called in this order, one at a time. */
export interface StoreCopy {
  /** How a server finds it: `path` is `$store.NAME.path`. Read when the copy is opened, and again after `load`. */
  readonly placeholders: Readonly<Record<string, string>>;
  /** Passwords, which are blotted out of all that the episode records. */
  readonly secrets?: readonly string[];
  load(rows: StartingRows): Promise<void>;
  /** The servers have started. What they have written so far is not the agent's doing. */
  begin(): Promise<void>;
  /** The difference between the state at `begin` and now. It may be asked for many times. */
  effects(): Promise<readonly Effect[]>;
  /** Removes the copy. Never rejects, and may come at any time. */
  close(): Promise<void>;
}

/** Where a scenario's state lives, apart from the tools that change it. It lasts as long as its scenario. */
export interface Store {
  /** The tables that it holds, as its schema describes them. Undefined: every table that no other store holds. */
  readonly tables: TableSpecs | undefined;
  /** What the author should know, such as a safeguard that can't be had. */
  readonly warnings?: readonly string[];
  /** Takes the base state and the tables' final options, once, before any copy is made. Throws `RowError`. */
  seed(rows: Tables, specs: TableSpecs): Promise<void>;
  /** Throws `RowError` if a copy would refuse these rows. Changes nothing. */
  verify?(rows: StartingRows): Promise<void>;
  /** A new copy of the base state. */
  open(context: CopyContext): Promise<StoreCopy>;
  /** Removes all that it made. Never rejects. */
  close(): Promise<void>;
}

/** A store refuses one of the rows that it was given. */
export class RowError extends Error {
  override readonly name = "RowError";

  constructor(
    readonly table: string,
    /** The row's place in its list, where one row is to blame. */
    readonly index: number | undefined,
    readonly problem: string,
  ) {
    super(`${table}${index === undefined ? "" : `[${index}]`}: ${problem}`);
  }
}

/** What opening a store needs of its scenario. */
export interface StoreSite {
  readonly name: string;
  /** The scenario's folder, where paths start. */
  readonly folder: string;
  /** Gives the default export of one of the scenario's modules. */
  load(file: string): Promise<unknown>;
  /** An error at this key of the store's entry in scenario.yaml. */
  error(key: string, problem: string): Error;
}

export const hasRows = ({ written, removed }: StartingRows): boolean =>
  [...Object.values(written), ...Object.values(removed)].some((rows) => rows.length > 0);

/** The file or folder that a key of the store names. */
export function sourcePath(site: StoreSite, key: string, written: string, kind: "file" | "folder"): string {
  const spelled = written.replaceAll("\\", "/");
  const path = isAbsolute(spelled) ? spelled : join(site.folder, spelled);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (kind === "file" ? stats?.isFile() : stats?.isDirectory()) return path;
  throw site.error(key, `There is no ${kind} ${path}. Paths start at the scenario's folder.`);
}

/** What leads from one state to another, when each is given by its effects on the same starting state. */
export function effectsBetween(from: readonly Effect[], to: readonly Effect[], specs: TableSpecs): readonly Effect[] {
  if (from.length === 0) return to;
  const surplus = new Map<string, { table: string; row: Row; count: number }>();
  const count = (table: string, row: Row, step: number): void => {
    const text = canonicalJson([table, row]);
    surplus.set(text, { table, row, count: (surplus.get(text)?.count ?? 0) + step });
  };
  for (const [effects, sign] of [[from, -1] as const, [to, 1] as const]) {
    for (const effect of effects) {
      if (effect.kind !== "created") count(effect.table, effect.before, -sign);
      if (effect.kind !== "deleted") count(effect.table, effect.after, sign);
    }
  }
  const [before, after] = [new Map<string, Row[]>(), new Map<string, Row[]>()];
  for (const { table, row, count } of surplus.values()) {
    const side = count < 0 ? before : after;
    const rows = side.get(table) ?? [];
    side.set(table, rows);
    for (let left = Math.abs(count); left > 0; left--) rows.push(row);
  }
  return diffTables(Object.fromEntries(before), Object.fromEntries(after), specs);
}
