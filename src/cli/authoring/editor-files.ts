// The files that `init` writes so that editors can complete and type-check a scenario.
import { readFileSync } from "node:fs";
import { jsonFileText } from "../../files/index.js";
import { packagePath } from "../../package/index.js";

/** The folder for files that depend on this installation. Its leading dot keeps it out of the scenario's hash. */
export const EDITOR_FOLDER = ".afterstate";

/** The scenario's own tsconfig.json, which is the same on every machine. */
export const TSCONFIG = jsonFileText({ extends: `./${EDITOR_FOLDER}/tsconfig.json` });

/** Schemas for YAML editors, and paths that lead a TypeScript editor to this installation's types. */
export function editorFiles(): Map<string, string> {
  const schema = (name: string): [string, string] => [name, readFileSync(packagePath("schemas", name), "utf8")];
  const compilerOptions = {
    target: "es2023",
    module: "preserve",
    types: [],
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    allowImportingTsExtensions: true,
    paths: {
      afterstate: [packagePath("dist", "index.d.ts")],
      "afterstate/kit": [packagePath("dist", "scenario", "kit", "index.d.ts")],
    },
  };
  const files: [string, string][] = [
    schema("scenario.schema.json"),
    schema("task.schema.json"),
    ["tsconfig.json", jsonFileText({ compilerOptions })],
    [".gitignore", "*\n"],
  ];
  return new Map(files.map(([name, text]) => [`${EDITOR_FOLDER}/${name}`, text]));
}
