// The schema of the `stores:` section of scenario.yaml.
import { z } from "zod";
import { commandSchema, environmentSchema } from "../backends/index.js";

const path = z.string().min(1);

const schema = z
  .union([path, z.array(path).min(1)])
  .optional()
  .describe("An SQL file that makes the tables, or several to run in order.");

const sqliteSchema = z
  .strictObject({
    kind: z.literal("sqlite"),
    schema,
    from: path.optional().describe("A database file to copy. It is never changed."),
  })
  .refine((store) => store.schema ?? store.from, 'Give "schema", an SQL file, or "from", a database file');

const postgresSchema = z
  .strictObject({
    kind: z.literal("postgres"),
    url: path.describe("The server, with a role that may create databases. Take it from the environment: $env.NAME."),
    schema,
    template: path.optional().describe("A database on that server to copy. It is never changed."),
    ready: z.int().min(0).max(64).default(2).describe("How many copies are made ahead of their episodes."),
    role: z
      .boolean()
      .optional()
      .describe("Each copy gets a role of its own. false hands out the url's role. Default: where it may make roles."),
  })
  .refine((store) => store.schema ?? store.template, 'Give "schema", an SQL file, or "template", a database to copy');

const filesSchema = z.strictObject({
  kind: z.literal("files"),
  from: path.optional().describe("A folder to copy. It is never changed. Default: an empty one."),
  ignore: z.array(path).default([]).describe("Files that are not compared, as the globs of a .gitignore."),
});

const commandStoreSchema = z.strictObject({
  kind: z.literal("command"),
  load: commandSchema.optional().describe("Makes one episode's state from the {table: [rows]} on its stdin."),
  snapshot: commandSchema.describe("Prints the state as {table: [rows]}."),
  close: commandSchema.optional().describe("Removes whatever load made outside $store.NAME.path."),
  env: environmentSchema.optional().describe("Variables for the three commands."),
  owns: z.array(path).optional().describe("The tables that it holds. Default: all that no other store holds."),
});

const moduleSchema = z.strictObject({
  kind: z.literal("module"),
  module: path.describe("A module whose default export is a function that returns a Store."),
});

const KIND_SCHEMAS = [sqliteSchema, postgresSchema, filesSchema, commandStoreSchema, moduleSchema] as const;
const KINDS = KIND_SCHEMAS.map(({ shape }) => shape.kind.value);

/** One entry of `stores:` in scenario.yaml. */
export const storeConfigSchema = z.discriminatedUnion("kind", KIND_SCHEMAS, {
  error: ({ code }) =>
    code === "invalid_union" ? `Write ${KINDS.slice(0, -1).join(", ")} or ${KINDS.at(-1)}` : undefined,
});

export type StoreConfig = z.output<typeof storeConfigSchema>;
export type ConfigOf<Kind extends StoreConfig["kind"]> = Extract<StoreConfig, { kind: Kind }>;

/**
 * The placeholders that every copy of this kind of store has, the most used first. A command or a module may add its
 * own.
 */
export function placeholdersOf({ kind }: StoreConfig): readonly string[] {
  if (kind === "postgres") return ["url", "host", "port", "database", "user", "password"];
  return kind === "sqlite" ? ["path", "url"] : kind === "module" ? [] : ["path"];
}
