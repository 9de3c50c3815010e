import type { Change } from "../changes.js";
import type { WantedField } from "../expectation.js";
import { fieldOf, isGeneratedKey, keyId } from "../fields/comparison.js";

/** A place in a field that holds a label or a new key. */
export interface Link {
  /** An index in an ordered list, `WHOLE` or `ANYWHERE`. */
  readonly position: number;
  readonly target: string;
}

export const WHOLE = -1;
export const ANYWHERE = -2;

/** The labels that every partner must hold in this field; those under `one_of` are not among them. */
export function wantedLinks({ pattern, comparison }: WantedField): Link[] {
  if (pattern.kind === "label") return [{ position: WHOLE, target: pattern.name }];
  if (pattern.kind !== "list" && pattern.kind !== "contains") return [];
  const ordered = pattern.kind === "list" && !comparison.unordered;
  return pattern.items.flatMap((item, index) =>
    item.kind === "label" ? [{ position: ordered ? index : ANYWHERE, target: item.name }] : [],
  );
}

/** The new keys that a change holds in the same field. */
export function actualLinks(change: Change, { name, source }: WantedField, newIds: ReadonlySet<string>): Link[] {
  if (isGeneratedKey(change.spec, name)) return change.id === undefined ? [] : [{ position: WHOLE, target: change.id }];
  const value = fieldOf(change.row, name);
  const links = Array.isArray(value)
    ? value.map((item, position) => ({ position, target: keyId(source, item) }))
    : [{ position: WHOLE, target: keyId(source, value) }];
  return links.filter(({ target }) => newIds.has(target));
}
