import { constants } from "node:fs";
import { chmod, copyFile, open, readFile, stat, unlink } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../../errors/index.js";

/** The files of a database. The write-ahead log holds committed rows, and the journal undoes uncommitted ones. */
const FILE_SUFFIXES = ["", "-wal", "-journal"];
const MAX_ATTEMPTS = 50;

function ignoreMissing(error: unknown): void {
  if (errorCode(error) !== "ENOENT") throw error;
}

/** Returns text that changes whenever the file does. It is empty if the file does not exist. */
async function versionOf(file: string): Promise<string> {
  const stats = await stat(file, { bigint: true }).catch(() => undefined);
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs}` : "";
}

/**
 * Copies a database as of its last commit, while another program may have it open. The source is only read as files and
 * never opened with SQLite, because our driver's locks are not compatible with those of other builds.
 */
export async function copyDatabase(from: string, to: string): Promise<void> {
  const versions = (): Promise<string[]> => Promise.all(FILE_SUFFIXES.map((suffix) => versionOf(from + suffix)));
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const [before] = await Promise.all([
      versions(),
      ...FILE_SUFFIXES.map((suffix) => unlink(to + suffix).catch(ignoreMissing)),
    ]);
    if (!before[0]) throw new Error("its database file is gone.");
    for (const [at, suffix] of FILE_SUFFIXES.entries()) {
      if (before[at]) await copyPart(from + suffix, to + suffix);
    }
    if (before.join() === (await versions()).join()) return before[2] ? rollBack(to) : undefined;
    await sleep(attempt);
  }
  throw new Error("its database file keeps changing while it is read. Stop the program that writes to it.");
}

async function copyPart(from: string, to: string): Promise<void> {
  try {
    await copyFile(from, to, constants.COPYFILE_FICLONE);
    await chmod(to, 0o600);
  } catch (error) {
    // A log that was just checkpointed has disappeared. The caller sees that in the versions, and copies again.
    ignoreMissing(error);
  }
}

const JOURNAL_MAGIC = Buffer.from("d9d505f920a163d7", "hex");
const HEADER_BYTES = 28;

/**
 * Rolls back an unfinished transaction that had already spilled into the database file. The driver can't do this: it
 * mistakes its own lock for a live writer's, and so never treats a journal as hot. The format is in
 * sqlite.org/fileformat2.html, section 3.
 */
async function rollBack(file: string): Promise<void> {
  const journal = await readFile(`${file}-journal`);
  const hasHeader = (at: number): boolean =>
    at + HEADER_BYTES <= journal.length && journal.subarray(at, at + 8).equals(JOURNAL_MAGIC);
  await unlink(`${file}-journal`);
  if (!hasHeader(0)) return;
  const [pages, sector, pageSize] = [journal.readUInt32BE(16), journal.readUInt32BE(20), journal.readUInt32BE(24)];
  const database = await open(file, "r+");
  try {
    await database.truncate(pages * pageSize);
    for (let at = 0; hasHeader(at); at = Math.ceil(at / sector) * sector) {
      const [records, nonce] = [journal.readUInt32BE(at + 8), journal.readUInt32BE(at + 12)];
      at += sector;
      for (let record = 0; record < records; record++, at += pageSize + 8) {
        if (at + pageSize + 8 > journal.length) return;
        const [number, page] = [journal.readUInt32BE(at), journal.subarray(at + 4, at + 4 + pageSize)];
        let sum = nonce;
        for (let sample = pageSize - 200; sample > 0; sample -= 200) sum += page[sample] as number;
        if (number === 0 || sum >>> 0 !== journal.readUInt32BE(at + 4 + pageSize)) return;
        if (number <= pages) await database.write(page, 0, pageSize, (number - 1) * pageSize);
      }
    }
  } finally {
    await database.close();
  }
}
