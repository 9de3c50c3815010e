// Hashes a scenario's files, so that a run can tell when they have changed.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { decodeText, sha256, withReadErrors, type YamlFile } from "../../files/index.js";
import { canonicalJson, objectOf } from "../../world/index.js";

/**
 * Files that editors, package managers and afterstate itself leave in a scenario's folder. They are not hashed, unless
 * the scenario reads rows from them.
 */
const IGNORED_FILES = /^\.|~$|^(node_modules|__pycache__|venv|frozen\.json)$|\.(html|jsonl|log|schema\.json)$/;

/** Normalises a file's name, so that its Unicode form and the choice of .yml or .yaml don't change the hash. */
const normalizeName = (name: string): string => name.normalize("NFC").replace(/\.yml$/, ".yaml");

/** Walks a folder, skipping any subfolder that holds a run. */
function* contentFiles(folder: string, prefix: string): Generator<[name: string, file: string]> {
  const entries = withReadErrors(folder, (path) => readdirSync(path, { withFileTypes: true }));
  const isRun = entries.some(({ name }) => name === "trials.jsonl");
  if (isRun && prefix) return;
  for (const entry of entries) {
    if (IGNORED_FILES.test(entry.name)) continue;
    const file = join(folder, entry.name);
    const name = prefix + normalizeName(entry.name);
    if (entry.isDirectory()) yield* contentFiles(file, `${name}/`);
    else if (withReadErrors(file, (path) => statSync(path, { throwIfNoEntry: false }))?.isFile()) yield [name, file];
  }
}

/**
 * Lists a scenario's files, each with the name that it is hashed under. `dataFiles` are the absolute paths of the files
 * that it reads rows from, which may be outside the folder.
 */
export function scenarioFiles(folder: string, dataFiles: Iterable<string> = []): [name: string, file: string][] {
  const own = [...contentFiles(folder, "")].sort(([a], [b]) => (a < b ? -1 : 1));
  const listed = new Set(own.map(([, file]) => resolve(file)));
  const others = [...dataFiles].filter((file) => !listed.has(file));
  return [...own, ...others.map((file, index): [string, string] => [`\0${index}`, file])];
}

/** The SHA-256 of each of a scenario's files. Text is decoded first, so its encoding and line endings don't matter. */
function fileHashes(folder: string, dataFiles: Iterable<string>): [name: string, hash: string][] {
  return scenarioFiles(folder, dataFiles).map(([name, file]) => {
    const bytes = withReadErrors(file, (path) => readFileSync(path));
    return [name, sha256(decodeText(bytes) ?? bytes)];
  });
}

const combineHashes = (hashes: readonly [name: string, hash: string][]): string =>
  sha256(hashes.map(([name, hash]) => `${name}\0${hash}\n`).join(""));

export interface FolderHashes {
  /** The SHA-256 of the scenario's files. It doesn't depend on where the folder is. */
  readonly hash: string;
  /** Like `hash`, but leaves out the scenario's instructions and the given files. */
  hashWithoutPrompts(promptFiles: readonly string[]): string;
}

/**
 * Hashes the folder's current contents. `source` is its scenario file, and `ownPrompts` are the files that hold its
 * instructions.
 */
export function folderHashes(
  source: YamlFile,
  ownPrompts: readonly (string | undefined)[],
  dataFiles: Iterable<string>,
): FolderHashes {
  const folder = dirname(source.file);
  const hashes = fileHashes(folder, dataFiles);
  const nameOf = (file: string): string => normalizeName(relative(folder, file).replaceAll(sep, "/"));
  const own = [source.file, ...ownPrompts].flatMap((file) => (file ? nameOf(file) : []));
  const { instructions, instructions_file, levels, ...rest } = objectOf(source.value);
  const settings = canonicalJson({ ...rest, levels: { ...objectOf(levels), instructions_file: undefined } });
  return {
    hash: combineHashes(hashes),
    hashWithoutPrompts(promptFiles) {
      const leftOut = new Set([...own, ...promptFiles.map(nameOf)]);
      return combineHashes([["", sha256(settings)], ...hashes.filter(([name]) => !leftOut.has(name))]);
    },
  };
}
