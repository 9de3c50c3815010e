import { groupBy } from "../../group-by.js";
import type { Change, Changes } from "../changes.js";
import type { ExpectedRow, WantedField } from "../expectation.js";
import { isGeneratedKey } from "../fields/comparison.js";
import type { Candidates } from "./candidates.js";
import type { Colouring, Vertex } from "./graph.js";
import { ANYWHERE, actualLinks, type Link, WHOLE, wantedLinks } from "./links.js";

export interface ReferenceGraph {
  readonly colouring: Colouring;
  /** Every use of a label became an edge, so the rows match exactly when the two sides are isomorphic. */
  readonly complete: boolean;
}

/**
 * Joins rows to the labels and new keys that they hold. A field of a family gives edges only when it has as many
 * labels as new keys: then any right pairing maps those edges one to one.
 */
export function referenceGraph(
  wants: readonly ExpectedRow[],
  changes: Changes,
  candidates: Candidates,
): ReferenceGraph {
  const colouring = new Map<Vertex, number>();
  const add = (expected: boolean, index: number, colour: number): Vertex => {
    const vertex = { expected, index, edges: [] };
    colouring.set(vertex, colour);
    return vertex;
  };
  const wanted = groupBy(
    candidates.wantFamily.map((family, index) => add(true, index, family)),
    (vertex) => colouring.get(vertex),
  );
  const actual = groupBy(
    candidates.changeFamily.map((family, index) => add(false, index, family)),
    (vertex) => colouring.get(vertex),
  );
  const keys = new Map<string, Vertex>();
  const slots = new Map<string, number>();
  const join = (row: Vertex, field: string, { position, target }: Link): void => {
    const place = `${position} ${field}`;
    const slot = slots.get(place) ?? slots.size;
    slots.set(place, slot);
    const name = `${row.expected} ${target}`;
    const key = keys.get(name) ?? add(row.expected, -1, -1);
    keys.set(name, key);
    row.edges.push({ slot, to: key });
    key.edges.push({ slot, to: row });
  };

  let complete = true;
  for (const [family, rows] of wanted) {
    const labelled = rows.flatMap((row) =>
      (wants[row.index] as ExpectedRow).fields
        .filter(({ labels }) => labels.length > 0)
        .map((field) => ({ row, field })),
    );
    for (const [name, holders] of groupBy(labelled, ({ field }) => field.name)) {
      const sample = holders[0]?.field as WantedField;
      const left = holders.flatMap(({ row, field }) => wantedLinks(field).map((link) => ({ row, link })));
      const right = (actual.get(family) ?? []).flatMap((row) =>
        actualLinks(changes.list[row.index] as Change, sample, changes.newIds).map((link) => ({ row, link })),
      );
      // A new row without a label still takes up a key. Naming it keeps its labelled look-alikes in the graph.
      const unnamed = rows.filter(({ index }) => wants[index]?.defines === undefined);
      const defining =
        unnamed.length < rows.length && isGeneratedKey((wants[rows[0]?.index ?? 0] as ExpectedRow).spec, name);
      const loose = left.filter(({ link }) => link.position === ANYWHERE).length;
      const uses = holders.reduce((sum, { field }) => sum + field.labels.length, 0);
      const rigid = left.length === uses;
      if (defining) left.push(...unnamed.map((row) => ({ row, link: { position: WHOLE, target: `${row.index}` } })));
      if (!rigid || left.length !== right.length || (loose > 0 && loose < left.length)) {
        complete = false;
        continue;
      }
      for (const { row, link } of [...left, ...right]) join(row, name, loose ? { ...link, position: ANYWHERE } : link);
    }
  }
  return { colouring, complete };
}
