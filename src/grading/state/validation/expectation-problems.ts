import { didYouMean, type ValuePath } from "../../../errors/index.js";
import { isJsonObject, isNumber, type Json, type Row, type TableSpec, type TableSpecs } from "../../../world/index.js";
import type { Expectation, Outcome } from "../expectation.js";
import { deletedRow, EFFECT_KINDS, type ExpectedRow, labelScope } from "../expectation.js";
import {
  comparisonOf,
  fieldOf,
  fingerprint,
  isCompared,
  isGeneratedKey,
  STRICT,
  specOf,
} from "../fields/comparison.js";
import { isLabel, matcherOf } from "../fields/pattern.js";
import { checkMatchers, type Report } from "./matcher-problems.js";

export interface ExpectationProblem {
  /** The outcome's index, then the path to the value: `[0, "created", "rentals", 1, "rider_id"]`. */
  readonly path: ValuePath;
  readonly message: string;
}

/** One entry of `created`, `updated` or `deleted`. */
interface Entry {
  readonly kind: ExpectedRow["kind"];
  readonly table: string;
  readonly spec: TableSpec;
  readonly row: Row;
  /** The path of the entry, or of one of its fields. */
  at(field?: string): ValuePath;
}

/** Finds the mistakes that would make an expectation pass or fail for a reason that its author didn't intend. */
export function expectationProblems(expectation: Expectation, specs: TableSpecs): ExpectationProblem[] {
  if (expectation.length === 0) return [{ path: [], message: "No outcome is listed. Add one, or write unchanged." }];
  const problems: ExpectationProblem[] = [];
  for (const [index, outcome] of expectation.entries()) {
    const report: Report = (path, message) => problems.push({ path: [index, ...path], message });
    const entries = entriesOf(outcome, specs, report);
    const labels = definedLabels(entries, report);
    const keys = new Set<string>();
    for (const entry of entries) {
      const problem = rowProblem(entry) ?? repeatProblem(entry, keys);
      if (problem) report(entry.at(), problem);
      for (const field of Object.keys(entry.row)) checkField(entry, field, specs, labels, report);
    }
    for (const [at, rubric] of outcome.rubrics.entries()) {
      if (rubric.trim() === "") report(["rubrics", at], "This rubric is empty. Write a yes/no question, or remove it.");
    }
  }
  return problems;
}

function entriesOf(outcome: Outcome, specs: TableSpecs, report: Report): Entry[] {
  const entries: Entry[] = [];
  for (const kind of EFFECT_KINDS) {
    for (const table of Object.keys(outcome[kind])) {
      const spec = specOf(specs, table);
      for (const [index, value] of (outcome[kind][table] as readonly Json[]).entries()) {
        const path = [kind, table, index];
        const keyed = kind === "deleted" && spec.key.length > 0;
        const at = (field?: string): ValuePath => {
          if (field === undefined) return path;
          if (Array.isArray(value) && spec.key.length > 1) return [kind, table, index, spec.key.indexOf(field)];
          return isJsonObject(value) && Object.hasOwn(value, field) ? [kind, table, index, field] : path;
        };
        if (spec.ignored)
          report(
            path,
            `${table} is ignored, so no change to it counts. Remove this row, or the table's "ignore: true".`,
          );
        else if (!keyed && !isJsonObject(value))
          report(path, `This is not a row of ${table}. Write a map of its fields.`);
        else entries.push({ kind, table, spec, row: keyed ? deletedRow(value, spec) : (value as Row), at });
      }
    }
  }
  return entries;
}

/** Maps each label to the table of the row that defines it, and reports labels that are defined twice. */
function definedLabels(entries: readonly Entry[], report: Report): Map<string, string> {
  const labels = new Map<string, string>();
  for (const { kind, table, spec, row, at } of entries) {
    const label = fieldOf(row, spec.key[0] ?? "");
    if (kind !== "created" || !spec.generated || !isLabel(label)) continue;
    if (labels.has(label)) report(at(spec.key[0]), `${label} already labels another new row. Give each its own label.`);
    else labels.set(label, table);
  }
  return labels;
}

function rowProblem({ kind, table, spec: { key }, row }: Entry): string | undefined {
  if (kind === "created") return undefined;
  if (kind === "updated" && key.length === 0) {
    return `${table} has no key, so its rows can't be updated. Give it a key, or expect a deleted and a created row.`;
  }
  const absent = key.filter((field) => fieldOf(row, field) === null);
  if (absent.length > 0) return `This ${kind} row lacks its full key. Give ${key.join(" and ")}.`;
  if (kind === "updated" && Object.keys(row).every((field) => key.includes(field))) {
    return "This updated row names no field. Add the fields that must change, or remove the row.";
  }
  return undefined;
}

function repeatProblem({ table, spec, row }: Entry, seen: Set<string>): string | undefined {
  const key = spec.key.map((field) => fieldOf(row, field));
  const isPattern = (part: Json): boolean =>
    (typeof part === "object" && !isNumber(part)) || (spec.generated && isLabel(part));
  if (key.length === 0 || key.some(isPattern)) return;
  const text = fingerprint([table, key], STRICT);
  if (seen.has(text))
    return `Row ${key.join(", ")} of ${table} is listed twice. A row has one effect; merge the entries.`;
  seen.add(text);
  return undefined;
}

function checkField(entry: Entry, field: string, specs: TableSpecs, labels: Map<string, string>, report: Report): void {
  const { kind, table, spec, row, at } = entry;
  const value = fieldOf(row, field);
  if (!isCompared(spec, field)) {
    report(at(field), `${table} ignores ${field}, so it is never compared. Remove it here or from the table's ignore.`);
    return;
  }
  if (kind === "created" && isGeneratedKey(spec, field)) {
    if (isLabel(value) || (isJsonObject(value) && matcherOf(value) === "any" && value.any === true)) return;
    report(at(field), `The keys of new ${table} rows are generated. Leave ${field} out, or write a label such as $a.`);
    return;
  }
  // Only a label, a list or a map can be wrong.
  if (typeof value !== "object" && !isLabel(value)) return;
  const scope = labelScope(specs, table, field);
  const labelProblem = (label: string): string | undefined => {
    const labelTable = labels.get(label);
    const asText = `For the text itself, write {equals: "${label}"}.`;
    if (!scope)
      return (
        labelTable &&
        `${field} is not a reference, so ${label} is plain text. Add it to the references of ${table}. ${asText}`
      );
    if (scope.table === undefined)
      return `${table}.${field} holds no generated key, so it takes no label. Write the key, or mark its table as generated. ${asText}`;
    if (kind === "deleted" || (kind === "updated" && spec.key.includes(field))) {
      return `${label} stands for a new row, but this row existed before. Write its real key.`;
    }
    if (labelTable === undefined) {
      return `${label} is never defined. Put it in the key of a created ${scope.table} row.${didYouMean(label, labels.keys())}`;
    }
    if (labelTable === scope.table) return undefined;
    return `${label} labels a row of ${labelTable}, but ${field} refers to ${scope.table}. Use the label of a ${scope.table} row.`;
  };
  checkMatchers(value, at(field), {
    comparison: comparisonOf(spec, field),
    report,
    leaf(leaf, path) {
      const problem = isLabel(leaf) ? labelProblem(leaf) : undefined;
      if (problem) report(path, problem);
    },
  });
}
