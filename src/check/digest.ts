import { sha256 } from "../files/index.js";
import type { FolderTask } from "../scenario/index.js";
import { canonicalJson, type Snapshot } from "../world/index.js";
import type { ModelFreeTask } from "./attempt.js";

const baseDigests = new WeakMap<Snapshot["base"], string>();

/**
 * Hashes the scenario's base rows. Empty tables are left out, so that declaring a new table changes no task's digest.
 */
function baseDigest(base: Snapshot["base"]): string {
  let digest = baseDigests.get(base);
  if (digest === undefined) {
    const tables = [...base].map(([name, table]) => [name, table.where({})] as const).filter(([, rows]) => rows.length);
    digest = sha256(canonicalJson(Object.fromEntries(tables)));
    baseDigests.set(base, digest);
  }
  return digest;
}

/**
 * Hashes everything that defines a task, except its id. frozen.json stores hashes of these digests, so the hashed bytes
 * must never change.
 */
export function taskDigest(
  { request, state, user, maxTurns, conduct, level, policy }: FolderTask,
  expectation: ModelFreeTask["expectation"],
): string {
  const { base, overlays } = state.snapshot;
  const rows = Object.fromEntries([...overlays].map(([table, overlay]) => [table, [...overlay]]));
  const start = { base: baseDigest(base), rows, keyless: state.keyless, now: state.clock?.now };
  // `hidden` only says whether a fact may be volunteered. It is left out, so that setting it doesn't change a frozen
  // task.
  const brief = user && { ...user, facts: user.facts.map(({ hidden: _, ...fact }) => fact) };
  // Ungraded conduct rules are left out too: they only raise flags, and don't change what the task asks.
  const rules = conduct?.rules.graded === false ? undefined : conduct?.rules;
  const drawn = level ? policy?.consulted.map(({ rule, value, path }) => [rule, value, path[0]]) : undefined;
  return sha256(canonicalJson({ request, start, user: brief, expectation, maxTurns, conduct: rules, drawn }));
}
