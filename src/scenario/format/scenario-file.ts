import { z } from "zod";
import { serverConfigSchema } from "../../backends/index.js";
import { storeConfigSchema } from "../../stores/index.js";
import type { Row, TableSpec } from "../../world/index.js";
import { isSheetName, sheetSchema, taskSheetSchema } from "../sheets/options.js";
import { conductSchema } from "./conduct-file.js";

/** Names that are path segments of the server's own routes, or another kind of scenario. */
const RESERVED_NAMES = ["admin", "agent", "docs", "scenarios", "tools", "web"];

export const rowSchema = z.record(z.string(), z.unknown()) as z.ZodType<Row>;
export const tablesSchema = z.record(z.string(), z.array(rowSchema));

/** Each table has its rows, or names a file of them. */
export const stateSchema = z.record(z.string(), z.union([z.array(rowSchema), ...sheetSchema.options]), {
  error: ({ code, input }) =>
    code === "invalid_type" && typeof input === "string"
      ? `Name each table, with its rows or its file: { TABLE: ${isSheetName(input) ? input : "rows.csv"} }.`
      : undefined,
});

const instantSchema = z.iso.datetime({ offset: true });

/** `2026-03-02 10:00+0100` can mean only one instant. */
function isoSpelling(text: string): string {
  return text.replace(
    /^([\d-]{10})[T ](\d\d:\d\d)(:[\d.]+)? ?(?:Z|([+-]\d\d):?(\d\d))$/,
    (_, day, time, seconds = ":00", hours, minutes) => `${day}T${time}${seconds}${hours ? `${hours}:${minutes}` : "Z"}`,
  );
}

export const nowSchema = z
  .string()
  .overwrite(isoSpelling)
  .refine((text) => instantSchema.safeParse(text).success, "Write a time with its zone, such as 2026-03-02T09:00:00Z.");

const fields = (description: string) => z.array(z.string()).default([]).describe(description);

const tableSchema = z.strictObject({
  key: z
    .union([z.string().min(1), z.array(z.string().min(1)).min(1)])
    .optional()
    .describe("The field or fields that identify a row. Without a key, rows are compared whole."),
  generated: z.boolean().optional().describe("The backend invents the keys of new rows."),
  references: z.record(z.string(), z.string()).default({}).describe("Field to the table whose key it holds."),
  ignore: z
    .union([z.array(z.string()), z.boolean()])
    .default([])
    .describe("Fields that are never compared, such as created_at or meta.request_id. true ignores the whole table."),
  unordered: fields("Lists compared as multisets."),
  decimal: fields('Amounts for which 12.5 and "12.50" are equal.'),
  datetime: fields("Times that are equal when they name the same moment, however they are spelled."),
  reports: z.boolean().optional().describe("Its rows only say that something was done, so progress counts them last."),
  harmful: z.boolean().optional().describe("An extra effect in this table makes progress 0."),
});

export function tableSpecOf({ key = [], generated = false, ignore, ...rest }: z.output<typeof tableSchema>): TableSpec {
  return {
    key: [key].flat(),
    generated,
    ...(Array.isArray(ignore) ? { ignore } : { ignore: [], ignored: ignore }),
    ...rest,
  };
}

const splitSize = z.int().min(0).max(100_000);

const splitsSchema = (validation: number) =>
  z.strictObject({ validation: splitSize.default(validation), test: splitSize.default(100) }).prefault({});

export const scenarioFileSchema = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z0-9][a-z0-9_-]{0,63}$/, "Use lower-case letters, digits, - and _: the name is part of URLs.")
    .refine((name) => !RESERVED_NAMES.includes(name), "This name is reserved. Choose another."),
  version: z.int().min(1).describe("Raise it whenever a task, a tool or the state changes."),
  description: z.string().default(""),
  instructions: z.string().optional().describe("The agent's system prompt."),
  instructions_file: z.string().optional().describe("A file that holds the instructions."),
  max_turns: z.int().min(1).optional().describe("The agent's turns in a task that names no limit."),
  now: nowSchema.default("2026-01-01T00:00:00Z").describe("The virtual clock."),
  tools: z.string().optional().describe("A module whose default export is a list of defineTool(…)."),
  stores: z
    .record(z.string().regex(/^[A-Za-z]\w*$/), storeConfigSchema, {
      error: ({ code }) =>
        code === "invalid_key" ? "Use letters, digits and _ in a store's name: it is part of $store.NAME" : undefined,
    })
    .default({})
    .describe("Databases and folders that servers work on. Each episode gets its own copy of each."),
  servers: z.record(z.string(), serverConfigSchema).default({}).describe("External MCP servers."),
  tables: z.record(z.string(), tableSchema).default({}),
  conduct: conductSchema.optional().describe("Private. How the agent must behave in every task."),
  state: stateSchema.optional().describe("The rows that every task starts with."),
  state_file: z.string().optional().describe("A YAML or JSON file, or a module whose default export is the state."),
  tasks_from: z
    .union([z.array(taskSheetSchema), ...taskSheetSchema.options])
    .default([])
    .describe("CSV or JSONL files with a task in each row."),
  generators: z
    .string()
    .optional()
    .describe("A module whose default export lists defineFamily(…) and defineTask(…). Default: generators.ts."),
  splits: splitsSchema(20).describe("How many generated tasks each frozen split has."),
  levels: z
    .strictObject({
      instructions_file: z
        .string()
        .optional()
        .describe("A file that holds their instructions. Default: those of level 0."),
      splits: splitsSchema(30).describe("How many tasks each frozen split of each level has."),
    })
    .prefault({})
    .describe("What differs at levels 1 to 5, for a scenario whose families have them."),
});

export type ScenarioFile = z.output<typeof scenarioFileSchema>;
