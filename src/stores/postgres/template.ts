// Checks the admin's rights, and builds the template database that every copy is created from.
import pg from "pg";
import { didYouMean, errorCode, InputError } from "../../errors/index.js";
import type { ConfigOf } from "../config.js";
import { lineAt, quoteIdentifier, type Script } from "../sql.js";
import type { StoreContext } from "../store.js";
import { transferOwnership } from "./catalog.js";
import { type Cluster, isDenied, problemOf } from "./cluster.js";

/** The first version with `DROP DATABASE … WITH (FORCE)`. */
const MIN_VERSION = 13;

interface Admin {
  readonly name: string;
  readonly database: string;
  readonly version: number;
  /** Whether the admin may create databases, and roles. */
  readonly databases: boolean;
  readonly roles: boolean;
}

const ADMIN_QUERY = `SELECT rolname AS name, current_database() AS database, current_setting('server_version_num')::int / 10000 AS version,
  rolsuper OR rolcreatedb AS databases, rolsuper OR rolcreaterole AS roles FROM pg_roles WHERE rolname = current_user`;

/** Connects as the admin. Throws if the server is too old or the role lacks a right. */
export async function checkAdmin(
  cluster: Cluster,
  config: ConfigOf<"postgres">,
  context: StoreContext,
): Promise<Admin> {
  const { rows } = await cluster
    .withClient(undefined, (client) => client.query<Admin>(ADMIN_QUERY))
    .catch((error: unknown) => {
      throw context.error(
        "url",
        `The PostgreSQL server can't be used: ${problemOf(error)} Check the url, and that it is running.`,
      );
    });
  const admin = rows[0] as Admin;
  const lacks = (right: string): string =>
    `The role ${admin.name} lacks the right ${right}. Give it with: ALTER ROLE ${quoteIdentifier(admin.name)} ${right};`;
  if (admin.version < MIN_VERSION)
    throw context.error("url", `This is PostgreSQL ${admin.version}. Use ${MIN_VERSION} or newer.`);
  if (!admin.databases) throw context.error("url", lacks("CREATEDB"));
  if (config.role && !admin.roles) throw context.error("role", lacks("CREATEROLE"));
  if (admin.database === config.template) {
    throw context.error(
      "url",
      "A database can't be copied while anyone is in it. End the url with another, such as /postgres.",
    );
  }
  return admin;
}

async function copyProblem(cluster: Cluster, template: string, admin: Admin, error: unknown): Promise<string> {
  if (isDenied(error)) {
    return `The role ${admin.name} may not copy it. It must own the database, or its owner can run: ALTER DATABASE ${quoteIdentifier(template)} IS_TEMPLATE true;`;
  }
  if (errorCode(error) === "55006") return `${problemOf(error)} It can't be copied until they have closed.`;
  if (errorCode(error) !== "3D000") return problemOf(error);
  const names = (await cluster.query<{ datname: string }>("SELECT datname FROM pg_database")).map(
    ({ datname }) => datname,
  );
  return `The server has no database "${template}".${didYouMean(template, names)}`;
}

/** `pg_dump` wraps its output in these two psql commands, which the server does not understand. */
const PSQL_GUARDS = /^\\(un)?restrict .*/gm;

async function runScript(client: pg.Client, { file, text }: Script): Promise<void> {
  const sql = text.replace(PSQL_GUARDS, "");
  const data = /^COPY .* FROM stdin;$/im.exec(sql);
  if (data) {
    const problem = "Only psql can run COPY … FROM stdin. Dump with --schema-only or --inserts.";
    throw new InputError("bad_file", problem, { file, line: lineAt(sql, data.index) });
  }
  try {
    // The added statement makes the script run as one transaction, in which it can't create or drop a database.
    await client.query(`${sql}\n;SELECT`);
  } catch (error) {
    if (!(error instanceof pg.DatabaseError)) throw error;
    // The position counts characters, not UTF-16 units.
    const offset = error.position ? [...sql].slice(0, Number(error.position) - 1).join("").length : undefined;
    const line = offset === undefined ? undefined : lineAt(sql, offset);
    throw new InputError("bad_file", `PostgreSQL refuses this: ${problemOf(error)}`, { file, line });
  }
}

/** Makes the database that every copy is made from: the author's template or an empty one, with the scripts run. */
export async function buildTemplate(
  cluster: Cluster,
  name: string,
  { template, scripts, admin }: { template: string | undefined; scripts: readonly Script[]; admin: Admin },
  context: StoreContext,
): Promise<void> {
  await cluster.createDatabase(name, template).catch(async (error: unknown) => {
    throw template ? context.error("template", await copyProblem(cluster, template, admin, error)) : error;
  });
  // Each script gets a new connection, since a dump changes the search path.
  for (const script of scripts) await cluster.withClient(name, (client) => runScript(client, script));
}

/** Transfers the template's objects to a new role with the template's name. Each copy's own role is a member of it. */
export async function shareTemplate(cluster: Cluster, name: string, context: StoreContext): Promise<void> {
  await cluster.createRole(name);
  await cluster
    .withClient(name, (client) => transferOwnership(client, name))
    .catch((error: unknown) => {
      if (!isDenied(error)) throw error;
      const fix = 'Use a role that owns them, or write "role: false" to hand servers the url\'s own role.';
      throw context.error(
        "url",
        `The url's role can't hand the tables to a role for each episode: ${problemOf(error)} ${fix}`,
      );
    });
}
