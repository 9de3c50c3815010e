// The sorting, listing and searching that several tools share.

import { defineTool, type TableRef, type Tool, z } from "afterstate";
import { employees } from "../tables.ts";

/** Tools sort their lists, so that the order doesn't reveal which rows the task added. */
export function sortedBy<R>(rows: R[], field: keyof R): R[] {
  return rows.sort((a, b) => +(a[field] > b[field]) - +(a[field] < b[field]));
}

export const wordsOf = (query: string): string[] => query.toLowerCase().split(/\s+/);

export const includesAll = (lowerCase: string, words: readonly string[]): boolean =>
  words.every((word) => lowerCase.includes(word));

/** Makes a tool that lists one employee's rows of a table. */
export function listTool<R extends { employee_id: string }>(
  name: string,
  description: string,
  table: TableRef<R>,
  order: keyof R & string,
  levels?: Tool["levels"],
): Tool {
  return defineTool({
    name,
    description,
    input: z.object({ employee_id: z.string() }),
    readOnly: true,
    levels,
    run({ employee_id }, { world }) {
      world.table(employees).require(employee_id);
      return sortedBy(world.table(table.name).where({ employee_id }), order);
    },
  });
}

/** Makes a tool that searches a small catalogue by name. */
export function searchTool(name: string, description: string, table: TableRef<{ name: string }>): Tool {
  return defineTool({
    name,
    description,
    input: z.object({ query: z.string().max(100).default("").describe("Part of a name. Leave it out to list all.") }),
    readOnly: true,
    run({ query }, { world }) {
      const rows = world.table(table).all();
      const words = wordsOf(query);
      return sortedBy(
        rows.filter((row) => includesAll(row.name.toLowerCase(), words)),
        "name",
      );
    },
  });
}
