// Explains why a solution seems to change nothing. It may be writing where grading doesn't look, and if so,
// `expect: unchanged` would pass every agent.

import { hasSnapshot, snapshotCalls, type ToolSpec } from "../../backends/index.js";
import type { Effect } from "../../world/index.js";
import type { ScenarioFile } from "../format/scenario-file.js";

const joinNames = (names: Iterable<string>): string => [...new Set(names)].join(", ");

/** For each external server and store, a sentence on where grading looks for its writes. */
function gradingHints({ servers, stores }: ScenarioFile): string[] {
  const ofServers = Object.entries(servers).flatMap(([name, server]) => {
    if (hasSnapshot(server)) {
      const tools = joinNames(snapshotCalls(server).map(({ tool }) => tool));
      return [
        `Of the server ${name}, only what ${tools} returns is graded: it must hold every row and field that the tools write.`,
      ];
    }
    return Object.keys(stores).length > 0
      ? []
      : [`The server ${name} has no snapshot, so nothing that it writes is graded.`];
  });
  const ofStores = Object.entries(stores).map(([name, { kind }]) => {
    const copy = `$store.${name}.${kind === "postgres" ? "url" : "path"}`;
    if (kind === "sqlite" || kind === "postgres")
      return `The server must open ${copy}, not a database of its own, and commit.`;
    if (kind === "files") return `The server must write under ${copy}, to files that the store doesn't ignore.`;
    return `The store ${name} must report what the server writes.`;
  });
  return [...ofServers, ...ofStores];
}

interface SolutionResult {
  /** The names of the tools whose calls succeeded. */
  readonly called: readonly string[];
  /** The scenario's tools, if known, so that read-only ones can be left out of the explanation. */
  readonly tools?: readonly ToolSpec[];
  readonly effects: readonly Effect[];
}

/** Explains why a solution has no graded effect. Returns undefined if nothing suggests that it wrote anything. */
export function explainUnseenWrites(
  config: ScenarioFile,
  { called, tools = [], effects }: SolutionResult,
): string | undefined {
  if (effects.length > 0) {
    return `It writes to ${joinNames(effects.map(({ table }) => table))}, but only what is ignored or compares as equal.`;
  }
  const writers = called.filter((name) => !tools.some((tool) => tool.name === name && tool.readOnly));
  const hints = gradingHints(config);
  if (writers.length === 0 || hints.length === 0) return undefined;
  return `It calls ${joinNames(writers)}, and no write shows. ${hints.join(" ")}`;
}
