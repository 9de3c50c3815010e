import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { InputError } from "../errors/input-error.js";
import { type Path, parseUntrusted, problemText } from "../errors/schema-problem.js";
import { parseRounding, roundingProblems } from "../world/schema-fit.js";
import { readText } from "./text-file.js";
import { yamlValue } from "./yaml-value.js";

const FIXES: Readonly<Record<string, string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  RESOURCE_EXHAUSTION: "Nest its values less deeply.",
  MULTIPLE_DOCS: "Keep one document a file.",
  BLOCK_AS_IMPLICIT_KEY: 'Put quotes around text that holds ": ".',
};

/** What comes along with text from a chat or a web page. The parser's own words would not name it. */
const PASTED: readonly (readonly [sign: RegExp, problem: string])[] = [
  [/^\s*```/, "This is a Markdown fence. Remove the lines that start with ```."],
  [/^\s*\/[/*]/, "This is not a comment here. Start it with #, or remove it."],
  [/(^ *|[:-])\u00a0/, "This line has a no-break space. Replace it with a plain one."],
];

/** What a person who writes YAML does about a value of the wrong type. */
const TYPE_FIXES: readonly (readonly [complaint: RegExp, fix: string])[] = [
  [/received null$/, "Give it a value, or remove the key."],
  [/expected string, received (number|boolean|object)$/, "Put quotes around it."],
  [/expected (number|boolean), received string$/, "Write a plain number, true or false, without quotes."],
  [/expected array, received \w+$/, "Write a list, such as [a, b]."],
  [/expected (object|record), received \w+$/, "Write a map, such as { key: value }."],
];

/** Values that can say where in their file each part stands. */
export interface Source {
  readonly file: string;
  /** Code makes such values at every reset, so their schemas are worth compiling. */
  readonly fromCode?: boolean;
  /** An error that names the line of `path`, or of the nearest part above it that the file has. */
  error(path: Path, message: string): InputError;
}

export interface YamlFile extends Source {
  readonly value: unknown;
}

function offsetOf(document: Document, path: Path): number {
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

/** `file` is where the text comes from, for messages. */
export function parseYaml(text: string, file: string): YamlFile {
  const lines = new LineCounter();
  const refuse = (offset: number, problem: string): InputError =>
    new InputError("bad_file", problem.replace(/\s*\n\s*/g, " "), { file, line: lines.linePos(offset).line });
  const document = parseDocument(text, {
    lineCounter: lines,
    uniqueKeys: false,
    prettyErrors: false,
    schema: "core",
    resolveKnownTags: false,
  });
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) {
    const line = text.split("\n")[lines.linePos(fault.pos[0]).line - 1] ?? "";
    const [, cause] = PASTED.find(([sign]) => sign.test(line)) ?? [];
    throw refuse(fault.pos[0], cause ?? `${fault.message}. ${FIXES[fault.code] ?? "Check indentation and quotes."}`);
  }

  const value = yamlValue(document.contents, refuse);
  return { file, value, error: (path, message) => refuse(offsetOf(document, path), problemText({ path, message })) };
}

/** A source for values that code made, which have no lines. */
export function codeSource(file: string, what: string): Source {
  return {
    file,
    fromCode: true,
    error: (path, message) => new InputError("bad_file", `${what}: ${problemText({ path, message })}`, { file }),
  };
}

/** Parses `value`, which stands at `path` in its source, or throws the first problem with its line. */
export function parseAt<Schema extends z.ZodType>(
  source: Source,
  path: Path,
  schema: Schema,
  value: unknown,
): z.output<Schema> {
  const parsed = parseRounding(schema, value, source.fromCode ? parseUntrusted : undefined);
  if (parsed.success) return parsed.data;
  const [problem] = roundingProblems(schema, value);
  const message = problem?.message ?? "Invalid.";
  const [, fix] = TYPE_FIXES.find(([complaint]) => complaint.test(message)) ?? [];
  throw source.error([...path, ...(problem?.path ?? [])], fix ? `${message}. ${fix}` : message);
}

/** Reads a file that must fit a schema. */
export function readYamlAs<Schema extends z.ZodType>(file: string, schema: Schema): [z.output<Schema>, YamlFile] {
  const yaml = readYaml(file);
  if (yaml.value === null) throw yaml.error([], "The file is empty.");
  return [parseAt(yaml, [], schema, yaml.value), yaml];
}
