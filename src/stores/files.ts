import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { constants, createReadStream } from "node:fs";
import { cp, lstat, mkdir, readdir, readFile, readlink, realpath, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, posix, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { errorCode, messageOf } from "../errors/index.js";
import { makeTempFolder, sha256 } from "../files/index.js";
import { diffTables, type Effect, ownValue, type Row, type TableSpec, WHOLE_ROW } from "../world/index.js";
import type { ConfigOf } from "./config.js";
import { RowError, type Store, type StoreContext, type StoreCopy, sourcePath } from "./store.js";

/** A larger file is compared by its hash, whatever it holds. */
const MAX_TEXT_BYTES = 2 ** 20;

const SPEC: TableSpec = { ...WHOLE_ROW, key: ["path"], columns: { path: "text", content: "text" } };

/** A folder's entries by path. A subfolder's path ends with a slash, and `isParent` means that it is not empty. */
type Listing = Map<string, { readonly row: Row; readonly digest: string; readonly isParent?: boolean }>;

async function contentOf(file: Buffer, size: number): Promise<Row> {
  if (size <= MAX_TEXT_BYTES) {
    const bytes = await readFile(file);
    return isUtf8(bytes) && !bytes.includes(0) ? { content: bytes.toString() } : { sha256: sha256(bytes), bytes: size };
  }
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return { sha256: hash.digest("hex"), bytes: size };
}

async function fieldsOf(file: Buffer): Promise<Row> {
  const stats = await lstat(file);
  if (stats.isSymbolicLink()) return { link: await readlink(file) };
  // A special file is not read, since reading a pipe would never end.
  if (!stats.isFile()) return { special: true };
  return { ...(await contentOf(file, stats.size)), ...(stats.mode & constants.S_IXUSR && { executable: true }) };
}

const nameOf = (bytes: Buffer): string => (isUtf8(bytes) ? bytes.toString() : `\\x${bytes.toString("hex")}`);

/**
 * Reads every file under `root`. A file that is unchanged since `earlier` reuses its row object, so that episodes share
 * the text in memory.
 */
async function listFolder(root: string, ignored: Ignore, earlier?: Listing): Promise<Listing> {
  const listing: Listing = new Map();
  const addEntry = (path: string, fields: Row, isParent = false): void => {
    const digest = sha256(JSON.stringify(fields));
    const known = earlier?.get(path);
    listing.set(path, { row: known?.digest === digest ? known.row : { path, ...fields }, digest, isParent });
  };
  // A file that the agent removed or made unreadable is graded as such. It is not a failure of the store.
  const tolerateMissingOrLocked = (path: string) => (error: unknown) => {
    const code = errorCode(error) ?? "";
    if (["EACCES", "EPERM", "ENAMETOOLONG"].includes(code)) addEntry(path, { unreadable: true });
    else if (code !== "ENOENT" && code !== "ENOTDIR") throw error;
  };
  async function walk(folder: Buffer, prefix: string): Promise<void> {
    const entries = await readdir(folder, { withFileTypes: true, encoding: "buffer" as BufferEncoding });
    if (prefix) addEntry(prefix, {}, entries.length > 0);
    for (const entry of entries) {
      const name = Buffer.from(entry.name);
      const file = Buffer.concat([folder, Buffer.from(sep), name]);
      const path = prefix + nameOf(name) + (entry.isDirectory() ? "/" : "");
      if (ignored.ignores(path)) continue;
      const reading = entry.isDirectory() ? walk(file, path) : fieldsOf(file).then((fields) => addEntry(path, fields));
      await reading.catch(tolerateMissingOrLocked(path));
    }
  }
  if ((await lstat(root).catch(() => undefined))?.isDirectory())
    await walk(Buffer.from(root), "").catch(tolerateMissingOrLocked("/"));
  return listing;
}

/** A created or deleted folder is an effect only if it is empty. Otherwise the effects on its files show the change. */
function effectsOf(table: string, before: Listing, after: Listing): Effect[] {
  const unmatched = (side: Listing, other: Listing): Row[] =>
    [...side].flatMap(([path, { row, digest, isParent }]) =>
      isParent || other.get(path)?.digest === digest ? [] : [row],
    );
  return diffTables({ [table]: unmatched(before, after) }, { [table]: unmatched(after, before) }, { [table]: SPEC });
}

function isInside(root: string, path: string): boolean {
  const subpath = relative(root, path);
  return subpath.split(sep)[0] !== ".." && !isAbsolute(subpath);
}

/** Returns the relative path of a row's file. Throws if the row is invalid. */
function checkedPathOf({ path, content = "", ...rest }: Row): string {
  const [unknown] = Object.keys(rest);
  if (unknown !== undefined) throw new Error(`A file has "path" and "content", and no "${unknown}".`);
  if (typeof content !== "string") throw new Error('Its "content" must be text. Put quotes around it.');
  const isPlain = typeof path === "string" && posix.normalize(path) === path && !/^(\/|\.\.?(\/|$))|[\\\0]/.test(path);
  if (!isPlain) throw new Error('Its "path" must lead into the folder, written as in notes/today.md.');
  if (path.endsWith("/") && content)
    throw new Error('A path that ends with a slash is a folder, and has no "content".');
  return path;
}

/** Throws if `path` needs a folder where there is already a file, or a file where there is a folder. */
async function checkNoConflict(root: string, path: string): Promise<void> {
  const parts = path.split("/");
  for (const at of parts.keys()) {
    const subpath = parts.slice(0, at + 1).join("/");
    const stats = parts[at] ? await stat(join(root, subpath)).catch(() => undefined) : undefined;
    if (!stats || stats.isDirectory() === at < parts.length - 1) continue;
    throw new Error(`"${subpath}" is a ${stats.isDirectory() ? "folder" : "file"} already.`);
  }
}

async function eachRow(table: string, rows: readonly Row[], step: (row: Row, path: string) => unknown): Promise<void> {
  for (const [index, row] of rows.entries()) {
    try {
      await step(row, checkedPathOf(row));
    } catch (error) {
      throw new RowError(table, index, messageOf(error));
    }
  }
}

function writeRows(root: string, table: string, rows: readonly Row[]): Promise<void> {
  return eachRow(table, rows, async ({ content }, path) => {
    const file = join(root, path);
    await checkNoConflict(root, path);
    await mkdir(path.endsWith("/") ? file : dirname(file), { recursive: true });
    if (!path.endsWith("/")) await writeFile(file, String(content ?? ""));
  });
}

const copyFolder = (from: string, to: string): Promise<void> =>
  cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE });

