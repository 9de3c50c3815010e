// Lists the references in a field: to labels on the expected side, and to new keys on the actual side.
import type { Change } from "../changes.js";
import type { ExpectedField } from "../expectation.js";
import { fieldOf, isGeneratedKey, keyId } from "../fields/comparison.js";

/** A place in a field that holds a label or a new key. */
export interface Link {
  /** An index in a list, or else `WHOLE` or `ANYWHERE`. */
  readonly position: number;
  /** The label, or the `keyId` of the new key. */
  readonly target: string;
}

/** The link is the field's whole value. */
export const WHOLE = -1;
/** The link is an item of a list whose order doesn't matter. */
export const ANYWHERE = -2;

/**
 * The labels whose keys any partner of the row must hold in this field. Labels under `one_of` are optional, so they are
 * left out.
 */
export function expectedLinks({ pattern, comparison }: ExpectedField): Link[] {
  if (pattern.kind === "label") return [{ position: WHOLE, target: pattern.name }];
  if (pattern.kind !== "list" && pattern.kind !== "contains") return [];
  const ordered = pattern.kind === "list" && !comparison.unordered;
  return pattern.items.flatMap((item, index) =>
    item.kind === "label" ? [{ position: ordered ? index : ANYWHERE, target: item.name }] : [],
  );
}

/** The new keys that a change holds in the same field. */
export function actualLinks(change: Change, { name, source }: ExpectedField, newIds: ReadonlySet<string>): Link[] {
  if (isGeneratedKey(change.spec, name)) return change.id === undefined ? [] : [{ position: WHOLE, target: change.id }];
  const value = fieldOf(change.row, name);
  const links = Array.isArray(value)
    ? value.map((item, position) => ({ position, target: keyId(source, item) }))
    : [{ position: WHOLE, target: keyId(source, value) }];
  return links.filter(({ target }) => newIds.has(target));
}
