// The version of the installed afterstate package, and the paths of its files.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The path of a file that ships with the package. */
export function packagePath(...parts: string[]): string {
  return join(ROOT, ...parts);
}

export const VERSION: string = JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;
