import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";

/** A file's whole content, null to remove it, or pairs of old and new text. */
export type Edits = Record<string, string | Uint8Array | null | [string, string][]>;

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

/** An empty folder that is removed when the test ends. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "afterstate-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A scratch folder with these files. What is not text is written as JSON, which is YAML too. */
export function writeFolder(files: Record<string, unknown>): string {
  const asText = (content: unknown) => (typeof content === "string" ? content : JSON.stringify(content));
  return edit(scratchFolder(), Object.fromEntries(Object.entries(files).map(([path, each]) => [path, asText(each)])));
}

/** A scratch folder of this name, edited. */
export function scratch(files: Edits = {}, name = "scenario"): string {
  const root = scratchFolder();
  mkdirSync(join(root, name));
  return edit(join(root, name), files);
}

/** The example that has levels, edited. */
export function lending(edits: Edits = {}): string {
  const folder = scratch({}, "lending");
  cpSync("examples/levels", folder, { recursive: true });
  return edit(folder, edits);
}

/** The scenario that `init` writes, edited. */
export function bikes(edits: Edits = {}, name = "bikes"): string {
  const folder = scratch({}, name);
  cpSync("templates/scenario", folder, { recursive: true });
  return edit(folder, edits);
}
