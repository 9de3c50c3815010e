import { randomBytes } from "node:crypto";
import pg from "pg";
import { errorCode, messageOf } from "../../errors/index.js";
import { quoteIdentifier } from "../sql.js";

/**
 * afterstate marks every database and role that it creates with this connection limit. Unlike a comment, the limit is
 * set by the CREATE statement itself, so a crash can't leave one unmarked.
 */
const MARKER_CONNECTION_LIMIT = 1_634_104_421;
const NAME_PATTERN = "^afterstate_[0-9a-f]{16}_[0-9]+$";
const OWNER_LENGTH = "afterstate_".length + 16;
const CONNECT_TIMEOUT_MS = 10_000;
const ADMIN_CONNECTIONS = 4;

export interface Login {
  readonly user: string;
  readonly password: string;
}

/** PostgreSQL's error message, followed by its detail, which names the key or the value. */
export function problemOf(error: unknown): string {
  // Node reports a host with several addresses as one error for each.
  if (error instanceof AggregateError) return problemOf(error.errors[0]);
  const detail = error instanceof pg.DatabaseError ? error.detail : undefined;
  return [messageOf(error), detail].flatMap((text) => text?.replace(/\.?$/, ".") ?? []).join(" ");
}

/**
 * One store's admin access to a PostgreSQL server. The store's databases and roles are named `<owner>_<number>`, and it
 * keeps a connection open with the application name `<owner>`. A database or role with no such connection is an orphan
 * of a process that has ended.
 */
export class Cluster {
  private readonly owner = `afterstate_${randomBytes(8).toString("hex")}`;
  private readonly pool: pg.Pool;
  private nextNumber = 0;

  constructor(private readonly url: URL) {
    this.pool = new pg.Pool({
      ...this.settings(),
      max: ADMIN_CONNECTIONS,
      idleTimeoutMillis: 0,
      allowExitOnIdle: true,
    });
    // Reconnect at once, so that our databases don't look orphaned. If that fails, the next statement tries again and
    // reports the failure.
    this.pool.on("error", () => void this.pool.query("SELECT").catch(() => {}));
  }

  private settings(database?: string): pg.ClientConfig {
    const url = new URL(this.urlOf(database));
    url.searchParams.set("application_name", this.owner);
    return {
      connectionString: url.href,
      keepAlive: true,
      ...(database && { connectionTimeoutMillis: CONNECT_TIMEOUT_MS }),
    };
  }

  /** The admin's connection URL, optionally with another database or another login. */
  urlOf(database?: string, login?: Login): string {
    const url = new URL(this.url);
    if (database) {
      url.pathname = `/${database}`;
      for (const key of ["dbname", "database"]) url.searchParams.delete(key);
    }
    if (!login) return url.href;
    for (const key of ["user", "password"] as const) {
      // A URL without a host, as for a Unix socket, can hold the user and password only as query parameters.
      if (url.host) url.searchParams.delete(key);
      else url.searchParams.set(key, login[key]);
    }
    if (url.host) Object.assign(url, { username: login.user, password: login.password });
    return url.href;
  }

  async query<Row extends pg.QueryResultRow>(text: string, values?: unknown[]): Promise<Row[]> {
    return (await this.pool.query<Row>(text, values)).rows;
  }

  /** Runs `use` on a new connection to `database`, or to the admin's database if that is undefined. */
  async withClient<Result>(
    database: string | undefined,
    use: (client: pg.Client) => Promise<Result>,
    login?: Login,
  ): Promise<Result> {
    const address = login && { connectionString: this.urlOf(database, login) };
    const client = new pg.Client({
      ...this.settings(database),
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      ...address,
    });
    // The error is ignored here because the running statement fails with it too.
    client.on("error", () => {});
    try {
      await client.connect();
      return await use(client);
    } finally {
      await client.end().catch(() => {});
    }
  }

  /** A name for a new database, a new role, or both. */
  nextName(): string {
    return `${this.owner}_${this.nextNumber++}`;
  }

  async createDatabase(name: string, template = "template0"): Promise<void> {
    await this.query(
      `CREATE DATABASE ${name} TEMPLATE ${quoteIdentifier(template)} CONNECTION LIMIT ${MARKER_CONNECTION_LIMIT}`,
    );
    // The time zone is fixed so that the server's own setting can't affect a result.
    await this.query(`REVOKE ALL ON DATABASE ${name} FROM PUBLIC; ALTER DATABASE ${name} SET timezone = 'UTC'`);
  }

  /**
   * Creates a role and makes the admin a member, so that the admin can read what the role creates and end its sessions.
   */
  async createRole(name: string, options = ""): Promise<void> {
    await this.query(
      `CREATE ROLE ${name} CONNECTION LIMIT ${MARKER_CONNECTION_LIMIT} ${options}; GRANT ${name} TO CURRENT_USER`,
    );
  }

  /** Creates a login role that is a member of `group`, and may connect to the database with the same name. */
  async createLogin(name: string, group: string): Promise<Login> {
    const password = randomBytes(18).toString("hex");
    await this.createRole(name, `LOGIN PASSWORD '${password}' IN ROLE ${group}`);
    await this.query(`GRANT ALL ON DATABASE ${name} TO ${name}`);
    return { user: name, password };
  }

  /** Drops the marked databases and roles for which an SQL condition on `name` holds. Never rejects. */
  private async dropWhere(condition: string, values: unknown[] = []): Promise<void> {
    const found = await this.query<{ name: string; kind: string }>(
      `SELECT name, kind FROM (
         SELECT datname::text, 'DATABASE' FROM pg_database WHERE datconnlimit = ${MARKER_CONNECTION_LIMIT}
         UNION ALL SELECT rolname::text, 'ROLE' FROM pg_roles WHERE rolconnlimit = ${MARKER_CONNECTION_LIMIT}
       ) made (name, kind) WHERE name ~ '${NAME_PATTERN}' AND ${condition}`,
      values,
    ).catch(() => []);
    // Dropping one that belongs to another admin fails. That admin's next start removes it.
    const named = (kind: string): string[] => found.filter((each) => each.kind === kind).map(({ name }) => name);
    await Promise.allSettled(
      named("DATABASE").map((name) => this.query(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`)),
    );
    // Roles are dropped one at a time, since dropping a role and dropping its member both remove the same membership.
    for (const name of named("ROLE")) await this.query(`DROP ROLE IF EXISTS ${name}`).catch(() => {});
  }

  drop(name: string): Promise<void> {
    return this.dropWhere("name = $1", [name]);
  }

  dropOrphans(): Promise<void> {
    return this.dropWhere(
      `NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = left(name, ${OWNER_LENGTH}))`,
    );
  }

  /** Drops every database and role that this store created. Never rejects. */
  async close(): Promise<void> {
    await this.dropWhere(`left(name, ${OWNER_LENGTH}) = $1`, [this.owner]);
    // Look for orphans again: a process that was killed just before this one started may still have had a statement
    // running then.
    await this.dropOrphans();
    await this.pool.end().catch(() => {});
  }
}

export const isDenied = (error: unknown): boolean => errorCode(error) === "42501";
