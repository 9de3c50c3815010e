// The schemas with which scenario.yaml and task files name a sheet, which is a CSV or JSONL file of rows. Their
// descriptions are published in schemas/*.json.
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

const sheetOptionsSchema = z.strictObject({
  file: path,
  columns: z
    .record(z.string(), z.enum(COLUMN_TYPES))
    .optional()
    .describe("The type of each column. Default: the store's type, or else it is inferred."),
  skip: z.array(z.string()).optional().describe("Columns to leave out."),
  decimal_mark: z
    .enum([".", ","])
    .optional()
    .describe("The decimal mark. Needed when a number such as 1.234 is ambiguous."),
  dates: z
    .enum(["dmy", "mdy"])
    .optional()
    .describe("Whether the day or the month comes first. Needed when a date such as 01/02/2026 is ambiguous."),
  century: z.literal([1900, 2000]).optional().describe("The century of two-digit years."),
  null_text: z.string().optional().describe("The text that means null, such as NULL. Default: an empty cell."),
  header: z
    .int()
    .min(1)
    .optional()
    .describe("The number of the row that names the columns, from 1. Default: it is detected."),
  footer: z.int().min(0).optional().describe("How many rows at the end are not data, such as totals."),
});

export type SheetOptions = z.output<typeof sheetOptionsSchema>;

/** A sheet is named by its path alone, or with options that resolve what is ambiguous in its cells. */
export const sheetSchema = z.union([path, sheetOptionsSchema]);

export const taskSheetSchema = z.union([
  path,
  sheetOptionsSchema.extend({
    task: z
      .record(z.string(), z.unknown())
      .optional()
      .describe("A template for each row's task. $row.NAME stands for the row's cell in the column NAME."),
  }),
]);

export const optionsOf = <Options extends SheetOptions>(written: string | Options): Options =>
  typeof written === "string" ? ({ file: written } as Options) : written;
