import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { sha256 } from "../files/sha256.js";
import { decodeText, reading } from "../files/text-file.js";

/** What editors, package managers and afterstate itself leave in a scenario's folder. */
const NOT_CONTENT = /^\.|~$|^(node_modules|__pycache__|venv|frozen\.json)$|\.(html|jsonl|log|schema\.json)$/;

function* contentFiles(folder: string, prefix: string): Generator<[name: string, file: string]> {
  const entries = reading(folder, (path) => readdirSync(path, { withFileTypes: true }));
  const isRun = entries.some(({ name }) => name === "trials.jsonl");
  if (isRun && prefix) return;
  for (const entry of entries) {
    if (NOT_CONTENT.test(entry.name)) continue;
    const file = join(folder, entry.name);
    const name = prefix + entry.name.normalize("NFC").replace(/\.yml$/, ".yaml");
    if (entry.isDirectory()) yield* contentFiles(file, `${name}/`);
    else if (reading(file, (path) => statSync(path, { throwIfNoEntry: false }))?.isFile()) yield [name, file];
  }
}

/** A scenario's files, by name. `dataFiles` are the absolute paths of those that it reads rows from, wherever they are. */
export function scenarioFiles(folder: string, dataFiles: Iterable<string> = []): [name: string, file: string][] {
  const own = [...contentFiles(folder, "")].sort(([a], [b]) => (a < b ? -1 : 1));
  const listed = new Set(own.map(([, file]) => resolve(file)));
  const others = [...dataFiles].filter((file) => !listed.has(file));
  return [...own, ...others.map((file, index): [string, string] => [`\0${index}`, file])];
}

/** SHA-256 of a scenario's files. Where the folder is and how its text was saved make no difference. */
export function folderHash(folder: string, dataFiles?: Iterable<string>): string {
  const hash = createHash("sha256");
  for (const [name, file] of scenarioFiles(folder, dataFiles)) {
    const bytes = reading(file, (path) => readFileSync(path));
    hash.update(`${name}\0${sha256(decodeText(bytes) ?? bytes)}\n`);
  }
  return hash.digest("hex");
}
