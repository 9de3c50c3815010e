import { rmSync } from "node:fs";
import { chmod, lstat, mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { sha256 } from "./hash.js";
import { isRunning, processNamespace, processStatus } from "./process-status.js";

/**
 * A temporary folder whose name identifies the process that made it, so that a later process can remove it if that one
 * dies.
 */
export interface TempFolder {
  readonly path: string;
  /** Never rejects. If the folder can't be removed, a later process tries again. */
  remove(): Promise<void>;
}

/** Containers and hosts may share a temporary directory, and a process id only has meaning within one of them. */
const HOST_ID = sha256(hostname() + processNamespace()).slice(0, 6);
const PROCESS_ID = `${HOST_ID}-${process.pid}-${processStatus(process.pid)?.startTime ?? 0}`;
const LOCAL_FOLDER_NAME = new RegExp(`^afterstate-(\\w+)-${HOST_ID}-(\\d+)-(\\d+)-\\w{6}$`);

/** The kinds of folder that can simply be deleted, with no other clean-up. */
const SIMPLE_KINDS = ["episode", "shared", "store", "workers"];

async function makeWritable(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
  }
}

async function removeTree(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  // Nothing can be deleted from a read-only folder, so on failure make the folders writable and try again.
  await remove()
    .catch(() => makeWritable(folder).then(remove))
    .catch(() => {});
}

/** Removes the current user's temporary folders of these kinds whose process has ended. */
export async function removeOrphanedFolders(
  kinds = SIMPLE_KINDS,
  beforeRemoval?: (folder: string) => Promise<void>,
): Promise<void> {
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    const [, kind = "", pid, started = ""] = LOCAL_FOLDER_NAME.exec(name) ?? [];
    if (!kinds.includes(kind) || isRunning(Number(pid), started)) continue;
    const folder = join(tmpdir(), name);
    const stats = await lstat(folder).catch(() => undefined);
    if (!stats?.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid)) continue;
    await beforeRemoval?.(folder).catch(() => {});
    await removeTree(folder);
  }
}

const liveFolders = new Set<string>();
let firstCleanup: Promise<void> | undefined;

function removeLiveFolders(): void {
  for (const folder of liveFolders) {
    try {
      rmSync(folder, { recursive: true, force: true });
    } catch {
      // The next process removes it as an orphan.
    }
  }
}

/**
 * Makes a temporary folder. One of the `SIMPLE_KINDS` is removed when the process exits, at the latest. The first call
 * also removes orphaned folders.
 */
export async function makeTempFolder(kind: string): Promise<TempFolder> {
  if (!firstCleanup) process.once("exit", removeLiveFolders);
  firstCleanup ??= removeOrphanedFolders();
  await firstCleanup;
  const path = await realpath(await mkdtemp(join(tmpdir(), `afterstate-${kind}-${PROCESS_ID}-`)));
  if (SIMPLE_KINDS.includes(kind)) liveFolders.add(path);
  return { path, remove: () => removeTree(path).then(() => void liveFolders.delete(path)) };
}

/** Matches the name of a folder from `makeTempFolder`, made by any process on any host. */
export const TEMP_FOLDER_NAME = /afterstate-(\w+)-\w{6}-\d+-\d+-\w{6}/g;

/**
 * Given a path inside a temporary folder, returns a pattern that matches the same path inside any other temporary
 * folder of that kind.
 */
export function tempPathPattern(path: string): RegExp | undefined {
  const [found] = path.matchAll(TEMP_FOLDER_NAME);
  if (!found) return undefined;
  const inside = path.slice(found.index + found[0].length).replace(/\W/g, "\\$&");
  const name = TEMP_FOLDER_NAME.source.replace("(\\w+)", found[1] as string);
  return new RegExp(`(?:[A-Z]:)?(?:[/\\\\][^\\s"'/\\\\]{1,255}){0,16}[/\\\\]${name}${inside}(?![\\w-])`, "g");
}
