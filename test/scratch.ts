// Temporary folders and scenarios for tests. Each is removed when its test ends.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";

/** Changes to make, by path: a file's whole content, null to remove it, or pairs of old and new text to replace. */
export type Edits = Record<string, string | Uint8Array | null | [string, string][]>;

/** Applies the edits, and returns the folder. It fails the test if a text to replace is not found. */
export function edit(folder: string, edits: Edits): string {
  for (const [path, change] of Object.entries(edits)) {
    const file = join(folder, path);
    mkdirSync(dirname(file), { recursive: true });
    if (change === null) rmSync(file, { recursive: true });
    else if (!Array.isArray(change)) writeFileSync(file, change);
    else {
      let text = readFileSync(file, "utf8");
      for (const [old, replacement] of change) {
        expect(text).toContain(old);
        text = text.replace(old, () => replacement);
      }
      writeFileSync(file, text);
    }
  }
  return folder;
}

/** An empty temporary folder. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "afterstate-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A temporary folder with these files. Content that is not a string is written as JSON, which is also valid YAML. */
export function writeFolder(files: Record<string, unknown>): string {
  const asText = (content: unknown) => (typeof content === "string" ? content : JSON.stringify(content));
  return edit(scratchFolder(), Object.fromEntries(Object.entries(files).map(([path, each]) => [path, asText(each)])));
}

/** A temporary folder with this name and these files. Its parent folder is temporary too. */
export function scratch(files: Edits = {}, name = "scenario"): string {
  const root = scratchFolder();
  mkdirSync(join(root, name));
  return edit(join(root, name), files);
}

/** A temporary copy of examples/levels, the `lending` scenario, with these edits. */
export function lending(edits: Edits = {}): string {
  const folder = scratch({}, "lending");
  cpSync("examples/levels", folder, { recursive: true });
  return edit(folder, edits);
}

/** A temporary copy of the bike rental scenario that `init` writes, with these edits. */
export function bikes(edits: Edits = {}, name = "bikes"): string {
  const folder = scratch({}, name);
  cpSync("templates/scenario", folder, { recursive: true });
  return edit(folder, edits);
}
