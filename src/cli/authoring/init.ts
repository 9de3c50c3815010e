// `init`: writes a new scenario, either from the template or from the servers in an MCP client's file.
import { lstatSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { stringify } from "yaml";
import { type ImportedServers, importServers } from "../../authoring/index.js";
import { InputError } from "../../errors/index.js";
import { cannotWrite, yamlText } from "../../files/index.js";
import { packagePath } from "../../package/index.js";
import { SCENARIO_FILE_NAMES, scenarioFileOf, scenarioFileSchema } from "../../scenario/index.js";
import { EDITOR_FOLDER, editorFiles, TSCONFIG } from "./editor-files.js";

/** Derives a valid scenario name from a folder's name: `Città Bici` becomes `citta-bici`. */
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

function pathExists(file: string): boolean {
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

/** Prefixes a relative path with "./", so that it can't be mistaken for a built-in scenario's name. */
const explicitPath = (folder: string): string =>
  isAbsolute(folder) || /^\.\.?([/\\]|$)/.test(folder) ? folder : `./${folder}`;

function shellQuote(word: string): string {
  return /^[\p{L}\p{N}_./:-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

interface InitFlags {
  readonly editor?: boolean;
  readonly from?: string;
  readonly server?: readonly string[];
}

const NO_STORE_COMMENT = `
# Nothing that these servers change is graded yet, and they work on the data that they had in your client.
# Declare where they keep it, point them at each episode's copy, and remove "snapshot: false":
#
# stores:
#   db: { kind: sqlite, schema: schema.sql }                          # give the server $store.db.path
#   crm: { kind: postgres, url: "\${PG_ADMIN_URL}", schema: crm.sql }  # give the server $store.crm.url
#   docs: { kind: files, from: fixtures }                             # give the server $store.docs.path
`;

function serverFiles(name: string, { servers, stores }: ImportedServers): Map<string, string> {
  const hasStore = Object.keys(stores).length > 0;
  const entries = Object.entries(servers).map(([key, server]) => [
    key,
    hasStore ? server : { ...server, snapshot: false },
  ]);
  const keys = {
    name,
    version: 1,
    instructions_file: "instructions.md",
    ...(hasStore && { stores }),
    servers: Object.fromEntries(entries),
  };
  return new Map([
    [
      "scenario.yaml",
      `# yaml-language-server: $schema=${EDITOR_FOLDER}/scenario.schema.json\n${yamlText(keys)}${hasStore ? "" : NO_STORE_COMMENT}`,
    ],
    ["instructions.md", "Use the tools to do what the user asks.\n"],
  ]);
}

function stepsAfterImport(path: string, { stores, variables }: ImportedServers): string[] {
  const copied = Object.keys(stores).length > 0;
  return [
    copied
      ? 'Each episode gets a copy of the SQLite files under "stores". Any other data of the servers is still the real one.'
      : 'Declare "stores" in scenario.yaml. Until then the servers work on their real data, and no change is graded.',
    ...(variables.length ? [`Set ${variables.join(", ")}. Their values were not copied.`] : []),
    "Put your agent's system prompt in instructions.md.",
    `afterstate record ${path} --out tasks/first.yaml`,
  ];
}

export function init(folder: string, { editor, from, server }: InitFlags): void {
  if (server && !from) throw new InputError("bad_flag", "--server goes with --from.");
  if (editor) {
    const scenarioFolder = dirname(scenarioFileOf(explicitPath(folder)));
    writeAll(scenarioFolder, editorFiles(), "w");
    if (!pathExists(join(scenarioFolder, "tsconfig.json")))
      writeAll(scenarioFolder, new Map([["tsconfig.json", TSCONFIG]]), "wx");
    process.stdout.write(`Wrote ${join(scenarioFolder, EDITOR_FOLDER)}\n`);
    return;
  }
  const name = nameFor(folder);
  const imported = from === undefined ? undefined : importServers(from, folder, server);
  const scenarioFiles = imported ? serverFiles(name, imported) : templateFiles(name);
  const files = new Map([...scenarioFiles, ...editorFiles()]);
  const taken = [...SCENARIO_FILE_NAMES, ...files.keys()].map((path) => join(folder, path)).find(pathExists);
  if (taken) {
    throw new InputError("exists", "It exists already, so nothing was written. Choose another folder.", {
      file: taken,
    });
  }
  writeAll(folder, files, "wx");
  const listed = [...scenarioFiles.keys()].sort().map((path) => `  ${path}\n`);
  const path = shellQuote(explicitPath(folder));
  const steps = imported ? stepsAfterImport(path, imported) : [`afterstate check ${path}`, `afterstate serve ${path}`];
  const next = steps.map((step) => `  ${step}\n`);
  process.stdout.write(`Wrote the scenario ${name} to ${folder}:\n${listed.join("")}\nNext:\n${next.join("")}`);
}
