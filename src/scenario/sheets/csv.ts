// Finds the table in a CSV file: its separator, its header and its rows. Every cell is still text.
import { CsvError, parse } from "csv-parse/sync";
import { InputError, quote } from "../../errors/index.js";
import { readText } from "../../files/index.js";
import type { SheetOptions } from "./options.js";

const SEPARATORS = [",", ";", "\t", "|"];

/** How many rows at the top of the file are searched for the header. */
const MAX_TITLE_ROWS = 30;

const TOTALS = /^((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|somme|suma):?$/i;

export interface CsvRow {
  /** The row's number as a spreadsheet shows it. `line` is greater if an earlier cell holds a line break. */
  readonly number: number;
  readonly line: number;
  readonly cells: readonly string[];
}

export interface Csv {
  readonly file: string;
  readonly separator: string;
  /** The row that names the columns. An unused column has an empty name. */
  readonly header: CsvRow;
  readonly rows: readonly CsvRow[];
}

/** Normalises a column's name, so that `Seen at`, `seenAt` and `SEEN_AT` are equal. */
export const looseName = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, "");

/** A cell's name in a spreadsheet, such as `B7` for the second cell of the seventh row. */
export function cellName({ number }: CsvRow, column: number): string {
  let letters = "";
  for (let rest = column + 1; rest > 0; rest = Math.floor((rest - 1) / 26)) {
    letters = String.fromCharCode(65 + ((rest - 1) % 26)) + letters;
  }
  return letters + number;
}

export function cellError(csv: Pick<Csv, "file" | "header">, row: CsvRow, column: number, problem: string): InputError {
  const name = row === csv.header ? "" : csv.header.cells[column];
  const cell = `Cell ${cellName(row, column)}${name ? ` (${name})` : ""}`;
  return new InputError("bad_file", `${cell}: ${problem}`, { file: csv.file, line: row.line });
}

const countFilled = ({ cells }: CsvRow): number => cells.filter(Boolean).length;

const trimCell = (cell: string): string => cell.replace(/[\u00a0\u202f]/g, " ").trim();

/**
 * Parses the rows that are not empty, up to row `to`. If the text is malformed, `broken` is the row at which parsing
 * stopped.
 */
function rowsOf(text: string, delimiter: string, to: number | null = null): { rows: CsvRow[]; broken?: CsvRow } {
  const rows: CsvRow[] = [];
  let [number, line] = [1, 1];
  const addRow = (cells: string[]): null => {
    const row = { number: number++, line: line++, cells: cells.map(trimCell) };
    for (const cell of cells) if (cell.includes("\n")) line += cell.split("\n").length - 1;
    if (countFilled(row) > 0) rows.push(row);
    return null;
  };
  try {
    const lenient = { trim: true, relax_quotes: true, relax_column_count: true };
    parse(text, { ...lenient, delimiter, record_delimiter: "\n", to, on_record: addRow });
    return { rows };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return { rows, broken: { number, line, cells: Array(Number(error.index) || 0).fill("") } };
  }
}

/**
 * Guesses the header: the first row with the most known names or, if no row has any, the first with more than one cell
 * filled.
 */
function likelyHeader(rows: readonly CsvRow[], known: ReadonlySet<string>): { row: CsvRow | undefined; hits: number } {
  const hits = rows.map(({ cells }) => new Set(cells.map(looseName).filter((name) => known.has(name))).size);
  const most = Math.max(0, ...hits);
  return { row: most ? rows[hits.indexOf(most)] : (rows.find((row) => countFilled(row) > 1) ?? rows[0]), hits: most };
}

/** Picks the separator that gives a header with the most known names, and then with the most cells. */
function separatorOf(text: string, known: ReadonlySet<string>): string {
  const tried = SEPARATORS.map((separator) => {
    const { row, hits } = likelyHeader(rowsOf(text, separator, MAX_TITLE_ROWS).rows, known);
    return { separator, hits, width: row ? countFilled(row) : 0 };
  });
  return tried.sort((a, b) => b.hits - a.hits || b.width - a.width)[0]?.separator as string;
}

/** Refuses a row whose cells don't line up with the header's. */
function checkShape(csv: Csv, row: CsvRow): void {
  const names = csv.header.cells;
  const stray = row.cells.findIndex((cell, column) => cell && !names[column]);
  if (stray >= 0) {
    const fix = `Name the column, or put quotes around a cell that holds ${quote(csv.separator)}. If row ${csv.header.number} is not the header, give the right one as "header".`;
    throw cellError(csv, row, stray, `${quote(row.cells[stray] as string)} is in a column with no name. ${fix}`);
  }
  const width = names.findLastIndex(Boolean) + 1;
  if (row.cells.length >= width) return;
  const problem = `The row has ${row.cells.length} of ${width} cells, so any of them may be in the wrong column. Write a separator for each empty cell, or remove the row.`;
  throw cellError(csv, row, row.cells.length, problem);
}

/**
 * Reads a CSV file. `names` are columns that the table is known to have, which help to tell the header from a title
 * above it.
 */
export function readCsv(file: string, names: readonly string[], options: Omit<SheetOptions, "file">): Csv {
  const known = new Set(names.map(looseName));
  const whole = readText(file).normalize("NFC");
  const [, declared] = /^"?sep=(.)"?[,;\t]*\n/i.exec(whole) ?? [];
  const text = declared ? whole.slice(whole.indexOf("\n")) : whole;
  const separator = declared ?? separatorOf(text, known);
  const { rows: all, broken } = rowsOf(text, separator);
  if (broken) {
    const problem = 'Its quotes are not closed where it ends. Inside a quoted cell, write a quote as "".';
    throw cellError({ file, header: broken }, broken, broken.cells.length, problem);
  }
  const fence = all.find(({ cells }, at) => (at === 0 || at === all.length - 1) && cells[0]?.startsWith("```"));
  if (fence) throw cellError({ file, header: fence }, fence, 0, "This is a Markdown fence. Remove its lines.");

  const header = options.header
    ? all.find(({ number }) => number === options.header)
    : likelyHeader(all.slice(0, MAX_TITLE_ROWS), known).row;
  if (!header) {
    const what = options.header ? `Row ${options.header} is empty` : "The file is empty";
    throw new InputError("bad_file", `${what}. It needs a row that names the columns.`, { file });
  }
  const at = all.indexOf(header);
  const above = all
    .slice(0, options.header ? 0 : at)
    .find((row) => countFilled(row) >= Math.max(3, countFilled(header)));
  if (above) {
    const problem = `This row is above the header in row ${header.number}, and may be data. Move it down, or give "header: ${header.number}" to leave it out.`;
    throw cellError({ file, header: above }, above, 0, problem);
  }
  // A file that was concatenated from several repeats its header.
  const repeatsHeader = ({ cells }: CsvRow): boolean =>
    countFilled(header) > 1 && header.cells.every((name, column) => name === cells[column]);
  const rows = all.slice(at + 1, Math.max(0, all.length - (options.footer ?? 0))).filter((row) => !repeatsHeader(row));
  const csv = { file, separator, header, rows };

  const last = rows.at(-1);
  const label = last?.cells.findIndex(Boolean) ?? 0;
  if (last && options.footer === undefined && TOTALS.test(last.cells[label] as string)) {
    throw cellError(csv, last, label, 'This may be a row of totals. Give "footer: 1" to drop it, or 0 to keep it.');
  }
  for (const row of rows) checkShape(csv, row);
  return csv;
}
