// What the SQLite and PostgreSQL stores share.
import { didYouMean } from "../errors/index.js";
import { readText } from "../files/index.js";
import { type ColumnType, type Row, type TableSpec, type TableSpecs, WHOLE_ROW } from "../world/index.js";
import { RowError, type StoreContext, sourcePath } from "./store.js";

export interface SqlColumn {
  readonly name: string;
  /** Undefined if the column accepts values of any type. */
  readonly type: ColumnType | undefined;
  /**
   * True if a new row gets this value automatically: from the database, or by convention from the application, as with
   * a UUID.
   */
  readonly generated: boolean;
}

export interface ForeignKey {
  readonly columns: readonly string[];
  readonly table: string;
  readonly targets: readonly string[];
}

export interface SqlTable {
  readonly name: string;
  readonly columns: readonly SqlColumn[];
  readonly key: readonly string[];
  readonly foreignKeys: readonly ForeignKey[];
}

/**
 * How many rows are read from one table beyond the number that it started with. One statement can create more rows than
 * fit in memory, and this many are enough to fail the episode.
 */
export const MAX_NEW_ROWS = 100_000;

export const quoteIdentifier = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/**
 * The name of the pseudo-table that lists a store's tables, views and indexes as rows, so that a schema change is an
 * effect too.
 */
export const schemaTableOf = (store: string): string => `${store}_schema`;

/**
 * The table whose single-column key this column refers to. If it refers to part of a composite key, that part's own
 * foreign keys are followed.
 */
function referenceOf(tables: readonly SqlTable[], table: SqlTable, column: string, depth = 0): string | undefined {
  for (const { columns, table: name, targets } of depth > tables.length ? [] : table.foreignKeys) {
    const parent = tables.find((each) => each.name === name);
    const target = targets[columns.indexOf(column)];
    if (!parent || target === undefined) continue;
    if (parent.key.length === 1 && parent.key[0] === target) return name;
    const further = referenceOf(tables, parent, target, depth + 1);
    if (further !== undefined) return further;
  }
  return undefined;
}

function specOf(tables: readonly SqlTable[], table: SqlTable): TableSpec {
  const { key, columns } = table;
  const ofType = (wanted: ColumnType): string[] => columns.flatMap(({ name, type }) => (type === wanted ? name : []));
  const references = columns.flatMap(({ name }) => {
    const target = referenceOf(tables, table, name);
    return target === undefined ? [] : [[name, target]];
  });
  const isOwnKey = ({ name, generated }: SqlColumn): boolean =>
    generated && name === key[0] && !references.some(([field]) => field === name);
  return {
    ...WHOLE_ROW,
    key,
    generated: key.length === 1 && columns.some(isOwnKey),
    references: Object.fromEntries(references),
    decimal: ofType("decimal"),
    datetime: ofType("datetime"),
    columns: Object.fromEntries(columns.flatMap(({ name, type }) => (type ? [[name, type]] : []))),
  };
}

export function specsOf(tables: readonly SqlTable[], context: StoreContext): TableSpecs {
  const schemaTable = schemaTableOf(context.name);
  if (tables.some(({ name }) => name === schemaTable)) {
    throw context.error(
      "kind",
      `Its table "${schemaTable}" has the name that its schema is graded under. Rename the store.`,
    );
  }
  return Object.fromEntries([
    ...tables.map((table) => [table.name, specOf(tables, table)]),
    [schemaTable, { ...WHOLE_ROW, key: ["name"] }],
  ]);
}

/**
 * Finds the table that these rows go into. Throws `RowError` if there is none, or if a row has a field with no column.
 */
export function tableFor<Table extends SqlTable>(tables: readonly Table[], name: string, rows: readonly Row[]): Table {
  const table = tables.find((each) => each.name === name);
  if (!table) throw new RowError(name, undefined, "This is no table that rows can be put in.");
  const columns = new Set(table.columns.map((column) => column.name));
  for (const [index, row] of rows.entries()) {
    const unknown = Object.keys(row).find((field) => !columns.has(field));
    if (unknown === undefined) continue;
    throw new RowError(name, index, `The table has no column "${unknown}".${didYouMean(unknown, columns)}`);
  }
  return table;
}

export interface Script {
  readonly file: string;
  readonly text: string;
}

export function schemaScripts(context: StoreContext, schema: string | readonly string[] = []): Script[] {
  return [schema].flat().map((path) => {
    const file = sourcePath(context, "schema", path, "file");
    const text = readText(file);
    if (text.trim()) return { file, text };
    throw context.error(
      "schema",
      `${file} is empty. If the server makes its own tables, say so there in an SQL comment.`,
    );
  });
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;
