import { groupBy } from "../../group-by.js";
import type { Change, Changes } from "../changes.js";
import type { ExpectedField, ExpectedRow } from "../expectation.js";
import { isGeneratedKey } from "../fields/comparison.js";
import type { Candidates } from "./candidates.js";
import type { Colouring, Vertex } from "./graph.js";
import { ANYWHERE, actualLinks, expectedLinks, type Link, WHOLE } from "./links.js";

export interface ReferenceGraph {
  readonly colouring: Colouring;
  /**
   * True if every use of a label became an edge. The rows then match exactly when the two sides are isomorphic.
   * Otherwise isomorphism is necessary for a match, but not sufficient.
   */
  readonly complete: boolean;
}

/**
 * Builds the graph that `isomorphic` tests. On the expected side, an edge joins each row to each label that it holds.
 * On the actual side, an edge joins each change to each new key that it holds. A row's colour is its component in
 * `candidates`, and all labels and keys share one colour.
 *
 * Edges are added for one field of one component at a time, and only if every valid pairing must map them one to one.
 * That needs three things: no label is optional (as under `one_of`), the field holds as many labels as new keys, and it
 * doesn't mix ordered and unordered links. Any other field is left out, which makes the graph incomplete.
 */
export function referenceGraph(
  expectedRows: readonly ExpectedRow[],
  changes: Changes,
  candidates: Candidates,
): ReferenceGraph {
  const colouring = new Map<Vertex, number>();
  const addVertex = (expected: boolean, index: number, colour: number): Vertex => {
    const vertex = { expected, index, edges: [] };
    colouring.set(vertex, colour);
    return vertex;
  };
  const expectedByComponent = groupBy(
    candidates.expectedComponent.map((component, index) => addVertex(true, index, component)),
    (vertex) => colouring.get(vertex),
  );
  const actualByComponent = groupBy(
    candidates.changeComponent.map((component, index) => addVertex(false, index, component)),
    (vertex) => colouring.get(vertex),
  );
  const keys = new Map<string, Vertex>();
  const edgeTypes = new Map<string, number>();
  const addEdge = (row: Vertex, field: string, { position, target }: Link): void => {
    const place = `${position} ${field}`;
    const type = edgeTypes.get(place) ?? edgeTypes.size;
    edgeTypes.set(place, type);
    const name = `${row.expected} ${target}`;
    const key = keys.get(name) ?? addVertex(row.expected, -1, -1);
    keys.set(name, key);
    row.edges.push({ type, to: key });
    key.edges.push({ type, to: row });
  };

  let complete = true;
  for (const [component, rows] of expectedByComponent) {
    const labelled = rows.flatMap((row) =>
      (expectedRows[row.index] as ExpectedRow).fields
        .filter(({ labels }) => labels.length > 0)
        .map((field) => ({ row, field })),
    );
    for (const [name, holders] of groupBy(labelled, ({ field }) => field.name)) {
      const sample = holders[0]?.field as ExpectedField;
      const left = holders.flatMap(({ row, field }) => expectedLinks(field).map((link) => ({ row, link })));
      const right = (actualByComponent.get(component) ?? []).flatMap((row) =>
        actualLinks(changes.list[row.index] as Change, sample, changes.newIds).map((link) => ({ row, link })),
      );
      // A created row without a label still takes up a new key. Giving it a made-up label evens the counts, which keeps
      // its labelled look-alikes in the graph.
      const unlabelled = rows.filter(({ index }) => expectedRows[index]?.defines === undefined);
      const defining =
        unlabelled.length < rows.length &&
        isGeneratedKey((expectedRows[rows[0]?.index ?? 0] as ExpectedRow).spec, name);
      const unordered = left.filter(({ link }) => link.position === ANYWHERE).length;
      const uses = holders.reduce((sum, { field }) => sum + field.labels.length, 0);
      const allRequired = left.length === uses;
      if (defining) left.push(...unlabelled.map((row) => ({ row, link: { position: WHOLE, target: `${row.index}` } })));
      if (!allRequired || left.length !== right.length || (unordered > 0 && unordered < left.length)) {
        complete = false;
        continue;
      }
      for (const { row, link } of [...left, ...right])
        addEdge(row, name, unordered ? { ...link, position: ANYWHERE } : link);
    }
  }
  return { colouring, complete };
}
