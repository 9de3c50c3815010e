import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { InputError } from "../../src/errors/index.js";
import { readText } from "../../src/files/text-file.js";
import { readYaml, readYamlAs } from "../../src/files/yaml-file.js";
import { scratch } from "../scratch.js";

const saved = (content) => join(scratch({ "file.yaml": content }), "file.yaml");
const read = (content) => readYaml(saved(content)).value;

function refusal(content) {
  try {
    read(content);
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return error.message.replace(/^.*file\.yaml:/, "");
  }
  throw new Error("The file was accepted.");
}

test.each([
  "02134",
  "+3906555",
  "0x1F",
  "0o17",
  "12E345",
  "12345678901234567890",
  "-007",
  ".inf",
  ".nan",
  "no",
  "12:30",
  "2026-03-02",
])("%s stays the text that was written", (text) => {
  expect(read(`value: ${text}\n${text}: key`)).toEqual({ value: text, [text]: "key" });
  expect(read(`%YAML 1.1\n---\nvalue: ${text}`)).toEqual({ value: text });
});

test("numbers stay numbers", () => {
  expect(read("[0, -0.5, 0.25, 12.50, 1e3, 9007199254740991]")).toEqual([0, -0.5, 0.25, 12.5, 1000, 2 ** 53 - 1]);
});

test("anchors and merges are read", () => {
  expect(read("a: &a { x: 1, y: 2 }\nb: { <<: *a, y: 3 }").b).toEqual({ x: 1, y: 3 });
});

test("one anchor may serve thousands of rows", () => {
  const rows = read(`a: &a { x: 1 }\nb: &b [1]\nrows:\n${"  - { <<: *a, list: *b }\n".repeat(1500)}`).rows;
  expect(rows).toEqual(Array(1500).fill({ x: 1, list: [1] }));
});

const bomb = (level) =>
  ["l0: &l0 { x: 1 }", ...Array.from({ length: 40 }, (_, n) => `l${n + 1}: &l${n + 1} ${level(`*l${n}`)}`)].join("\n");

test.each([
  ["a tab", "a:\n\tb: 1", /^2: .*Indent with spaces/],
  ["a repeated key", "a: 1\nb: 2\na: 3", /^3: .*Remove or rename/],
  ["a key repeated as a number", '"1": a\n1: b', /^2: .*Remove or rename/],
  ["a colon in plain text", "a: 1\nrequest: Note: this", /^2: .*Put quotes around/],
  ["a Markdown fence", "```yaml\na: 1\n```", /^1: This is a Markdown fence/],
  ["a comment as in JavaScript", '// rows\n{"a": 1}', /^1: .*Start it with #/],
  ["a no-break space", "a: 1\nb:\u00a02\nc: 3", /^2: .*no-break space/],
  ["text that a comment would cut", "a: 1 # 2 is fine too\nrequest: Cancel order #A-123 please", /^2: .*Put quotes/],
  ["text that a comma would cut", "a: { b: , c: null }\nd: { name: Example, Ada }", /^2: "Ada" has no value/],
  ["two documents", "a: 1\n---\nb: 2", /^2: A second YAML document starts here.* of its own\.$/],
  ["a Windows path", 'a: "C:\\data"', /^1: .*single quotes/],
  ["text that starts with a mark", "a: @ada", /^1: .*Put quotes around it/],
  ["text that starts with !", "a: !urgent now", /^1: .*starts with ! as a tag/],
  ["an unknown alias", "a: 1\nb: *nope", /^2: .*nope/],
  ["a tag", "a: 1\nb: !!js/function x", /^2: /],
  ["a map as a key", "a: {{ name }}", /^1: A key must be plain text/],
  ["__proto__", "a:\n  __proto__: { admin: true }", /^2: .*__proto__/],
  ["__proto__ through an alias", "a: &k __proto__\n*k : { admin: true }", /^2: A key must be plain text/],
  ["an alias bomb", bomb((alias) => `[${alias}, ${alias}, ${alias}]`), /alias/i],
  ["a merge bomb", bomb((alias) => `{ <<: [${alias}, ${alias}, ${alias}] }`), /alias/i],
  ["an alias inside its anchor", "a: &a [*a, *a]", /alias/],
  ["a map that merges itself", "a: &a { <<: *a }", /alias/],
  ["deep nesting", `${"[".repeat(100)}${"]".repeat(100)}`, /nest/],
  ["very deep nesting", `${"[".repeat(20_000)}${"]".repeat(20_000)}`, /^1: /],
  ["Latin-1", Buffer.from("a: 1\nb: caffè", "latin1"), /^2: .*Save the file as UTF-8/],
])("%s is refused with its line and a fix", (_, content, words) => {
  expect(refusal(content)).toMatch(words);
  expect({}.admin).toBeUndefined();
});

test.each([
  [z.string(), "{ tool: load }", "expected string, received object. Write one piece of text here, not a map."],
  [z.string(), "[a, b]", "not a list."],
  [z.string(), "7", "Put quotes around it."],
  [z.array(z.string()), "\n  - Does the reply say: sorry", 'holds ": " as a map. Put quotes around it.'],
  [z.union([z.string(), z.array(z.string())]), "{ tool: load }", "Write text, or a list, such as [a, b]."],
  [z.union([z.literal(false), z.array(z.string())]), "3", "Write false, or a list, such as [a, b]."],
  [
    z.record(z.string(), z.string()),
    "rows.csv",
    "This key takes no file. Write the values here, as a map, such as { key: value }.",
  ],
  [z.int(), '"3"', "Write it without quotes, a + or zeros in front, and below 2^53."],
  [z.int(), "ten", "Write a number."],
  [z.boolean(), "yes", "Write true or false."],
])("the error for a value of the wrong type says what to write: %#", (schema, written, advice) => {
  expect(() => readYamlAs(saved(`key: ${written}`), z.object({ key: schema }))).toThrow(advice);
});

test("a missing file and a folder are told apart", () => {
  expect(() => readText(join(scratch(), "none"))).toThrow(/none: There is no such file/);
  expect(() => readText(scratch())).toThrow(/is a folder/);
});
