// Converts the text of a CSV file's cells to values, one column at a time. A cell that can be read in two ways is an
// error.
import { type InputError, quote } from "../../errors/index.js";
import { tryParseJson } from "../../files/index.js";
import type { ColumnType, Json } from "../../world/index.js";
import { type Csv, type CsvRow, cellError } from "./csv.js";
import { type DateOrder, isIso, isoDay, readDate } from "./dates.js";
import {
  type DecimalMark,
  hasLostDigits,
  isDecoratedNumber,
  isDigitCode,
  isGroupedDigits,
  isNumber,
  readNumber,
} from "./numbers.js";
import type { SheetOptions } from "./options.js";

/** A column to read. */
export interface Column {
  readonly index: number;
  /** The name of the field that the column fills. */
  readonly name: string;
  /** If undefined, the type is inferred from the cells. */
  readonly type: ColumnType | undefined;
  /**
   * Whether the type comes from a store or from other rows, rather than being declared. A type of "text" may then
   * really mean a date. Default: false.
   */
  readonly inherited?: boolean | undefined;
}

/** A cell that is not null. */
interface Cell {
  readonly row: CsvRow;
  readonly text: string;
}

const booleanWords = (yes: string, no: string): [string, boolean][] =>
  [yes, no].flatMap((words, at) => words.split(" ").map((word): [string, boolean] => [word, at === 0]));

/** The words that spreadsheets write for true and false, in several languages. */
const BOOLEAN_WORDS = new Map(booleanWords("true wahr vrai vero verdadero", "false falsch faux falso"));
/** The words that are accepted in a column that is known to be boolean. */
const LOOSE_BOOLEAN_WORDS = new Map([...BOOLEAN_WORDS, ...booleanWords("yes y t 1", "no n f 0")]);

const SPREADSHEET_ERROR = /^(#(N\/A|NAME\?|(DIV\/0|REF|VALUE|NUM|NULL|SPILL)!)|Err:\d{3})$/;

/** Exports write `="02134"` to stop a spreadsheet from reading a code as a number. */
const FORCED_TEXT = /^="([^"]*)"$/;

/** A spreadsheet saves a date that has lost its format as the number of days since 1900. */
const DAY_COUNT = /^[1-6]\d{4}([.,]\d+)?$/;
/** Matches column names that suggest a date. */
const DATE_NAME = /(?<![a-z])(date|day|at|on|due|born|dob|since|until)$|^date|[a-z](Date|At|On)$|[a-z]{3}ed$/;

/** The types that can be inferred, with what error messages call them. */
const TYPE_NOUNS = { decimal: "numbers", date: "dates", boolean: "true or false", json: "JSON" } as const;

