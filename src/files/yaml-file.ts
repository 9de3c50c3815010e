import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Scalar, visit } from "yaml";
import type { z } from "zod";
import { InputError } from "../errors/input-error.js";
import { type Path, problemText, schemaProblems } from "../errors/schema-problem.js";
import { messageOf } from "../errors/stage-error.js";
import { deeperThan } from "../world/json.js";
import { readText } from "./text-file.js";

const DEEPEST = 64;

const FIXES: Readonly<Record<string, string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  DUPLICATE_KEY: "Remove or rename one of the two.",
  MULTIPLE_DOCS: "Keep one document a file.",
  BLOCK_AS_IMPLICIT_KEY: 'Put quotes around text that holds ": ".',
};

/** Values that can say where in their file each part stands. */
export interface Source {
  readonly file: string;
  /** An error that names the line of `path`, or of the nearest part above it that the file has. */
  error(path: Path, message: string): InputError;
}

export interface YamlFile extends Source {
  readonly value: unknown;
}

/** `02134`, `+3906555`, `0x1F` and a twenty-digit account are ids: read as numbers they would change in silence. */
function losesDigits({ value, source = "" }: Scalar): boolean {
  if (typeof value !== "number") return false;
  return /^(\+|-?0[\dxo])|^\d+E\d+$/.test(source) || !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = isNode(node) ? (node.range?.[0] ?? 0) : 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && `${key.value}` === `${step}`) : undefined;
    const start = pair?.key ?? (isSeq(node) && typeof step === "number" ? node.items[step] : undefined);
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}

/** Reads YAML 1.2 or JSON. */
export function readYaml(file: string): YamlFile {
  const lines = new LineCounter();
  const refuse = (offset: number, problem: string): InputError =>
    new InputError("bad_file", problem, { file, line: lines.linePos(offset).line });
  const document = parseDocument(readText(file), {
    lineCounter: lines,
    merge: true,
    prettyErrors: false,
    schema: "core",
    resolveKnownTags: false,
  });
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw refuse(fault.pos[0], `${fault.message}. ${FIXES[fault.code] ?? "Check indentation and quotes."}`);

  let value: unknown;
  try {
    visit(document, {
      Pair(_, { key }) {
        const at = isNode(key) ? (key.range?.[0] ?? 0) : 0;
        if (!isScalar(key))
          throw refuse(at, "A key must be plain text. Put quotes around text that starts with { or [.");
        if (key.value === "__proto__") throw refuse(at, 'The key "__proto__" is not allowed. Rename it.');
      },
      Scalar(_, scalar) {
        if (losesDigits(scalar)) scalar.value = scalar.source;
      },
    });
    value = document.toJS({ maxAliasCount: 1000 });
  } catch (error) {
    throw error instanceof InputError ? error : refuse(0, `${messageOf(error)}. Check its aliases and nesting.`);
  }
  if (deeperThan(value, DEEPEST)) throw refuse(0, `Values nest more than ${DEEPEST} deep, or an alias holds itself.`);
  return { file, value, error: (path, message) => refuse(offsetOf(document, path), problemText({ path, message })) };
}

/** A source for values that code made, which have no lines. */
export function codeSource(file: string, what: string): Source {
  return {
    file,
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
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [problem] = schemaProblems(schema, value);
  throw source.error([...path, ...(problem?.path ?? [])], problem?.message ?? "Invalid.");
}

/** Reads a file that must fit a schema. */
export function readYamlAs<Schema extends z.ZodType>(file: string, schema: Schema): [z.output<Schema>, YamlFile] {
  const yaml = readYaml(file);
  if (yaml.value === null) throw yaml.error([], "The file is empty.");
  return [parseAt(yaml, [], schema, yaml.value), yaml];
}
