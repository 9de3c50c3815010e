import { KeyTakenError, quote, ToolError } from "../errors/index.js";
import type { Match } from "./base-table.js";
import { frozenRow, invalidKeyField, type Key, keyOf, mapKeyOf } from "./row.js";
import type { Row } from "./table-spec.js";
import type { WorldState } from "./world-state.js";

/** Names a table and carries its rows' type. */
export interface TableRef<R extends object = Row> {
  readonly name: string;
  /** What new keys start with: `BK` gives `BK-0001`. Default: the first three letters of the name, in capitals. */
  readonly idPrefix?: string | undefined;
  /** What a row is called in a refusal. Default: "row in <name>". */
  readonly noun?: string | undefined;
  readonly schema?: { readonly _zod: { readonly output: R } };
}

/** Fields that must equal these values. An undefined value is no condition; null matches an absent field. */
export type Where<R> = {
  readonly [Field in keyof R]?: Extract<R[Field], string | number | boolean> | null | undefined;
};

/** One table of a world. Rows are frozen: change them with `update`. */
export class Table<R extends object> {
  constructor(
    private readonly state: WorldState,
    private readonly ref: TableRef<R>,
  ) {}

  get(key: Key): Readonly<R> | undefined {
    return this.state.get(this.ref.name, mapKeyOf(key)) as R | undefined;
  }

  /** Returns the row, or throws a `ToolError` that tells the agent that there is none. */
  require(key: Key): Readonly<R> {
    const row = this.get(key);
    if (!row) throw new ToolError(`There is no ${this.noun} with the id ${quote(String(key))}.`);
    return row;
  }

  /**
   * Returns the matching rows in a new list, which the caller may sort. The first query on some fields builds an index.
   * After that, the cost depends on the number of rows found, and not on the table's size.
   */
  where(match: Where<R>): Readonly<R>[] {
    return this.state.where(this.ref.name, match as Match) as R[];
  }

  /** The first row that `where` would give. */
  find(match: Where<R>): Readonly<R> | undefined {
    return this.where(match)[0];
  }

  all(): Readonly<R>[] {
    return this.where({});
  }

  /** Adds a row that already has its key. If the key is in use, the tool call is refused. */
  insert(fields: R): Readonly<R> {
    const { name } = this.ref;
    const { spec } = this.state.base(name);
    const row = frozenRow(fields);
    const lacking = invalidKeyField(row, spec);
    if (lacking) throw new Error(`A new row of "${name}" needs text or a number in its key field "${lacking}".`);
    const key = keyOf(row, spec);
    if (this.state.get(name, mapKeyOf(key)))
      throw new KeyTakenError(`The ${this.noun} ${quote(String(key))} exists already.`);
    this.state.write(name, mapKeyOf(key), row);
    return row as R;
  }

  /** Adds a row with the next generated key. If the key field is not `id`, give its name as `KeyField`. */
  create<KeyField extends string = "id">(fields: Omit<R, NoInfer<KeyField>>): Readonly<R> {
    const { name, idPrefix = name.slice(0, 3).toUpperCase() } = this.ref;
    const { key, generated } = this.state.base(name).spec;
    if (!generated) throw new Error(`To create rows in "${name}", mark it "generated: true" in scenario.yaml.`);
    const [field, id] = [key[0] as string, this.state.freeKey(name, idPrefix)];
    // The key is set twice: first so that it leads the row, and again so that no given field replaces it.
    const row: Record<string, unknown> = {};
    row[field] = id;
    Object.assign(row, fields);
    row[field] = id;
    return this.insert(row as R);
  }

  /** Changes the given fields and returns the new row. An undefined value leaves its field as it is. */
  update(key: Key, changes: { readonly [Field in keyof R]?: R[Field] | undefined }): Readonly<R> {
    const { name } = this.ref;
    const row: Row = Object.freeze({ ...this.require(key), ...frozenRow(changes) });
    const mapKey = mapKeyOf(key);
    if (mapKeyOf(keyOf(row, this.state.base(name).spec)) !== mapKey)
      throw new Error(`A key of "${name}" can't change.`);
    this.state.write(name, mapKey, row);
    return row as R;
  }

  /** Removes the row and returns it. */
  delete(key: Key): Readonly<R> {
    const row = this.require(key);
    this.state.write(this.ref.name, mapKeyOf(key), null);
    return row;
  }

  private get noun(): string {
    return this.ref.noun ?? `row in ${this.ref.name}`;
  }
}

/** An episode's tables, as tools and generators see them. */
export class World {
  constructor(private readonly state: WorldState) {}

  table<R extends object = Row>(table: TableRef<R> | string): Table<R> {
    return new Table(this.state, typeof table === "string" ? { name: table } : table);
  }
}

/** An episode's virtual time, in UTC. It stands still, so that no record depends on the route an agent took. */
export interface Clock {
  /** The current instant, such as `2026-03-02T09:00:00Z`. */
  readonly now: string;
  /** The current date, such as `2026-03-02`. */
  readonly today: string;
}

export function clockAt(instant: string): Clock {
  const now = new Date(instant).toISOString().replace(".000Z", "Z");
  return Object.freeze({ now, today: now.slice(0, 10) });
}
