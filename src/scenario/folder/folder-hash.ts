import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { decodeText, reading, sha256, type YamlFile } from "../../files/index.js";
import { canonicalJson, objectOf } from "../../world/index.js";

/** What editors, package managers and afterstate itself leave in a scenario's folder. */
const NOT_CONTENT = /^\.|~$|^(node_modules|__pycache__|venv|frozen\.json)$|\.(html|jsonl|log|schema\.json)$/;

const contentName = (name: string): string => name.normalize("NFC").replace(/\.yml$/, ".yaml");

function* contentFiles(folder: string, prefix: string): Generator<[name: string, file: string]> {
  const entries = reading(folder, (path) => readdirSync(path, { withFileTypes: true }));
  const isRun = entries.some(({ name }) => name === "trials.jsonl");
  if (isRun && prefix) return;
  for (const entry of entries) {
    if (NOT_CONTENT.test(entry.name)) continue;
    const file = join(folder, entry.name);
    const name = prefix + contentName(entry.name);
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

/** The SHA-256 of each of a scenario's files, by its name in the folder. How its text was saved makes no difference. */
function fileHashes(folder: string, dataFiles: Iterable<string>): [name: string, hash: string][] {
  return scenarioFiles(folder, dataFiles).map(([name, file]) => {
    const bytes = reading(file, (path) => readFileSync(path));
    return [name, sha256(decodeText(bytes) ?? bytes)];
  });
}

const combined = (hashes: readonly [name: string, hash: string][]): string =>
  sha256(hashes.map(([name, hash]) => `${name}\0${hash}\n`).join(""));

export interface FolderHashes {
  /** SHA-256 of the scenario's files, wherever the folder is. */
  readonly hash: string;
  hashWithoutPrompts(promptFiles: readonly string[]): string;
}

/** Of the folder as it is now. `source` is its scenario file, and `ownPrompts` the files that hold its instructions. */
export function folderHashes(
  source: YamlFile,
  ownPrompts: readonly (string | undefined)[],
  dataFiles: Iterable<string>,
): FolderHashes {
  const folder = dirname(source.file);
  const hashes = fileHashes(folder, dataFiles);
  const nameOf = (file: string): string => contentName(relative(folder, file).replaceAll(sep, "/"));
  const own = [source.file, ...ownPrompts].flatMap((file) => (file ? nameOf(file) : []));
  const { instructions, instructions_file, levels, ...rest } = objectOf(source.value);
  const settings = canonicalJson({ ...rest, levels: { ...objectOf(levels), instructions_file: undefined } });
  return {
    hash: combined(hashes),
    hashWithoutPrompts(promptFiles) {
      const leftOut = new Set([...own, ...promptFiles.map(nameOf)]);
      return combined([["", sha256(settings)], ...hashes.filter(([name]) => !leftOut.has(name))]);
    },
  };
}
