import type { JsonObject } from "./json.js";

export type Row = JsonObject;

/** Whole tables by name, as a scenario file or an external server's snapshot gives them. */
export type Tables = Readonly<Record<string, readonly Row[]>>;

export type ColumnType = "text" | "integer" | "decimal" | "boolean" | "date" | "datetime" | "json" | "blob";

/** How a table's rows are identified and compared. */
export interface TableSpec {
  /** The fields that identify a row. Empty: a row is identified by its whole content, and may repeat. */
  readonly key: readonly string[];
  /** The backend invents the keys of new rows, so they are matched by content. Needs a key of one field. */
  readonly generated: boolean;
  /** Maps a field to the table whose key it holds. The field may hold one key or a list of keys. */
  readonly references: Readonly<Record<string, string>>;
  /** Fields that are never compared. `meta.request_id` names a part of the field `meta`. */
  readonly ignore: readonly string[];
  /** No change to the table counts. */
  readonly ignored?: boolean | undefined;
  /** Lists compared as multisets. */
  readonly unordered: readonly string[];
  /** Amounts for which 12.5, "12.50" and "12.500" are equal. */
  readonly decimal: readonly string[];
  /** Times that are equal when they name the same moment, however they are spelled. */
  readonly datetime?: readonly string[] | undefined;
  /** The type of each column, where a store's schema gives them. */
  readonly columns?: Readonly<Record<string, ColumnType>> | undefined;
  /**
   * The table's rows only report that something was done, so they count towards progress only once all else is done.
   */
  readonly reports?: boolean | undefined;
  /** An extra effect here makes progress 0. */
  readonly harmful?: boolean | undefined;
}

export type TableSpecs = Readonly<Record<string, TableSpec>>;

/** The spec of a table that the scenario doesn't describe. It has no key, so rows are identified by their content. */
export const WHOLE_ROW: TableSpec = {
  key: [],
  generated: false,
  references: {},
  ignore: [],
  unordered: [],
  decimal: [],
};
