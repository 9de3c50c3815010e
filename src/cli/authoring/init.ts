import { lstatSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { stringify } from "yaml";
import { InputError } from "../../errors/input-error.js";
import { cannotWrite } from "../../files/write-file.js";
import { packagePath } from "../../package/package-info.js";
import { SCENARIO_FILE_NAMES, scenarioFileOf } from "../../scenario/builtin.js";
import { scenarioFileSchema } from "../../scenario/scenario-file.js";
import { EDITOR_FOLDER, editorFiles, TSCONFIG } from "./editor-files.js";

/** `Città Bici` becomes `citta-bici`. */
function nameFor(folder: string): string {
  const words = basename(resolve(folder))
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const name = (words ?? []).join("-").slice(0, 64);
  return scenarioFileSchema.shape.name.safeParse(name).success ? name : `my-${name || "scenario"}`;
}

function templateFiles(name: string): Map<string, string> {
  const root = packagePath("templates", "scenario");
  const files = new Map([["tsconfig.json", TSCONFIG]]);
  for (const path of readdirSync(root, { recursive: true, encoding: "utf8" }).sort()) {
    if (statSync(join(root, path)).isDirectory()) continue;
    const text = readFileSync(join(root, path), "utf8");
    files.set(path, path === "scenario.yaml" ? text.replace(/^name: .*\n/m, stringify({ name })) : text);
  }
  return files;
}

function isTaken(file: string): boolean {
  try {
    return lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    throw cannotWrite(error, file);
  }
}

function writeAll(folder: string, files: ReadonlyMap<string, string>, flag: "w" | "wx"): void {
  for (const [path, text] of files) {
    const file = join(folder, path);
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text, { flag });
    } catch (error) {
      throw cannotWrite(error, file);
    }
  }
}

/** A path that no built-in name can be mistaken for. */
const asPath = (folder: string): string =>
  isAbsolute(folder) || /^\.\.?([/\\]|$)/.test(folder) ? folder : `./${folder}`;

function forShell(word: string): string {
  return /^[\p{L}\p{N}_./:-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function init(folder: string, { editor }: { readonly editor?: boolean }): void {
  if (editor) {
    const home = dirname(scenarioFileOf(asPath(folder)));
    writeAll(home, editorFiles(), "w");
    if (!isTaken(join(home, "tsconfig.json"))) writeAll(home, new Map([["tsconfig.json", TSCONFIG]]), "wx");
    process.stdout.write(`Wrote ${join(home, EDITOR_FOLDER)}\n`);
    return;
  }
  const name = nameFor(folder);
  const own = templateFiles(name);
  const files = new Map([...own, ...editorFiles()]);
  const taken = [...SCENARIO_FILE_NAMES, ...files.keys()].map((path) => join(folder, path)).find(isTaken);
  if (taken) {
    throw new InputError("exists", "It exists already, so nothing was written. Choose another folder.", {
      file: taken,
    });
  }
  writeAll(folder, files, "wx");
  const listed = [...own.keys()].sort().map((path) => `  ${path}\n`);
  const next = ["check", "serve"].map((command) => `  afterstate ${command} ${forShell(asPath(folder))}\n`);
  process.stdout.write(`Wrote the scenario ${name} to ${folder}:\n${listed.join("")}\nNext:\n${next.join("")}`);
}
