import { didYouMean, type Problem, quote } from "../../../errors/index.js";
import type { TableSpec, TableSpecs } from "../../../world/index.js";
import { isCompared, specOf } from "../fields/comparison.js";

const OPTIONS = ["ignore", "decimal", "datetime", "unordered"] as const;
type Option = (typeof OPTIONS)[number];

/** Suggests a fix for a field name that is written as a glob, as JSONPath, or as several names in one string. */
function notationFix(name: string, option: Option): string | undefined {
  if (/^(\*+|\.\*|true)$/.test(name)) {
    return option === "ignore" ? 'To ignore the whole table, write "ignore: true".' : "List each field by its name.";
  }
  if (name.includes(",")) return `Give each name an entry of its own: [${name}].`;
  const path = name
    .replace(/^(\$\.|\/)|\[[\d*]*\]|[./]\*+(?=[./]|$)/g, "")
    .replace(/->>?|\//g, ".")
    .replaceAll("'", name.includes("->") ? "" : "'");
  if (path.includes("*")) return "Names take no wildcards. List each field by its name.";
  // A slash can be part of a column's name, as in km/h.
  const isOnlySlashes = !name.startsWith("/") && path === name.replaceAll("/", ".");
  return path === name || isOnlySlashes
    ? undefined
    : `Write ${quote(path)}. A dotted path reaches every item of a list.`;
}

function columnProblem(name: string, table: string, columns: NonNullable<TableSpec["columns"]>): string | undefined {
  const holder = Object.keys(columns).find((column) => name.startsWith(`${column}.`));
  if (holder === undefined) return `${table} has no such column.${didYouMean(name, Object.keys(columns))}`;
  return columns[holder] === "json" ? undefined : `${holder} is not a JSON column, so it has no parts.`;
}

function whyIneffective(name: string, option: Option, table: string, spec: TableSpec): string | undefined {
  if (!spec.columns || !Object.hasOwn(spec.columns, name)) {
    const problem = notationFix(name, option) ?? (spec.columns && columnProblem(name, table, spec.columns));
    if (problem) return problem;
  }
  if (option === "ignore") {
    if (!spec.key.includes(name)) return undefined;
    return `A key is always compared. Remove it${spec.generated ? "" : ', and write "generated: true" if the backend invents it'}.`;
  }
  const isBoth = option === "datetime" && spec.decimal.includes(name);
  return isBoth ? "It is under decimal too. Keep one of the two." : undefined;
}

/** Finds the table options that do nothing, or not what their author meant. Each path starts with the table's name. */
export function ineffectiveOptions(specs: TableSpecs): Problem[] {
  return Object.entries(specs).flatMap(([table, spec]) => {
    if (spec.ignored) {
      const marks = (["harmful", "reports"] as const).filter((mark) => spec[mark]);
      return marks.map((mark) => ({ path: [table, mark], message: "This does nothing in a table that is ignored." }));
    }
    const names = OPTIONS.flatMap((option) =>
      (spec[option] ?? []).flatMap((name) => {
        const why = whyIneffective(name, option, table, spec);
        return why ? [{ path: [table, option], message: `${quote(name)} does nothing here. ${why}` }] : [];
      }),
    );
    const references = Object.entries(spec.references).flatMap(([field, target]) => {
      const { ignored, generated } = specOf(specs, target);
      if (!ignored || !generated || !isCompared(spec, field)) return [];
      const message = `${target} is ignored, so a new key of it in ${field} is compared as it stands. Add ${field} to "ignore".`;
      return [{ path: [table, "references", field], message }];
    });
    return [...names, ...references];
  });
}
