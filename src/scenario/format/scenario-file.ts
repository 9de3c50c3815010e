// The schema of scenario.yaml. Its descriptions are published in schemas/scenario.schema.json.
import { z } from "zod";
import { serverConfigSchema } from "../../backends/index.js";
import { storeConfigSchema } from "../../stores/index.js";
import type { Row, TableSpec } from "../../world/index.js";
import { isSheetName, sheetSchema, taskSheetSchema } from "../sheets/options.js";
import { conductSchema } from "./conduct-file.js";

/** A scenario's name is a path segment in URLs, so it can't be one that the server's own routes use. */
const RESERVED_NAMES = ["admin", "agent", "docs", "scenarios", "tools", "web"];

export const rowSchema = z.record(z.string(), z.unknown()) as z.ZodType<Row>;
export const tablesSchema = z.record(z.string(), z.array(rowSchema));

/** The `state` key, which gives each table a list of rows or a file of rows. */
export const stateSchema = z.record(z.string(), z.union([z.array(rowSchema), ...sheetSchema.options]), {
  error: ({ code, input }) =>
    code === "invalid_type" && typeof input === "string"
      ? `Name each table, with its rows or its file: { TABLE: ${isSheetName(input) ? input : "rows.csv"} }.`
      : undefined,
});

const instantSchema = z.iso.datetime({ offset: true });

/** Rewrites an unambiguous time with a zone, such as `2026-03-02 10:00+0100`, in strict ISO form. */
function toIsoTime(text: string): string {
  return text.replace(
    /^([\d-]{10})[T ](\d\d:\d\d)(:[\d.]+)? ?(?:Z|([+-]\d\d):?(\d\d))$/,
    (_, day, time, seconds = ":00", hours, minutes) => `${day}T${time}${seconds}${hours ? `${hours}:${minutes}` : "Z"}`,
  );
}

export const nowSchema = z
  .string()
  .overwrite(toIsoTime)
  .refine((text) => instantSchema.safeParse(text).success, "Write a time with its zone, such as 2026-03-02T09:00:00Z.");

const fieldList = (description: string) => z.array(z.string()).default([]).describe(description);

const tableSchema = z.strictObject({
  key: z
    .union([z.string().min(1), z.array(z.string().min(1)).min(1)])
    .optional()
    .describe("The field or fields that identify a row. Without a key, rows are compared whole."),
  generated: z
    .boolean()
    .optional()
    .describe("If true, the backend generates the keys of new rows, so those rows are matched by their content."),
  references: z
    .record(z.string(), z.string())
    .default({})
    .describe("Foreign keys: maps each field to the table whose key it holds."),
  ignore: z
    .union([z.array(z.string()), z.boolean()])
    .default([])
    .describe("Fields that are never compared, such as created_at or meta.request_id. true ignores the whole table."),
  unordered: fieldList("Fields that hold lists whose order doesn't matter."),
  decimal: fieldList('Fields that are compared as amounts, so that 12.5 equals "12.50".'),
  datetime: fieldList("Fields that are compared as times, so that two spellings of the same moment are equal."),
  reports: z
    .boolean()
    .optional()
    .describe(
      "If true, the table's rows only report that work was done, as notifications do, so the progress reward counts them last.",
    ),
  harmful: z.boolean().optional().describe("If true, an unexpected change to this table makes the progress reward 0."),
});

/** Converts an entry of `tables` to the form that the world and the grader use. */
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
    .refine((name) => !RESERVED_NAMES.includes(name), "This name is reserved. Choose another.")
    .describe("The scenario's name, which is part of URLs and task UIDs."),
  version: z.int().min(1).describe("The scenario's version. Raise it whenever a task, a tool or the state changes."),
  description: z.string().default("").describe("A one-line description, for listings."),
  instructions: z.string().optional().describe("The agent's system prompt."),
  instructions_file: z.string().optional().describe("A file that holds the agent's system prompt."),
  max_turns: z.int().min(1).optional().describe("How many turns the agent has, unless a task sets its own limit."),
  now: nowSchema.default("2026-01-01T00:00:00Z").describe("The time on the virtual clock, with its zone."),
  tools: z.string().optional().describe("A module whose default export is a list of defineTool(…)."),
  stores: z
    .record(z.string().regex(/^[A-Za-z]\w*$/), storeConfigSchema, {
      error: ({ code }) =>
        code === "invalid_key" ? "Use letters, digits and _ in a store's name: it is part of $store.NAME" : undefined,
    })
    .default({})
    .describe("Databases and folders that servers work on. Each episode gets its own copy of each."),
  servers: z
    .record(z.string(), serverConfigSchema)
    .default({})
    .describe("External MCP servers that provide tools, by name."),
  tables: z
    .record(z.string(), tableSchema)
    .default({})
    .describe("Each table's key, and the options for comparing its rows."),
  conduct: conductSchema.optional().describe("Conduct rules for every task. Hidden from the agent."),
  state: stateSchema.optional().describe("The rows that every task starts with."),
  state_file: z
    .string()
    .optional()
    .describe("Instead of `state`: a YAML or JSON file that holds it, or a module whose default export is the state."),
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
        .describe("A file that holds the agent's system prompt at levels 1 to 5. Default: the prompt of level 0."),
      splits: splitsSchema(30).describe("How many tasks each frozen split of each level has."),
    })
    .prefault({})
    .describe("Settings for levels 1 to 5, if the scenario's families have those levels."),
});

export type ScenarioFile = z.output<typeof scenarioFileSchema>;
