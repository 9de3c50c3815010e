import { constants } from "node:fs";
import { chmod, copyFile, open, readFile, stat, unlink } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../../errors/index.js";

/** The write-ahead log holds rows that were committed, and the journal undoes rows that were not. */
const PARTS = ["", "-wal", "-journal"];
const ATTEMPTS = 50;

function unlessMissing(error: unknown): void {
  if (errorCode(error) !== "ENOENT") throw error;
}

/** Empty for a file that is not there. */
async function versionOf(file: string): Promise<string> {
  const stats = await stat(file, { bigint: true }).catch(() => undefined);
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs}` : "";
}

/**
 * Copies a database as its last commit left it, while another program may have it open. The source is only read, and
 * SQLite never opens it: the driver's locks are not those of other builds.
 */
export async function copyDatabase(from: string, to: string): Promise<void> {
  const versions = (): Promise<string[]> => Promise.all(PARTS.map((part) => versionOf(from + part)));
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const [before] = await Promise.all([versions(), ...PARTS.map((part) => unlink(to + part).catch(unlessMissing))]);
    if (!before[0]) throw new Error("its database file is gone.");
    for (const [at, part] of PARTS.entries()) {
      if (before[at]) await copyPart(from + part, to + part);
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
    // A log that has just been folded into the database shows in the versions.
    unlessMissing(error);
  }
}

const JOURNAL_MAGIC = Buffer.from("d9d505f920a163d7", "hex");
const HEADER_BYTES = 28;

/**
 * Undoes an unfinished transaction that had spilled into the file. The driver would not: it takes its own lock for
 * that of a live writer, and so never finds a journal hot. The format is in sqlite.org/fileformat2.html, section 3.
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
