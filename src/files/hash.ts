import { createHash, hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content);
}

/** Hidden files, and what installing or running Python code leaves beside its sources. */
const IGNORED_NAMES = /^(\..*|__pycache__|build|venv|uv\.lock|.*\.egg-info|.*\.py[co])$/;

function* filesUnder(root: string, path: string): Generator<string> {
  if (!existsSync(join(root, path))) return;
  if (!statSync(join(root, path)).isDirectory()) return yield path;
  for (const name of readdirSync(join(root, path)).sort()) {
    if (!IGNORED_NAMES.test(name)) yield* filesUnder(root, `${path}/${name}`);
  }
}

/** SHA-256 over the names and bytes of the files at and below these paths of `root`. */
export function contentHash(root: string, paths: readonly string[] = ["."]): string {
  const hash = createHash("sha256");
  for (const file of paths.flatMap((path) => [...filesUnder(root, path)])) {
    const bytes = readFileSync(join(root, file));
    hash.update(`${file}\0${bytes.length}\0`).update(bytes);
  }
  return hash.digest("hex");
}
