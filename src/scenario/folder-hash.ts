import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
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

/** SHA-256 of a scenario's files. Where the folder is and how its text was saved make no difference. */
export function folderHash(folder: string): string {
  const hash = createHash("sha256");
  for (const [name, file] of [...contentFiles(folder, "")].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const bytes = reading(file, (path) => readFileSync(path));
    hash.update(`${name}\0${sha256(decodeText(bytes) ?? bytes)}\n`);
  }
  return hash.digest("hex");
}
