// Reads and validates document templates, which are the documents that a scenario's author writes, with their
// placeholders.
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { didYouMean } from "../../errors/index.js";
import { readYamlAs } from "../../files/index.js";
import type { RuleSet } from "./rules.js";

const templateSchema = z.strictObject({
  id: z.string().regex(/^[\w-]+$/, "Use letters, digits, - and _."),
  code: z.string().regex(/^[A-Z]+-\d+$/, "Write capitals, a hyphen and digits, such as RET-10."),
  title: z.string().min(1),
  owner: z.string().min(1),
  search: z.string().min(1).optional(),
  from_level: z.int().min(1).max(5).default(1),
  text: z.string().trim().min(1),
});

export interface Template extends z.output<typeof templateSchema> {
  /** The keys of the rules that the document states, in order. */
  readonly rules: readonly string[];
  /** The ids of the documents that it refers to. */
  readonly refers: readonly string[];
}

/** The code of a procedure's schedule, the document that holds the values of its rules from level 3 up. */
export const scheduleCode = ({ code }: Template): string => `${code}-S`;

/** `{{rule}}` states a rule, `[[id]]` refers to a document, and `{one|another}` is a choice of wordings. */
export const PLACEHOLDER = /\{\{([\w-]+)\}\}|\[\[([\w-]+)\]\]|\{([^{}|]*(?:\|[^{}|]*)+)\}/g;

/** Matches what remains of a placeholder that is misspelt, or nested inside a choice of wordings. */
const BROKEN_PLACEHOLDER = /(\{\{|\[\[).{0,40}|\{[^{}]*\|[^{}]*\}/;

/** The placeholder `{{reading}}` becomes the paragraphs that explain how this level's documents are to be read. */
export const READING_GUIDE = "reading";

/** Reads the templates of one language. The first is the document that an agent is told to begin with. */
export function readTemplates(files: readonly (URL | string)[], rules: RuleSet): Template[] {
  const read = files.flatMap((file) => {
    const [list, source] = readYamlAs(typeof file === "string" ? file : fileURLToPath(file), z.array(templateSchema));
    return list.map((template, index) => {
      const found = [...template.text.matchAll(PLACEHOLDER)];
      const stated = found.flatMap(([, rule]) => (rule && rule !== READING_GUIDE ? rule : []));
      const refuse = (key: string, problem: string): Error => source.error([index, key], problem);
      return { template: { ...template, rules: stated, refers: found.flatMap(([, , id]) => id ?? []) }, refuse };
    });
  });
  const ids = read.map(({ template }) => template.id);
  const stated = new Set<string>();
  for (const [index, { template, refuse }] of read.entries()) {
    for (const key of ["id", "code"] as const) {
      const first = read.findIndex((other) => other.template[key] === template[key]);
      if (first < index) throw refuse(key, `Another document has the ${key} "${template[key]}". Change one.`);
    }
    const [broken] = BROKEN_PLACEHOLDER.exec(template.text.replace(PLACEHOLDER, "…")) ?? [];
    if (broken) {
      throw refuse("text", `Can't read "${broken}". Write {{rule}}, [[id]] or {one|another}, and none inside another.`);
    }
    for (const id of template.refers) {
      if (!ids.includes(id)) throw refuse("text", `There is no document "${id}".${didYouMean(id, ids)}`);
    }
    for (const rule of template.rules) {
      if (!Object.hasOwn(rules, rule))
        throw refuse("text", `There is no rule "${rule}".${didYouMean(rule, Object.keys(rules))}`);
      if (stated.has(rule))
        throw refuse("text", `The rule "${rule}" is stated twice. State it once, and refer to that document.`);
      stated.add(rule);
    }
    if (index === 0 && !template.text.includes(`{{${READING_GUIDE}}}`)) {
      throw refuse(
        "text",
        `The first document must hold {{${READING_GUIDE}}}, which says how amendments and annexes apply.`,
      );
    }
  }
  const unstated = Object.keys(rules).find((rule) => !stated.has(rule));
  if (unstated) throw new Error(`No document states the rule "${unstated}". Write {{${unstated}}} where it belongs.`);
  return read.map(({ template }) => template);
}
