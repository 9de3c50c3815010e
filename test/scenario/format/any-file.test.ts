import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { InputError } from "../../../src/errors/index.js";
import { gradeEffects } from "../../../src/grading/index.js";
import { loadScenario } from "../../../src/scenario/load.js";
import { finiteUids } from "../../../src/scenario/select-task.js";
import { fuzzing } from "../../fuzzing.js";
import { edit, scratch } from "../../scratch.js";

const SAMPLE = "test/fixtures/formats/scenario-v1";
const PIECES = [
  ": ",
  "- ",
  "{",
  "}",
  "[",
  "]",
  '"',
  "'",
  "&a ",
  "*a",
  "<<: ",
  "!!set ",
  "? ",
  "|",
  "#",
  "\n",
  "\t",
  "  ",
  "---\n",
  "\0",
  "\uFEFF",
  "~",
];
const WORDS = [
  "constructor",
  "__proto__",
  "toString",
  "any_of",
  "one_of",
  "min",
  "any",
  "unchanged",
  "$a",
  "id",
  "",
  ".",
  "..",
  "tasks",
];

const word = fc.constantFrom(...WORDS);
const value = fc.oneof(
  word,
  fc.jsonValue({ maxDepth: 2 }),
  fc.dictionary(word, fc.oneof(word, fc.array(word)), { maxKeys: 2 }),
);

const splice = fc.tuple(fc.nat(), fc.nat(12), fc.constantFrom("", ...PIECES, ...WORDS)).map(
  ([at, length, piece]) =>
    (text) =>
      text.slice(0, at % text.length) + piece + text.slice((at % text.length) + length),
);

const places = (node) =>
  typeof node === "object" && node !== null
    ? Object.keys(node).flatMap((key) => [[node, key], ...places(node[key])])
    : [];

/** Stays valid YAML, so it gets past the parser: replaces a value, or renames its key. */
const rewrite = fc.tuple(fc.nat(), value, fc.option(word, { freq: 2 })).map(([at, replacement, name]) => (text) => {
  const root = parse(text, { merge: true });
  const all = places(root);
  const [parent, key] = all[at % all.length];
  if (name === null || name === "__proto__" || Array.isArray(parent)) parent[key] = replacement;
  else {
    parent[name] = parent[key];
    delete parent[key];
  }
  return stringify(root);
});

test.each(["scenario.yaml", "state.yaml", "tasks/two-books.yaml", "tasks/more/either.yml"])(
  "any damage to %s gives a scenario or an InputError",
  async (path) => {
    const folder = scratch();
    cpSync(SAMPLE, folder, { recursive: true });
    edit(folder, { "families.ts": "export default [];", "tools.ts": "export default [];" });
    const text = readFileSync(join(SAMPLE, path), "utf8");
    const seen = { loaded: 0, refused: 0 };
    const property = fc.asyncProperty(fc.oneof(splice, rewrite), async (mutate) => {
      writeFileSync(join(folder, path), mutate(text));
      try {
        const scenario = await loadScenario(folder);
        for (const uid of finiteUids(scenario)) {
          const { expectation } = scenario.catalog.get(uid);
          if (expectation) gradeEffects([], expectation, scenario.parts.specs);
        }
        seen.loaded++;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        expect(error.place.file).toContain(folder);
        expect(error.message).not.toContain("\n");
        seen.refused++;
      }
    });
    await fc.assert(property, { ...fuzzing(1, 80), endOnFailure: true });
    expect(Math.min(seen.loaded, seen.refused)).toBeGreaterThan(3);
  },
);
