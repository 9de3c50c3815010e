// Why a solution seems to change nothing. It may write where grading doesn't look, and then `expect: unchanged` would
// pass every agent.

import { hasSnapshot, snapshotCalls, type ToolSpec } from "../../backends/index.js";
import type { Effect } from "../../world/index.js";
import type { ScenarioFile } from "../format/scenario-file.js";

const listed = (names: Iterable<string>): string => [...new Set(names)].join(", ");

/** Where the state of external servers is read, each with what usually hides a write there. */
function watched({ servers, stores }: ScenarioFile): string[] {
  const ofServers = Object.entries(servers).flatMap(([name, server]) => {
    if (hasSnapshot(server)) {
      const tools = listed(snapshotCalls(server).map(({ tool }) => tool));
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

interface Played {
  /** The tools whose calls went through. */
  readonly called: readonly string[];
  /** Where known, so that reads are not named. */
  readonly tools?: readonly ToolSpec[];
  readonly effects: readonly Effect[];
}

/** For a solution with no effect that counts. Undefined when nothing suggests that it wrote. */
export function unseenWrites(config: ScenarioFile, { called, tools = [], effects }: Played): string | undefined {
  if (effects.length > 0) {
    return `It writes to ${listed(effects.map(({ table }) => table))}, but only what is ignored or compares as equal.`;
  }
  const writers = called.filter((name) => !tools.some((tool) => tool.name === name && tool.readOnly));
  const places = watched(config);
  if (writers.length === 0 || places.length === 0) return undefined;
  return `It calls ${listed(writers)}, and no write shows. ${places.join(" ")}`;
}