async function copySource(source: string, template: string, context: StoreContext): Promise<void> {
  const root = await realpath(source);
  if (isInside(root, await realpath(context.folder))) {
    throw context.error(
      "from",
      "This folder holds the scenario, with its answers. Put the files in a folder of their own.",
    );
  }
  await copyFolder(root, template).catch((error: unknown) => {
    throw context.error("from", `It can't be copied: ${messageOf(error)}`);
  });
  for (const [path, { row }] of await listFolder(template, ignore({ allowRelativePaths: true }))) {
    if (typeof row.link !== "string") continue;
    const file = join(template, path);
    const target = await realpath(file).catch(() => join(dirname(file), row.link as string));
    if (!isAbsolute(row.link) && isInside(template, target)) continue;
    const problem = `${join(source, path)} is a link that leaves the folder, so a server could change what it points to.`;
    throw context.error("from", `${problem} Replace it with a copy, or with a relative link inside the folder.`);
  }
}

/** Opens a folder as a store with one table, which has the store's name and a row for each file. */
export async function openFiles(config: ConfigOf<"files">, context: StoreContext): Promise<Store> {
  const table = context.name;
  const source = config.from && sourcePath(context, "from", config.from, "folder");
  const ignored = ignore({ ignorecase: false, allowRelativePaths: true }).add(config.ignore);
  const folder = await makeTempFolder("store");
  const template = join(folder.path, table);
  let base: Listing | undefined;
  await (source ? copySource(source, template, context) : mkdir(template)).catch(async (error: unknown) => {
    await folder.remove();
    throw error;
  });

  async function open(): Promise<StoreCopy> {
    const { path: parent, remove } = await makeTempFolder("store");
    const path = join(parent, basename(template));
    let start: Listing = new Map();
    await copyFolder(template, path).catch(async (error: unknown) => {
      await remove();
      throw error;
    });
    return {
      placeholders: { path },
      async load({ written, removed }) {
        await eachRow(table, ownValue(removed, table) ?? [], (_, file) => rm(join(path, file), { recursive: true }));
        await writeRows(path, table, ownValue(written, table) ?? []);
      },
      async begin() {
        start = await listFolder(path, ignored, base);
      },
      effects: async () => effectsOf(table, start, await listFolder(path, ignored, start)),
      close: remove,
    };
  }

  return {
    tables: { [table]: SPEC },
    async seed(rows) {
      await writeRows(template, table, ownValue(rows, table) ?? []);
      base = await listFolder(template, ignored);
    },
    verify: ({ written }) =>
      eachRow(table, ownValue(written, table) ?? [], (_, path) => checkNoConflict(template, path)),
    open,
    close: folder.remove,
  };
}