function kindOf(text: string): keyof typeof TYPE_NOUNS | undefined {
  if (isNumber(text) || isDecoratedNumber(text)) return "decimal";
  if (readDate(text)) return "date";
  if (BOOLEAN_WORDS.has(text.toLowerCase())) return "boolean";
  return /^[[{]/.test(text) && tryParseJson(text) !== undefined ? "json" : undefined;
}

/** The decimal mark that a number must be using, or undefined if it doesn't show that. */
const markOf = (text: string): DecimalMark | undefined => {
  const [point, comma] = [readNumber(text, ".") !== undefined, readNumber(text, ",") !== undefined];
  return point === comma ? undefined : point ? "." : ",";
};

/** The order of day and month that a date must be using, or undefined if it doesn't show that. */
const orderOf = (text: string): DateOrder | undefined => {
  const date = readDate(text);
  return date?.ordered ? (date.readings.dmy ? "dmy" : "mdy") : undefined;
};

/** The format that `formatOf` detects in these cells, or undefined if it detects none or several. */
function commonFormat<Format>(
  cells: readonly Cell[],
  formatOf: (text: string) => Format | undefined,
): Format | undefined {
  const formats = new Set(cells.map(({ text }) => formatOf(text)));
  formats.delete(undefined);
  return formats.size === 1 ? [...formats][0] : undefined;
}

/** Decides the type of one column, and converts its cells. */
class ColumnReader {
  readonly cells: Cell[];
  readonly type: ColumnType;

  constructor(
    private readonly csv: Csv,
    private readonly column: Column,
    private readonly options: Omit<SheetOptions, "file">,
  ) {
    const all = csv.rows.map((row) => ({ row, text: row.cells[column.index] ?? "" }));
    const present = all.filter(({ text }) => text !== (options.null_text ?? ""));
    const written = present.filter(({ text }) => text);
    for (const cell of written) this.checkIntact(cell);
    this.type = this.typeOf(written);
    this.cells = this.type === "text" ? present : written;
  }

  private refuse({ row, text }: Cell, problem: string): InputError {
    return cellError(this.csv, row, this.column.index, `${quote(text)} ${problem}`);
  }

  /** The option that declares this column's type, to suggest in an error. */
  private typeOption(type: ColumnType): string {
    return `"columns: { ${this.column.name}: ${type} }"`;
  }

  /** Refuses a cell that a spreadsheet has damaged, or that may or may not mean null. */
  private checkIntact(cell: Cell): void {
    const { text } = cell;
    if (SPREADSHEET_ERROR.test(text)) throw this.refuse(cell, "is a spreadsheet's error. Mend its formula.");
    if (hasLostDigits(text)) {
      throw this.refuse(cell, "has lost digits in a spreadsheet. Format the column as text, and enter it again.");
    }
    if (this.options.null_text === undefined && (text === "NULL" || text === "\\N")) {
      throw this.refuse(
        cell,
        `may be null or text. Give "null_text: '${text}'" for null, or "null_text: ''" for text.`,
      );
    }
  }

  /**
   * The column's given type, or else the type of at least half of its cells. A cell that doesn't fit the inferred type
   * is an error.
   */
  private typeOf(cells: readonly Cell[]): ColumnType {
    const { type, inherited } = this.column;
    if (type === "text" && inherited && cells.every(({ text }) => readDate(text))) {
      const nonIso = cells.find(({ text }) => !isIso(text));
      const fix = `Give ${this.typeOption("datetime")} to store it in ISO form, or ${this.typeOption("text")} to keep it.`;
      if (nonIso) throw this.refuse(nonIso, `is a date in a column of text. ${fix}`);
    }
    if (type) return type;
    if (cells.some(({ text }) => isDigitCode(text) || FORCED_TEXT.test(text))) return "text";
    const kinds = cells.map(({ text }) => kindOf(text));
    const countOf = (kind: string): number => kinds.filter((each) => each === kind).length;
    const kind = (Object.keys(TYPE_NOUNS) as (keyof typeof TYPE_NOUNS)[]).find(
      (each) => 2 * countOf(each) >= cells.length,
    );
    if (!kind || cells.length === 0) return "text";
    const mismatch = cells[kinds.findIndex((each) => each !== kind)];
    if (mismatch) {
      throw this.refuse(
        mismatch,
        `stands among cells that hold ${TYPE_NOUNS[kind]}. Mend it, or give ${this.typeOption("text")}.`,
      );
    }
    // In a comma-separated file, "1,2" is as likely to be a list as a number.
    const isList = (text: string): boolean => /^\d+(,[1-9]\d*)+$/.test(text);
    const markIsKnown = this.options.decimal_mark || cells.some(({ text }) => text.includes(",") && !isList(text));
    const listLike = (text: string): boolean => this.csv.separator === "," && !markIsKnown && isList(text);
    const ambiguous = kind === "decimal" && cells.find(({ text }) => isGroupedDigits(text) || listLike(text));
    if (ambiguous) {
      throw this.refuse(
        ambiguous,
        `may be a number or text. Give ${this.typeOption("decimal")} or ${this.typeOption("text")}.`,
      );
    }
    const [first] = cells;
    if (first && DATE_NAME.test(this.column.name) && cells.every(({ text }) => DAY_COUNT.test(text))) {
      throw this.refuse(
        first,
        `may be a spreadsheet's count of days. Format it as a date, or give ${this.typeOption("decimal")}.`,
      );
    }
    return kind === "date" ? "datetime" : kind;
  }

  /** `fileMark` is the decimal mark that all of the file's numbers agree on, if any. */
  private numbers(fileMark: DecimalMark | undefined): Json[] {
    const mark = this.options.decimal_mark ?? commonFormat(this.cells, markOf) ?? fileMark;
    return this.cells.map((cell) => {
      const { text } = cell;
      // A comma-separated file is assumed to use a decimal point, unless its numbers show otherwise.
      const chosen = mark ?? (this.csv.separator === "," && !text.includes(",") ? "." : undefined);
      const [value, other] = (chosen ? [chosen] : ([".", ","] as const))
        .map((each) => readNumber(text, each))
        .filter((each) => each !== undefined);
      if (value === undefined) {
        const fix = this.column.type ? "" : `, or give ${this.typeOption("text")}`;
        const how = isNumber(text) ? ` with the decimal mark "${chosen}"` : "";
        throw this.refuse(cell, `is not a number${how}. Write the figure alone${fix}.`);
      }
      if (other !== undefined && String(other) !== String(value)) {
        throw this.refuse(cell, `may be ${value} or ${other}. Give "decimal_mark: '.'" or "decimal_mark: ','".`);
      }
      if (this.type === "integer" && /\.|e-/.test(String(value))) throw this.refuse(cell, "is not a whole number.");
      return value;
    });
  }

  /** `fileOrder` is the order that all of the file's dates agree on, if any. */
  private dates(fileOrder: DateOrder | undefined): Json[] {
    const first = this.cells.find(({ text }) => orderOf(text));
    const order = this.options.dates ?? (first && orderOf(first.text)) ?? fileOrder;
    return this.cells.map((cell) => {
      const date = readDate(cell.text);
      if (!date) {
        const serial = DAY_COUNT.test(cell.text);
        const fix = serial
          ? "It may be a spreadsheet's count of days: format the column as a date"
          : "Write 2026-03-02";
        throw this.refuse(cell, `is not a date. ${fix}.`);
      }
      const { dmy, mdy } = date.readings;
      if (!order && String(dmy) !== String(mdy)) {
        throw this.refuse(cell, 'may have the day or the month first. Give "dates: dmy" or "dates: mdy".');
      }
      const { century } = this.options;
      if (date.year.length === 2 && century === undefined) {
        throw this.refuse(cell, 'has no century. Write the year in full, or give "century: 2000".');
      }
      const reading = date.readings[order ?? "dmy"];
      const day = reading && isoDay(Number(date.year) + (date.year.length === 2 ? (century ?? 0) : 0), reading);
      if (!day) {
        const how = date.ordered && !reading ? ` with the ${order === "dmy" ? "day" : "month"} first` : "";
        throw this.refuse(cell, `is no day of the calendar${how}.`);
      }
      if (this.type === "date") {
        if (date.time && !/^00:00:00(\.0+)?$/.test(date.time))
          throw this.refuse(cell, "has a time, in a column of days.");
        return day;
      }
      return isIso(cell.text) ? cell.text : date.time ? `${day}T${date.time}` : day;
    });
  }

  private convertCell(cell: Cell): Json {
    const { text } = cell;
    if (this.type === "text" || this.type === "blob") return text.replace(FORCED_TEXT, "$1");
    const value = this.type === "json" ? tryParseJson(text) : LOOSE_BOOLEAN_WORDS.get(text.toLowerCase());
    if (value !== undefined) return value;
    throw this.refuse(
      cell,
      this.type === "json" ? `is not JSON. Mend it, or give ${this.typeOption("text")}.` : "is neither true nor false.",
    );
  }

  get holdsNumbers(): boolean {
    return this.type === "integer" || this.type === "decimal";
  }

  get holdsDates(): boolean {
    return this.type === "date" || this.type === "datetime";
  }

  values(mark: DecimalMark | undefined, order: DateOrder | undefined): Map<CsvRow, Json> {
    const { cells } = this;
    let values: Json[];
    if (this.holdsNumbers) values = this.numbers(mark);
    else values = this.holdsDates ? this.dates(order) : cells.map((cell) => this.convertCell(cell));
    return new Map(cells.map(({ row }, at) => [row, values[at] as Json]));
  }
}

/** Converts every row to an object of values by field. A cell without a value becomes null. */
export function readCells(
  csv: Csv,
  columns: readonly Column[],
  options: Omit<SheetOptions, "file">,
): Record<string, Json>[] {
  const readers = columns.map((column) => new ColumnReader(csv, column, options));
  const numbers = readers.flatMap((reader) => (reader.holdsNumbers ? reader.cells : []));
  const dates = readers.flatMap((reader) => (reader.holdsDates ? reader.cells : []));
  const [mark, order] = [commonFormat(numbers, markOf), commonFormat(dates, orderOf)];
  const values = readers.map((reader) => reader.values(mark, order));
  return csv.rows.map((row) => Object.fromEntries(columns.map(({ name }, at) => [name, values[at]?.get(row) ?? null])));
}
