import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { InputError, parseUntrusted, problemText, type ValuePath } from "../errors/index.js";
import { parseWithRounding, roundingProblems } from "../world/index.js";
import { readText } from "./text-file.js";
import { withAdvice } from "./type-advice.js";
import { yamlValue } from "./yaml-value.js";

/** Advice to append to the YAML parser's message, by its error code. */
const FIXES: Readonly<Record<string, string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_DQ_ESCAPE: "Put 'single quotes' around text that holds a backslash.",
  BAD_SCALAR_START: "Put quotes around it.",
  BLOCK_AS_IMPLICIT_KEY: 'Put quotes around text that holds ": ".',
};

/** Replacements for the parser's messages that only a programmer would understand, by error code. */
const REWORDED: Readonly<Record<string, string>> = {
  RESOURCE_EXHAUSTION: "Its values nest too deeply. Flatten them.",
  MULTIPLE_DOCS:
    'A second YAML document starts here, and a file holds one document. Remove the line "---", and move what follows it to a file of its own.',
  TAG_RESOLVE_FAILED:
    "YAML reads a word that starts with ! as a tag, and this one is unknown or doesn't fit its value. Put quotes around such text, or remove the tag.",
};

/** Things that get pasted in with text from a chat or a web page, and that the parser's message would not name. */
const PASTE_MISTAKES: readonly (readonly [sign: RegExp, problem: string])[] = [
  [/^\s*```/, "This is a Markdown fence. Remove the lines that start with ```."],
  [/^\s*\/[/*]/, "This is not a comment here. Start it with #, or remove it."],
  [/(^ *|[:-])\u00a0/, "This line has a no-break space. Replace it with a plain one."],
];

/** The origin of a value, a file or code, which can make an error that points at a part of the value. */
export interface ValueSource {
  readonly file: string;
  /** True if code made the value. That happens at every reset, so its schemas are worth compiling. */
  readonly fromCode?: boolean;
  /** Makes an error that names the line of `path`, or of its nearest ancestor that is in the file. */
  error(path: ValuePath, message: string): InputError;
}

export interface YamlFile extends ValueSource {
  readonly value: unknown;
}

function offsetOf(document: Document, path: ValuePath): number {
  let node: unknown = document.contents;
  let offset = isNode(node) ? (node.range?.[0] ?? 0) : 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.source === `${step}`) : undefined;
    const start = pair?.key ?? (isSeq(node) && typeof step === "number" ? node.items[step] : undefined);
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}

/** Reads YAML 1.2 or JSON. */
export const readYaml = (file: string): YamlFile => parseYaml(readText(file), file);

/** Parses YAML text. `file` is used only in error messages. */
export function parseYaml(text: string, file: string): YamlFile {
  const lines = new LineCounter();
  const errorAt = (offset: number, problem: string): InputError =>
    new InputError("bad_file", problem.replace(/\s*\n\s*/g, " "), { file, line: lines.linePos(offset).line });
  const document = parseDocument(text, {
    lineCounter: lines,
    uniqueKeys: false,
    prettyErrors: false,
    schema: "core",
    resolveKnownTags: false,
  });
  const [parseError] = [...document.errors, ...document.warnings];
  if (parseError) {
    const line = text.split("\n")[lines.linePos(parseError.pos[0]).line - 1] ?? "";
    const [, cause = REWORDED[parseError.code]] = PASTE_MISTAKES.find(([pattern]) => pattern.test(line)) ?? [];
    throw errorAt(
      parseError.pos[0],
      cause ?? `${parseError.message}. ${FIXES[parseError.code] ?? "Check indentation and quotes."}`,
    );
  }

  const value = yamlValue(document.contents, errorAt);
  return { file, value, error: (path, message) => errorAt(offsetOf(document, path), problemText({ path, message })) };
}

/** A source for values that code made. Its errors start with `what`, and have no line number. */
export function codeSource(file: string, what: string): ValueSource {
  return {
    file,
    fromCode: true,
    error: (path, message) => new InputError("bad_file", `${what}: ${problemText({ path, message })}`, { file }),
  };
}

/** Validates `value`, which is at `path` in its source. Throws the first problem, with its line. */
export function parseAt<Schema extends z.ZodType>(
  source: ValueSource,
  path: ValuePath,
  schema: Schema,
  value: unknown,
): z.output<Schema> {
  const parsed = parseWithRounding(schema, value, source.fromCode ? parseUntrusted : undefined);
  if (parsed.success) return parsed.data;
  const [problem] = roundingProblems(schema, value);
  const { path: subpath = [], message = "Invalid." } = problem ?? {};
  const badValue = subpath.reduce((at, step) => (at as Record<string, unknown> | undefined)?.[step], value);
  throw source.error([...path, ...subpath], withAdvice(message, badValue));
}

/** Reads a file that must fit a schema. */
export function readYamlAs<Schema extends z.ZodType>(file: string, schema: Schema): [z.output<Schema>, YamlFile] {
  const yaml = readYaml(file);
  if (yaml.value === null) throw yaml.error([], "The file is empty.");
  return [parseAt(yaml, [], schema, yaml.value), yaml];
}
