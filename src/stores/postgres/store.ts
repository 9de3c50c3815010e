import { fillText, passwordsIn, Secrets } from "../../backends/index.js";
import { InputError, messageOf } from "../../errors/index.js";
import type { Effect, TableSpecs, Tables } from "../../world/index.js";
import type { ConfigOf } from "../config.js";
import { schemaScripts, schemaTableOf, specsOf } from "../sql.js";
import {
  type CopyContext,
  effectsBetween,
  hasRows,
  RowError,
  type StartingRows,
  type Store,
  type StoreContext,
  type StoreCopy,
} from "../store.js";
import { describeTables, type PostgresTable, sequenceStatements } from "./catalog.js";
import { Cluster, type Login, problemOf } from "./cluster.js";
import { BaseRows } from "./read.js";
import { buildTemplate, checkAdmin, shareTemplate } from "./template.js";
import { writeRows } from "./write.js";

interface Database {
  readonly name: string;
  /** Undefined when servers connect with the admin's role. */
  readonly login: Login | undefined;
}

function adminUrl(written: string, context: StoreContext): URL {
  let text: string;
  try {
    text = fillText(written, {}, { braces: true }).trim();
  } catch (error) {
    throw context.error("url", messageOf(error));
  }
  if (/^postgres(ql)?:\/\//i.test(text) && URL.canParse(text) && !text.includes("#")) return new URL(text);
  // The text may hold a password, so it is not quoted.
  const form = "postgres://USER:PASSWORD@HOST:5432/postgres";
  throw context.error(
    "url",
    `Its value must have the form ${form}, with any / # or ? in the password percent-encoded.`,
  );
}

/** A store whose copies are databases, each created from a template database that holds the base state. */
class PostgresStore implements Store {
  tables: TableSpecs = {};
  readonly warnings: string[] = [];
  private readonly cluster: Cluster;
  private readonly template: string;
  private readonly passwords: string[];
  private readonly ready: Promise<Database | undefined>[] = [];
  private readonly dropping = new Set<Promise<void>>();
  private sqlTables: readonly PostgresTable[] = [];
  private sequenceSql = "";
  private specs: TableSpecs = {};
  private base!: BaseRows;
  private makesRoles = false;
  /**
   * The copy in which `verify` writes rows and rolls them back. The template can't be used, since it must have no
   * connections and its sequences must not advance.
   */
  private verifyDatabase: Promise<Database> | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly config: ConfigOf<"postgres">,
    private readonly context: StoreContext,
  ) {
    const url = adminUrl(config.url, context);
    this.passwords = passwordsIn(url.href);
    this.cluster = new Cluster(url);
    this.template = this.cluster.nextName();
  }

  /**
   * Runs a step of loading the store, and turns any unexpected error into one for the author, with passwords redacted.
   */
  async loadStep(step: () => Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      if (error instanceof InputError || error instanceof RowError) throw error;
      const secrets = new Secrets();
      secrets.add(this.passwords);
      throw this.context.error("url", secrets.redact(`PostgreSQL can't hold this store: ${problemOf(error)}`));
    }
  }

  async build(): Promise<void> {
    const { cluster, config, context, template } = this;
    const scripts = schemaScripts(context, config.schema);
    const admin = await checkAdmin(cluster, config, context);
    process.once("beforeExit", this.close);
    this.makesRoles = config.role ?? admin.roles;
    if (config.role === undefined && !admin.roles) {
      this.warnings.push(
        `The role ${admin.name} lacks the right CREATEROLE, so servers get that role itself and can reach each other's copies. Give it the right, or write "role: false".`,
      );
    }
    await cluster.dropOrphans();
    await buildTemplate(cluster, template, { template: config.template, scripts, admin }, context);
    if (this.makesRoles) await shareTemplate(cluster, template, context);
    await cluster.withClient(template, async (client) => {
      // With this search path, type names include their schema, so they work on any later connection.
      await client.query("SET search_path = pg_catalog");
      this.sqlTables = await describeTables(client);
      this.sequenceSql = (await sequenceStatements(client)).join(";");
    });
    this.tables = specsOf(this.sqlTables, context);
  }

  seed(rows: Tables, specs: TableSpecs): Promise<void> {
    const { cluster, template, context } = this;
    this.specs = specs;
    return this.loadStep(async () => {
      await this.write(template, { written: rows, removed: {} }, "COMMIT");
      this.base = await cluster.withClient(template, (client) =>
        BaseRows.read(client, specs, schemaTableOf(context.name)),
      );
      await cluster.query(`ALTER DATABASE ${template} ALLOW_CONNECTIONS false`);
      // The first copy is used to check that its role can log in, and then serves the first episode.
      const first = await this.createCopy();
      this.ready.push(Promise.resolve(first));
      if (!first.login) return;
      await cluster
        .withClient(first.name, async () => {}, first.login)
        .catch((error: unknown) => {
          const fix = 'Let roles log in with a password in pg_hba.conf, or write "role: false".';
          throw context.error("url", `An episode's own role can't log in: ${problemOf(error)} ${fix}`);
        });
    });
  }

  verify(rows: StartingRows): Promise<void> {
    this.verifyDatabase ??= this.createCopy();
    return this.loadStep(async () => this.write((await this.verifyDatabase)?.name ?? "", rows, "ROLLBACK"));
  }

  async open({ timeoutMs }: CopyContext): Promise<StoreCopy> {
    const { cluster, specs } = this;
    const rethrowWithDetail = (error: unknown): never => {
      throw error instanceof RowError ? error : new Error(problemOf(error));
    };
    const { name, login } = await this.takeCopy().catch(rethrowWithDetail);
    const read = (start?: readonly Effect[]): Promise<Effect[]> =>
      cluster
        .withClient(name, async (client) => {
          // A lock that a server holds must not block the episode for ever.
          await client.query(`SET statement_timeout = ${Math.ceil(timeoutMs)}`);
          return this.base.effectsIn(client, start);
        })
        .catch(rethrowWithDetail);
    const url = cluster.urlOf(name, login);
    let start: Effect[] = [];
    return {
      placeholders: { url, ...partsOf(url) },
      secrets: [...this.passwords, ...passwordsIn(url)],
      load: async (rows) => (hasRows(rows) ? this.write(name, rows, "COMMIT").catch(rethrowWithDetail) : undefined),
      async begin() {
        start = await read();
      },
      effects: async () => effectsBetween(start, await read(start), specs),
      close: async () => this.drop(name),
    };
  }

  /** This also runs on `beforeExit`, in case the caller forgets to close the store. */
  readonly close = (): Promise<void> => {
    process.off("beforeExit", this.close);
    this.closing ??= Promise.allSettled([...this.ready, ...this.dropping, this.verifyDatabase]).then(() =>
      this.cluster.close(),
    );
    return this.closing;
  };

  private write(database: string, rows: Omit<StartingRows, "all">, ending: "COMMIT" | "ROLLBACK"): Promise<void> {
    return this.cluster.withClient(database, async (client) => {
      await client.query("BEGIN; SET LOCAL synchronous_commit = off");
      await writeRows(client, this.sqlTables, rows, this.specs);
      await client.query(ending === "COMMIT" ? `${this.sequenceSql};COMMIT` : ending);
    });
  }

  private async createCopy(): Promise<Database> {
    if (this.closing) throw new Error("it is closed");
    const name = this.cluster.nextName();
    try {
      await this.cluster.createDatabase(name, this.template);
      return { name, login: this.makesRoles ? await this.cluster.createLogin(name, this.template) : undefined };
    } catch (error) {
      this.drop(name);
      throw error;
    }
  }

  private async takeCopy(): Promise<Database> {
    const next = this.ready.shift() ?? this.createCopy();
    // If a copy made in advance fails, the episode makes its own below, which reports the failure if it recurs.
    while (this.ready.length < this.config.ready) this.ready.push(this.createCopy().catch(() => undefined));
    return (await next) ?? this.createCopy();
  }

  /** Drops a copy in the background. Dropping waits for a checkpoint, which must not delay the episode's verdict. */
  private drop(name: string): void {
    const dropped: Promise<void> = this.cluster.drop(name).then(() => void this.dropping.delete(dropped));
    this.dropping.add(dropped);
  }
}

/** Splits a connection URL, for a server that takes its host, port and so on separately, as with the PG* variables. */
function partsOf(address: string): Record<string, string> {
  const { hostname, port, pathname, username, password, searchParams } = new URL(address);
  const part = (key: string, value: string): string => searchParams.get(key) ?? decodeURIComponent(value);
  return {
    host: part("host", hostname.replace(/^\[|\]$/g, "")),
    port: part("port", port || "5432"),
    database: pathname.slice(1),
    user: part("user", username),
    password: part("password", password),
  };
}

export async function openPostgres(config: ConfigOf<"postgres">, context: StoreContext): Promise<Store> {
  const store = new PostgresStore(config, context);
  await store
    .loadStep(() => store.build())
    .catch(async (error: unknown) => {
      await store.close();
      throw error;
    });
  return store;
}
