// Guesses which ids a server generates and which fields refer to them, so that rows can be compared by content.
import type { Json, Row, TableSpec, TableSpecs, Tables } from "../../../world/index.js";
import type { DatabaseStates } from "./server-effects.js";

/** In help desks, a field such as `requester_id` refers to the table of users. */
const USER_ROLES = /^(requester|assignee|submitter|author|collaborator|follower)$/;

function valuesOf(rows: readonly Row[] | undefined, field: string): Json[] {
  return (rows ?? []).flatMap((row) => row[field] ?? []);
}

/** Splits a text such as "APR-1, APR-2" into its items. */
function itemsOf(value: Json): Json[] {
  return typeof value === "string" ? value.split(",").map((item) => item.trim()) : [value];
}

/** Whether a field is named after a table. Several tables count from 1, so a bare number is a reference only if so. */
function namesTable(field: string, table: string): boolean {
  const [, noun] = /([a-z]+)_ids?$/.exec(field) ?? [];
  return noun !== undefined && new RegExp(`(^|_)${USER_ROLES.test(noun) ? "user" : noun}s?$`).test(table);
}

const isNumber = (id: Json): boolean => /^\d+$/.test(String(id));

/** Every field except the keys, with all its values in the final and golden states. */
function columnsOf(
  specs: TableSpecs,
  { result, golden }: DatabaseStates,
): { table: string; field: string; items: Json[] }[] {
  return Object.entries(specs).flatMap(([table, { key }]) => {
    const rows = [...(result[table] ?? []), ...(golden[table] ?? [])];
    const fields = [...new Set(rows.flatMap((row) => Object.keys(row)))].filter((field) => !key.includes(field));
    return fields.map((field) => ({ table, field, items: valuesOf(rows, field).flatMap(itemsOf) }));
  });
}

/**
 * The benchmark declares neither which ids its servers generate nor which fields refer to them. A table keyed by `id`
 * counts as generated, and a field counts as a reference when it holds the id of a new row. If such an id also appears
 * inside free text, it can't be matched up, so that table's ids are compared literally.
 */
export function withGeneratedIds(specs: TableSpecs, states: DatabaseStates): TableSpecs {
  const columns = columnsOf(specs, states);
  const targets = new Map<(typeof columns)[number], string>();
  const generated = Object.keys(specs).filter((table) => {
    if (specs[table]?.key.join() !== "id") return false;
    const old = new Set(valuesOf(states.initial[table], "id"));
    const all = [states.result, states.golden].flatMap((tables) => valuesOf(tables[table], "id"));
    const ids = [...new Set(all)].filter((id) => !old.has(id));
    const referring = columns.filter(({ field, items }) =>
      ids.some((id) => items.includes(id) && (!isNumber(id) || namesTable(field, table))),
    );
    const textIds = ids.filter((id) => !isNumber(id)).map(String);
    const mentions = (item: Json): boolean =>
      !all.includes(item) && textIds.some((id) => JSON.stringify(item).includes(id));
    if (referring.some((column) => targets.has(column)) || columns.some(({ items }) => items.some(mentions)))
      return false;
    for (const column of referring) targets.set(column, table);
    return true;
  });

  const specOf = (table: string, spec: TableSpec): TableSpec => {
    const own = [...targets].filter(([column]) => column.table === table);
    const references = Object.fromEntries(own.map(([{ field }, target]) => [field, target]));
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
