// Queries of PostgreSQL's system catalog: the tables, their schema objects, their sequences and their owners.
import type { Client } from "pg";
import type { ColumnType, Row } from "../../world/index.js";
import type { SqlColumn, SqlTable } from "../sql.js";

export interface PostgresColumn extends SqlColumn {
  /** The column's type as SQL writes it, such as `numeric(12,2)`. */
  readonly declared: string;
  /** The name of the column's type, or of its element type for an array. A domain is resolved to its base type. */
  readonly base: string;
  readonly isArray: boolean;
}

export interface PostgresTable extends SqlTable {
  readonly columns: readonly PostgresColumn[];
  /** The table's quoted name, with its schema. */
  readonly qualified: string;
  /**
   * The text that names the table after FROM. It includes a table's partitions, but not tables that inherit from it.
   */
  readonly fromClause: string;
}

const TYPES: Readonly<Record<ColumnType, readonly string[]>> = {
  integer: ["int2", "int4", "int8", "oid"],
  decimal: ["numeric", "float4", "float8", "money"],
  boolean: ["bool"],
  date: ["date"],
  datetime: ["timestamp", "timestamptz"],
  json: ["json", "jsonb"],
  blob: ["bytea"],
  text: [],
};

export const typeOf = (base: string): ColumnType =>
  (Object.keys(TYPES) as ColumnType[]).find((type) => TYPES[type].includes(base)) ?? "text";

const IS_USER_SCHEMA = "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'";
const notOfExtension = (catalog: string, oid: string): string =>
  `NOT EXISTS (SELECT FROM pg_depend WHERE classid = '${catalog}'::regclass AND objid = ${oid} AND deptype = 'e')`;

/** A CTE of the relations that the author created. One outside `public` has its schema in its name. */
const RELATIONS = `relation AS (
  SELECT c.oid, c.relkind, c.relispartition, format('%I.%I', n.nspname, c.relname) AS qualified,
    CASE n.nspname WHEN 'public' THEN c.relname::text ELSE n.nspname || '.' || c.relname END AS name
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.oid >= 16384 AND ${IS_USER_SCHEMA} AND ${notOfExtension("pg_class", "c.oid")})`;

const namesOf = (relation: string, numbers: string): string => `(
  SELECT json_agg(attname ORDER BY place) FROM unnest(${numbers}) WITH ORDINALITY AS part (number, place)
  JOIN pg_attribute ON attrelid = ${relation} AND attnum = number)`;

const TABLES = `WITH ${RELATIONS} SELECT r.name, r.qualified, r.relkind = 'p' AS partitioned,
  (SELECT coalesce(json_agg(json_build_object(
      'name', a.attname, 'declared', format_type(a.atttypid, a.atttypmod), 'base', t.base, 'isArray', t.is_array,
      'generated', a.atthasdef OR a.attidentity <> '' OR t.base = 'uuid') ORDER BY a.attnum), '[]')
    FROM pg_attribute a, LATERAL (
      WITH RECURSIVE chain (oid, is_array, depth) AS (
        SELECT a.atttypid, false, 0
        UNION ALL SELECT CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END, is_array OR typtype <> 'd', depth + 1
        FROM chain JOIN pg_type USING (oid) WHERE typtype = 'd' OR (typcategory = 'A' AND typstorage <> 'p'))
      SELECT (SELECT typname FROM pg_type WHERE oid = chain.oid) AS base, is_array FROM chain ORDER BY depth DESC LIMIT 1) t
    WHERE a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped) AS columns,
  coalesce((SELECT ${namesOf("conrelid", "conkey")} FROM pg_constraint WHERE conrelid = r.oid AND contype = 'p'), '[]') AS key,
  (SELECT coalesce(json_agg(json_build_object('table', parent.name,
      'columns', ${namesOf("conrelid", "conkey")}, 'targets', ${namesOf("confrelid", "confkey")}) ORDER BY conname), '[]')
    FROM pg_constraint JOIN relation parent ON parent.oid = confrelid
    WHERE conrelid = r.oid AND contype = 'f' AND NOT parent.relispartition) AS "foreignKeys"
  FROM relation r WHERE r.relkind IN ('r', 'p') AND NOT r.relispartition ORDER BY r.name`;

export async function describeTables(client: Client): Promise<PostgresTable[]> {
  const { rows } = await client.query<PostgresTable & { partitioned: boolean }>(TABLES);
  return rows.map(({ partitioned, ...table }) => ({
    ...table,
    fromClause: `${partitioned ? "" : "ONLY "}${table.qualified}`,
    columns: table.columns.map((column) => ({ ...column, type: column.isArray ? "json" : typeOf(column.base) })),
  }));
}

