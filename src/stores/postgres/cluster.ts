import { randomBytes } from "node:crypto";
import pg from "pg";
import { errorCode, messageOf } from "../../errors/index.js";
import { quoted } from "../sql.js";

/**
 * The connection limit of every database and role that afterstate makes. Unlike a comment, it is set by the statement
 * that creates them, so no crash can leave one unmarked.
 */
const MARK = 1_634_104_421;
const OURS = "^afterstate_[0-9a-f]{16}_[0-9]+$";
const OWNER_LENGTH = "afterstate_".length + 16;
const CONNECT_TIMEOUT_MS = 10_000;
const ADMIN_CONNECTIONS = 4;

export interface Login {
  readonly user: string;
  readonly password: string;
}

/** The server's own words, with the detail that names the key or the value. */
export function problemOf(error: unknown): string {
  // Node reports a host with several addresses as one error for each.
  if (error instanceof AggregateError) return problemOf(error.errors[0]);
  const detail = error instanceof pg.DatabaseError ? error.detail : undefined;
  return [messageOf(error), detail].flatMap((text) => text?.replace(/\.?$/, ".") ?? []).join(" ");
}

/**
 * One store's hold on a PostgreSQL server. Its databases and roles are named `<owner>_<number>`, and it keeps a
 * connection open under the name `<owner>`. What has no such connection was left by a process that is gone.
 */
export class Cluster {
  private readonly owner = `afterstate_${randomBytes(8).toString("hex")}`;
  private readonly pool: pg.Pool;
  private made = 0;

  constructor(private readonly url: URL) {
    this.pool = new pg.Pool({
      ...this.settings(),
      max: ADMIN_CONNECTIONS,
      idleTimeoutMillis: 0,
      allowExitOnIdle: true,
    });
    // A lost connection is opened again at once, or else by the next statement, which then reports the failure.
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

  /** The admin's address, with another database or another role. */
  urlOf(database?: string, login?: Login): string {
    const url = new URL(this.url);
    if (database) {
      url.pathname = `/${database}`;
      for (const key of ["dbname", "database"]) url.searchParams.delete(key);
    }
    if (!login) return url.href;
    for (const key of ["user", "password"] as const) {
      // An address without a host, as for a socket, has no place for them before it.
      if (url.host) url.searchParams.delete(key);
      else url.searchParams.set(key, login[key]);
    }
    if (url.host) Object.assign(url, { username: login.user, password: login.password });
    return url.href;
  }

  async query<Row extends pg.QueryResultRow>(text: string, values?: unknown[]): Promise<Row[]> {
    return (await this.pool.query<Row>(text, values)).rows;
  }

  /** Uses a connection of its own to one of our databases, or to the admin's. */
  async within<Result>(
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
    // The statement in flight fails too, and reports it.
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
    return `${this.owner}_${this.made++}`;
  }

  async createDatabase(name: string, template = "template0"): Promise<void> {
    await this.query(`CREATE DATABASE ${name} TEMPLATE ${quoted(template)} CONNECTION LIMIT ${MARK}`);
    // The server's own zone must not reach a result.
    await this.query(`REVOKE ALL ON DATABASE ${name} FROM PUBLIC; ALTER DATABASE ${name} SET timezone = 'UTC'`);
  }

  /** The admin joins it, so as to read what it creates and to end its sessions. */
  async createRole(name: string, options = ""): Promise<void> {
    await this.query(`CREATE ROLE ${name} CONNECTION LIMIT ${MARK} ${options}; GRANT ${name} TO CURRENT_USER`);
  }

  /** A role with the rights of `group` that may connect to the database of its own name. */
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
         SELECT datname::text, 'DATABASE' FROM pg_database WHERE datconnlimit = ${MARK}
         UNION ALL SELECT rolname::text, 'ROLE' FROM pg_roles WHERE rolconnlimit = ${MARK}
       ) made (name, kind) WHERE name ~ '${OURS}' AND ${condition}`,
      values,
    ).catch(() => []);
    // One that belongs to another admin is refused, and stays for that admin's next start.
    const named = (kind: string): string[] => found.filter((each) => each.kind === kind).map(({ name }) => name);
    await Promise.allSettled(
      named("DATABASE").map((name) => this.query(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`)),
    );
    // In turn, since dropping a role and dropping its member both remove their membership.
    for (const name of named("ROLE")) await this.query(`DROP ROLE IF EXISTS ${name}`).catch(() => {});
  }

  drop(name: string): Promise<void> {
    return this.dropWhere("name = $1", [name]);
  }

  sweep(): Promise<void> {
    return this.dropWhere(
      `NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = left(name, ${OWNER_LENGTH}))`,
    );
  }

  /** Drops all that this store made. Never rejects. */
  async close(): Promise<void> {
    await this.dropWhere(`left(name, ${OWNER_LENGTH}) = $1`, [this.owner]);
    // A process that was killed just before this one started may have had a statement running still.
    await this.sweep();
    await this.pool.end().catch(() => {});
  }
}

export const isDenied = (error: unknown): boolean => errorCode(error) === "42501";
