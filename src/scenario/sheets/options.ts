// How scenario.yaml and task files name a file of rows.
import { z } from "zod";
import type { ColumnType } from "../../world/index.js";

const COLUMN_TYPES: readonly ColumnType[] = [
  "text",
  "integer",
  "decimal",
  "boolean",
  "date",
  "datetime",
  "json",
  "blob",
];

export const isSheetName = (file: string): boolean => /\.(csv|tsv|jsonl|ndjson)$/i.test(file);

const path = z.string().min(1).describe("A .csv, .tsv or .jsonl file. Paths start at the scenario's folder.");

export const sheetOptionsSchema = z.strictObject({
  file: path,
  columns: z.record(z.string(), z.enum(COLUMN_TYPES)).optional().describe("Types of columns. Default: the store's."),
  skip: z.array(z.string()).optional().describe("Columns to leave out."),
  decimal_mark: z.enum([".", ","]).optional().describe("For numbers such as 1.234, which can be read in two ways."),
  dates: z.enum(["dmy", "mdy"]).optional().describe("For dates such as 01/02/2026, which can be read in two ways."),
  century: z.literal([1900, 2000]).optional().describe("For years of two digits."),
  null_text: z.string().optional().describe("What stands for null, such as NULL. Default: an empty cell."),
  header: z.int().min(1).optional().describe("The row that names the columns. Default: it is found."),
  footer: z.int().min(0).optional().describe("How many rows at the end are not data, such as totals."),
});

export type SheetOptions = z.output<typeof sheetOptionsSchema>;

/** A path alone, or a path with what its cells leave open. */
export const sheetSchema = z.union([path, sheetOptionsSchema]);

export const taskSheetSchema = z.union([
  path,
  sheetOptionsSchema.extend({
    task: z
      .record(z.string(), z.unknown())
      .optional()
      .describe("The task that each row fills in. $row.NAME is the row's cell in that column."),
  }),
]);

export const optionsOf = <Options extends SheetOptions>(written: string | Options): Options =>
  typeof written === "string" ? ({ file: written } as Options) : written;
