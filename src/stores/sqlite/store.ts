import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { InputError, messageOf } from "../../errors/index.js";
import { makeTempFolder } from "../../files/index.js";
import { jobThread } from "../../process/index.js";
import { parseJson, stringifyJson, type TableSpecs, type Tables } from "../../world/index.js";
import type { ConfigOf } from "../config.js";
import { type SqlTable, schemaScripts, schemaTableOf, specsOf } from "../sql.js";
import { hasRows, RowError, type Store, type StoreContext, type StoreCopy, sourcePath } from "../store.js";
import { copyDatabase } from "./copy-database.js";
import type * as Jobs from "./jobs.js";

/** SQLite has its own thread, so that a large database blocks neither the event loop nor the grader's thread. */
const inThread = jobThread();

function run<Name extends keyof typeof Jobs>(
  name: Name,
  ...args: Parameters<(typeof Jobs)[Name]>
): Promise<ReturnType<(typeof Jobs)[Name]>> {
  return inThread("stores/sqlite/jobs.js", name, args) as Promise<ReturnType<(typeof Jobs)[Name]>>;
}

async function write(file: string, rows: [Tables, Tables], specs: TableSpecs, commit = true): Promise<void> {
  const refusal = await run("write", file, stringifyJson(rows), specs, commit ? "COMMIT" : "ROLLBACK");
  if (refusal) throw new RowError(refusal.table, refusal.index, refusal.problem);
}

async function buildTemplate(file: string, config: ConfigOf<"sqlite">, context: StoreContext): Promise<SqlTable[]> {
  if (config.from) {
    const source = sourcePath(context, "from", config.from, "file");
    try {
      await copyDatabase(source, file);
      await run("describe", file);
    } catch (error) {
      const hint = /\.sql$/i.test(source) ? ' An SQL file goes under "schema".' : "";
      throw context.error("from", `SQLite can't read ${source}: ${messageOf(error).replace(/\.?$/, ".")}${hint}`);
    }
  }
  for (const script of schemaScripts(context, config.schema)) {
    const failure = await run("runScript", file, script.text);
    if (!failure) continue;
    const place = { file: script.file, line: failure.line };
    throw new InputError("bad_file", `SQLite refuses this statement: ${failure.problem}.`, place);
  }
  return run("describe", file);
}

async function openCopy(template: string, specs: TableSpecs, store: string): Promise<StoreCopy> {
  const folder = await makeTempFolder("store");
  // The server's file is in a subfolder, so a server that may write beside its database can't reach the two files that
  // are compared.
  const path = join(folder.path, "data", basename(template));
  const [start, now] = [join(folder.path, "start"), join(folder.path, "now")];
  try {
    await mkdir(join(folder.path, "data"));
    await copyDatabase(template, path);
  } catch (error) {
    await folder.remove();
    throw error;
  }
  return {
    placeholders: { path, url: `sqlite:///${path}` },
    async load(rows) {
      if (!hasRows(rows)) return;
      if (existsSync(`${path}-shm`)) {
        throw new Error(
          "a server has the database open before the task's rows are in it. Remove that server's `warm`.",
        );
      }
      await write(path, [rows.written, rows.removed], specs);
    },
    begin: () => copyDatabase(path, start),
    async effects() {
      await copyDatabase(path, now);
      return parseJson(await run("effects", start, now, specs, schemaTableOf(store)));
    },
    close: folder.remove,
  };
}

/** Opens a store whose copies are files, each copied from a template file that holds the base state. */
export async function openSqlite(config: ConfigOf<"sqlite">, context: StoreContext): Promise<Store> {
  const folder = await makeTempFolder("store");
  const template = join(folder.path, `${context.name}.db`);
  let specs: TableSpecs = {};
  try {
    return {
      tables: specsOf(await buildTemplate(template, config, context), context),
      seed(rows, finalSpecs) {
        specs = finalSpecs;
        return write(template, [rows, {}], specs);
      },
      verify: (rows) => write(template, [rows.written, rows.removed], specs, false),
      open: () => openCopy(template, specs, context.name),
      close: folder.remove,
    };
  } catch (error) {
    await folder.remove();
    throw error;
  }
}
