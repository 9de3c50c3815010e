import { readlinkSync, rmSync } from "node:fs";
import { chmod, lstat, mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { errorCode } from "../errors/index.js";
import { sha256 } from "./hash.js";
import { processStatus } from "./process-status.js";

/** A temporary folder whose name says which process made it, so that a later one can tell that it was left behind. */
export interface OwnFolder {
  readonly path: string;
  /** Never rejects. What can't be removed now is tried again by a later process. */
  remove(): Promise<void>;
}

function processNamespace(): string {
  try {
    return readlinkSync("/proc/self/ns/pid");
  } catch {
    return "";
  }
}

/** Containers and hosts may share a temporary folder, and a process id means nothing to the others. */
const HOST = sha256(hostname() + processNamespace()).slice(0, 6);
const OWNER = `${HOST}-${process.pid}-${processStatus(process.pid)?.started ?? 0}`;
const NAME = new RegExp(`^afterstate-(\\w+)-${HOST}-(\\d+)-(\\d+)-\\w{6}$`);

/** Folders that need no more than removing. */
const PLAIN_KINDS = ["episode", "shared", "store", "workers"];

function isRunning(pid: number, started: string): boolean {
  const status = processStatus(pid);
  if (status) return !status.zombie && status.started === started;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}

async function unlock(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await unlock(join(folder, entry.name));
  }
}

async function removeTree(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  // Nothing can be removed from a folder that is read-only.
  await remove()
    .catch(() => unlock(folder).then(remove))
    .catch(() => {});
}

/** Removes this user's folders of these kinds whose process is gone. `last` sees each one first. */
export async function sweepFolders(kinds = PLAIN_KINDS, last?: (folder: string) => Promise<void>): Promise<void> {
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    const [, kind = "", pid, started = ""] = NAME.exec(name) ?? [];
    if (!kinds.includes(kind) || isRunning(Number(pid), started)) continue;
    const folder = join(tmpdir(), name);
    const stats = await lstat(folder).catch(() => undefined);
    if (!stats?.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid)) continue;
    await last?.(folder).catch(() => {});
    await removeTree(folder);
  }
}

const live = new Set<string>();
let swept: Promise<void> | undefined;

function removeLive(): void {
  for (const folder of live) {
    try {
      rmSync(folder, { recursive: true, force: true });
    } catch {
      // The next process sweeps it.
    }
  }
}

/** The first call also sweeps. A folder of a plain kind goes when the process exits, if not before. */
export async function makeOwnFolder(kind: string): Promise<OwnFolder> {
  if (!swept) process.once("exit", removeLive);
  swept ??= sweepFolders();
  await swept;
  const path = await realpath(await mkdtemp(join(tmpdir(), `afterstate-${kind}-${OWNER}-`)));
  if (PLAIN_KINDS.includes(kind)) live.add(path);
  return { path, remove: () => removeTree(path).then(() => void live.delete(path)) };
}

/** The name of any such folder, whoever made it and wherever. */
export const ANY_OWN_FOLDER = /afterstate-(\w+)-\w{6}-\d+-\d+-\w{6}/g;

/** For a path in such a folder, a pattern that finds the same place in any other of its kind. */
export function anyOwnFolder(path: string): RegExp | undefined {
  const [found] = path.matchAll(ANY_OWN_FOLDER);
  if (!found) return undefined;
  const inside = path.slice(found.index + found[0].length).replace(/\W/g, "\\$&");
  const name = ANY_OWN_FOLDER.source.replace("(\\w+)", found[1] as string);
  return new RegExp(`(?:[A-Z]:)?(?:[/\\\\][^\\s"'/\\\\]{1,255}){0,16}[/\\\\]${name}${inside}(?![\\w-])`, "g");
}
