// What the SQLite and PostgreSQL stores share.
import { didYouMean } from "../errors/index.js";
import { readText } from "../files/index.js";
import { type ColumnType, type Row, type TableSpec, type TableSpecs, WHOLE_ROW } from "../world/index.js";
import { RowError, type StoreSite, sourcePath } from "./store.js";

export interface SqlColumn {
  readonly name: string;
  /** Undefined where the column takes anything. */
  readonly type: ColumnType | undefined;
  /** The database, or as a rule the application, fills it in a new row. */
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
 * How many rows beyond those that it began with are read from one table. One statement can make more than fit in
 * memory, and these are enough to fail the episode.
 */
export const MAX_NEW_ROWS = 100_000;

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** The table whose rows are a store's own tables, views and indexes, so that changing one of those is an effect too. */
export const schemaTableOf = (store: string): string => `${store}_schema`;

/** The table whose one key field a column holds. A part of a composite key is followed to where it comes from. */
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

export function specsOf(tables: readonly SqlTable[], site: StoreSite): TableSpecs {
  const schemaTable = schemaTableOf(site.name);
  if (tables.some(({ name }) => name === schemaTable)) {
    throw site.error(
      "kind",
      `Its table "${schemaTable}" has the name that its schema is graded under. Rename the store.`,
    );
  }
  return Object.fromEntries([
    ...tables.map((table) => [table.name, specOf(tables, table)]),
    [schemaTable, { ...WHOLE_ROW, key: ["name"] }],
  ]);
}

/** The table that these rows go into. Throws `RowError` for a field that it has no column for. */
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

export function schemaScripts(site: StoreSite, schema: string | readonly string[] = []): Script[] {
  return [schema].flat().map((written) => {
    const file = sourcePath(site, "schema", written, "file");
    const text = readText(file);
    if (text.trim()) return { file, text };
    throw site.error("schema", `${file} is empty. If the server makes its own tables, say so there in an SQL comment.`);
  });
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

/** Bytes as rows hold them, which is how PostgreSQL writes them. */
export const blobText = (bytes: Uint8Array): string => `\\x${Buffer.from(bytes).toString("hex")}`;