const SCHEMA_OBJECTS = `WITH ${RELATIONS}
  SELECT name, CASE WHEN relkind IN ('r', 'p') THEN 'table' WHEN relkind IN ('i', 'I') THEN 'index' ELSE 'view' END AS type,
    CASE WHEN relkind IN ('i', 'I') THEN pg_get_indexdef(r.oid) WHEN relkind IN ('v', 'm') THEN pg_get_viewdef(r.oid)
    ELSE concat_ws(', ',
      (SELECT string_agg(concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod),
          CASE WHEN attnotnull THEN 'NOT NULL' END, 'DEFAULT ' || pg_get_expr(adbin, adrelid)), ', ' ORDER BY attnum)
        FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
        WHERE attrelid = r.oid AND attnum > 0 AND NOT attisdropped),
      (SELECT string_agg(pg_get_constraintdef(oid), ', ' ORDER BY conname) FROM pg_constraint WHERE conrelid = r.oid))
    END AS definition
  FROM relation r WHERE relkind IN ('r', 'p', 'v', 'm')
    OR (relkind IN ('i', 'I') AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = r.oid AND contype <> 'f'))
  UNION ALL SELECT r.name || '.' || tgname, 'trigger', pg_get_triggerdef(t.oid) || CASE tgenabled WHEN 'D' THEN ' (disabled)' ELSE '' END
  FROM pg_trigger t JOIN relation r ON r.oid = tgrelid WHERE NOT tgisinternal`;

/** The tables, views, indexes and triggers themselves, as rows. */
export async function schemaObjects(client: Client): Promise<Row[]> {
  return (await client.query(SCHEMA_OBJECTS)).rows;
}

/** Builds a `setval` statement for each sequence that feeds a numeric column, through its default or as an identity. */
const SEQUENCES = `WITH ${RELATIONS}, drawn AS (
    SELECT refobjid AS sequence, adrelid AS relation, adnum::int AS number
    FROM pg_depend JOIN pg_attrdef ON classid = 'pg_attrdef'::regclass AND objid = pg_attrdef.oid
    WHERE refclassid = 'pg_class'::regclass
    UNION SELECT objid, refobjid, refobjsubid FROM pg_depend
    WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass AND deptype IN ('a', 'i'))
  SELECT format(
    'SELECT setval(%s, top::bigint) FROM (SELECT max(%I) AS top FROM %s) t, %s s WHERE top > s.last_value - (NOT s.is_called)::int AND top <= %s',
    seqrelid, attname, r.qualified, seqrelid::regclass, seqmax) AS statement
  FROM drawn JOIN pg_sequence ON seqrelid = sequence JOIN relation r ON r.oid = relation
    JOIN pg_attribute ON attrelid = relation AND attnum = number
  WHERE seqincrement > 0 AND relkind IN ('r', 'p') AND (SELECT typcategory FROM pg_type WHERE oid = atttypid) = 'N'`;

/** Returns statements that advance every sequence past the highest value in its column. */
export async function sequenceStatements(client: Client): Promise<string[]> {
  return (await client.query<{ statement: string }>(SEQUENCES)).rows.map(({ statement }) => statement);
}

const TRANSFER_OWNERSHIP = `WITH ${RELATIONS}
  SELECT 1 AS step, format('GRANT ALL ON SCHEMA %I TO %I', nspname, $1::text) AS statement FROM pg_namespace n WHERE ${IS_USER_SCHEMA}
  UNION ALL SELECT CASE relkind WHEN 'S' THEN 3 ELSE 2 END, format('ALTER TABLE %s OWNER TO %I', qualified, $1::text) FROM relation r
  WHERE relkind IN ('r', 'p', 'v', 'm') OR (relkind = 'S' AND NOT EXISTS (
    SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = r.oid AND deptype IN ('a', 'i')))
  UNION ALL SELECT 4, format('ALTER ROUTINE %s OWNER TO %I', p.oid::regprocedure, $1::text)
  FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace WHERE ${IS_USER_SCHEMA} AND ${notOfExtension("pg_proc", "p.oid")}
  ORDER BY step`;

/**
 * Makes a role the owner of the author's objects, so that a server has the same rights in its copy as in its real
 * database.
 */
export async function transferOwnership(client: Client, role: string): Promise<void> {
  const { rows } = await client.query<{ statement: string }>(TRANSFER_OWNERSHIP, [role]);
  await client.query(rows.map(({ statement }) => statement).join(";"));
}
