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
  type StoreCopy,
  type StoreSite,
} from "../store.js";
import { describeTables, type PostgresTable, sequenceStatements } from "./catalog.js";
import { Cluster, type Login, problemOf } from "./cluster.js";
import { BaseRows } from "./read.js";
import { buildTemplate, checkAdmin, shareTemplate } from "./template.js";
import { writeRows } from "./write.js";

interface Database {
  readonly name: string;
  /** Absent where servers get the admin's role. */
  readonly login: Login | undefined;
}

function adminUrl(written: string, site: StoreSite): URL {
  let text: string;
  try {
    text = fillText(written, {}, { braces: true }).trim();
  } catch (error) {
    throw site.error("url", messageOf(error));
  }
  if (/^postgres(ql)?:\/\//i.test(text) && URL.canParse(text) && !text.includes("#")) return new URL(text);
  // The text may hold a password, so it is not quoted.
  const form = "postgres://USER:PASSWORD@HOST:5432/postgres";
  throw site.error("url", `Its value must have the form ${form}, with any / # or ? in the password percent-encoded.`);
}

/** Each copy is a database, made from a template that holds the base state. */
class PostgresStore implements Store {
  tables: TableSpecs = {};
  readonly warnings: string[] = [];
  private readonly cluster: Cluster;
  private readonly template: string;
  private readonly passwords: string[];
  private readonly ready: Promise<Database | undefined>[] = [];
  private readonly dropping = new Set<Promise<void>>();
  private described: readonly PostgresTable[] = [];
  private sequences = "";
  private specs: TableSpecs = {};
  private base!: BaseRows;
  private makesRoles = false;
  /** Where rows are tried and rolled back. The template must have no connections, and its sequences must not move. */
  private trial: Promise<Database> | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly config: ConfigOf<"postgres">,
    private readonly site: StoreSite,
  ) {
    const url = adminUrl(config.url, site);
    this.passwords = passwordsIn(url.href);
    this.cluster = new Cluster(url);
    this.template = this.cluster.nextName();
  }

  /** Runs a step of loading, and words whatever else goes wrong for the author. */
  async loading(step: () => Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      if (error instanceof InputError || error instanceof RowError) throw error;
      const secrets = new Secrets();
      secrets.add(this.passwords);
      throw this.site.error("url", secrets.blot(`PostgreSQL can't hold this store: ${problemOf(error)}`));
    }
  }

  async build(): Promise<void> {
    const { cluster, config, site, template } = this;
    const scripts = schemaScripts(site, config.schema);
    const admin = await checkAdmin(cluster, config, site);
    process.once("beforeExit", this.close);
    this.makesRoles = config.role ?? admin.roles;
    if (config.role === undefined && !admin.roles) {
      this.warnings.push(
        `The role ${admin.name} lacks the right CREATEROLE, so servers get that role itself and can reach each other's copies. Give it the right, or write "role: false".`,
      );
    }
    await cluster.sweep();
    await buildTemplate(cluster, template, { template: config.template, scripts, admin }, site);
    if (this.makesRoles) await shareTemplate(cluster, template, site);
    await cluster.within(template, async (client) => {
      // Types then come with their schema, whatever path a later connection has.
      await client.query("SET search_path = pg_catalog");
      this.described = await describeTables(client);
      this.sequences = (await sequenceStatements(client)).join(";");
    });
    this.tables = specsOf(this.described, site);
  }

  seed(rows: Tables, specs: TableSpecs): Promise<void> {
    const { cluster, template, site } = this;
    this.specs = specs;
    return this.loading(async () => {
      await this.write(template, { written: rows, removed: {} }, "COMMIT");
      this.base = await cluster.within(template, (client) => BaseRows.read(client, specs, schemaTableOf(site.name)));
      await cluster.query(`ALTER DATABASE ${template} ALLOW_CONNECTIONS false`);
      // The first copy shows that its role can log in, and then serves the first episode.
      const first = await this.createCopy();
      this.ready.push(Promise.resolve(first));
      if (!first.login) return;
      await cluster
        .within(first.name, async () => {}, first.login)
        .catch((error: unknown) => {
          const fix = 'Let roles log in with a password in pg_hba.conf, or write "role: false".';
          throw site.error("url", `An episode's own role can't log in: ${problemOf(error)} ${fix}`);
        });
    });
  }

  verify(rows: StartingRows): Promise<void> {
    this.trial ??= this.createCopy();
    return this.loading(async () => this.write((await this.trial)?.name ?? "", rows, "ROLLBACK"));
  }

  async open({ timeoutMs }: CopyContext): Promise<StoreCopy> {
    const { cluster, specs } = this;
    const explained = (error: unknown): never => {
      throw error instanceof RowError ? error : new Error(problemOf(error));
    };
    const { name, login } = await this.take().catch(explained);
    const read = (start?: readonly Effect[]): Promise<Effect[]> =>
      cluster
        .within(name, async (client) => {
          // A lock that a server keeps must not hold the episode for ever.
          await client.query(`SET statement_timeout = ${Math.ceil(timeoutMs)}`);
          return this.base.effectsIn(client, start);
        })
        .catch(explained);
    const url = cluster.urlOf(name, login);
    let start: Effect[] = [];
    return {
      placeholders: { url, ...partsOf(url) },
      secrets: [...this.passwords, ...passwordsIn(url)],
      load: async (rows) => (hasRows(rows) ? this.write(name, rows, "COMMIT").catch(explained) : undefined),
      async begin() {
        start = await read();
      },
      effects: async () => effectsBetween(start, await read(start), specs),
      close: async () => this.drop(name),
    };
  }

  /** Also runs when the process has nothing left to do, for a caller that forgets. */
  readonly close = (): Promise<void> => {
    process.off("beforeExit", this.close);
    this.closing ??= Promise.allSettled([...this.ready, ...this.dropping, this.trial]).then(() => this.cluster.close());
    return this.closing;
  };

  private write(database: string, rows: Omit<StartingRows, "all">, ending: "COMMIT" | "ROLLBACK"): Promise<void> {
    return this.cluster.within(database, async (client) => {
      await client.query("BEGIN; SET LOCAL synchronous_commit = off");
      await writeRows(client, this.described, rows, this.specs);
      await client.query(ending === "COMMIT" ? `${this.sequences};COMMIT` : ending);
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

  private async take(): Promise<Database> {
    const next = this.ready.shift() ?? this.createCopy();
    // A failure ahead of time is left for the episode's own attempt to meet again and report.
    while (this.ready.length < this.config.ready) this.ready.push(this.createCopy().catch(() => undefined));
    return (await next) ?? this.createCopy();
  }

  /** Dropping waits for a checkpoint, which an episode's verdict need not. */
  private drop(name: string): void {
    const dropped: Promise<void> = this.cluster.drop(name).then(() => void this.dropping.delete(dropped));
    this.dropping.add(dropped);
  }
}

/** For a server that takes its connection in parts, as the PG* variables do. */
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

export async function openPostgres(config: ConfigOf<"postgres">, site: StoreSite): Promise<Store> {
  const store = new PostgresStore(config, site);
  await store
    .loading(() => store.build())
    .catch(async (error: unknown) => {
      await store.close();
      throw error;
    });
  return store;
}
