import type { Json } from "../../world/json.js";
import type { Row, TableSpec, TableSpecs, Tables } from "../../world/table-spec.js";
import type { States } from "./records.js";

/** Help desks name a field after the part that a user plays in it. */
const ROLES = /^(requester|assignee|submitter|author|collaborator|follower)$/;

function valuesOf(rows: readonly Row[] | undefined, field: string): Json[] {
  return (rows ?? []).flatMap((row) => row[field] ?? []);
}

/** A text such as "APR-1, APR-2" as its items. */
function itemsOf(value: Json): Json[] {
  return typeof value === "string" ? value.split(",").map((item) => item.trim()) : [value];
}

/** Several tables count from 1, so a bare number is only taken for a reference when the field's name agrees. */
function namesTable(field: string, table: string): boolean {
  const [, noun] = /([a-z]+)_ids?$/.exec(field) ?? [];
  return noun !== undefined && new RegExp(`(^|_)${ROLES.test(noun) ? "user" : noun}s?$`).test(table);
}

/**
 * The benchmark declares neither which ids its servers invent nor which fields refer to them. A table keyed by `id`
 * counts as generated, and a field as a reference when it holds the id of a new row.
 */
export function withGeneratedIds(specs: TableSpecs, { initial, result, golden }: States): TableSpecs {
  const generated = Object.keys(specs).filter((table) => specs[table]?.key.join() === "id");
  const newIds = generated.map((table) => {
    const old = new Set(valuesOf(initial[table], "id"));
    const ids = [result, golden].flatMap((tables) => valuesOf(tables[table], "id")).filter((id) => !old.has(id));
    return { table, ids: new Set(ids) };
  });

  const specOf = (table: string, spec: TableSpec): TableSpec => {
    const rows = [...(result[table] ?? []), ...(golden[table] ?? [])];
    const references: Record<string, string> = {};
    for (const field of new Set(rows.flatMap((row) => Object.keys(row)))) {
      if (spec.key.includes(field)) continue;
      const values = valuesOf(rows, field).flatMap(itemsOf);
      const target = newIds.find(({ table: other, ids }) =>
        values.some((value) => ids.has(value) && (!/^\d+$/.test(String(value)) || namesTable(field, other))),
      );
      if (target) references[field] = target.table;
    }
    return { ...spec, generated: generated.includes(table), references, unordered: Object.keys(references) };
  };
  return Object.fromEntries(Object.entries(specs).map(([table, spec]) => [table, specOf(table, spec)]));
}

/** Turns each text that lists several references into a list of them. */
export function withIdLists(tables: Tables, specs: TableSpecs): Tables {
  const split = (row: Row, { references }: TableSpec): Row => {
    const lists = Object.keys(references).map((field) => [field, itemsOf(row[field] ?? null)] as const);
    return { ...row, ...Object.fromEntries(lists.filter(([, items]) => items.length > 1)) };
  };
  return Object.fromEntries(
    Object.entries(specs).map(([table, spec]) => [table, (tables[table] ?? []).map((row) => split(row, spec))]),
  );
}
