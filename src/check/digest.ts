import { sha256 } from "../files/index.js";
import type { FolderTask } from "../scenario/index.js";
import { canonicalJson, type Snapshot } from "../world/index.js";
import type { PlainTask } from "./attempt.js";

const baseDigests = new WeakMap<Snapshot["base"], string>();

/** Empty tables are left out, so declaring one more changes no task. */
function baseDigest(base: Snapshot["base"]): string {
  let digest = baseDigests.get(base);
  if (digest === undefined) {
    const tables = [...base].map(([name, table]) => [name, table.where({})] as const).filter(([, rows]) => rows.length);
    digest = sha256(canonicalJson(Object.fromEntries(tables)));
    baseDigests.set(base, digest);
  }
  return digest;
}

/** What makes a task the task it is, whatever its id. frozen.json rests on these bytes, so they must never change. */
export function taskDigest(
  { request, state, user, maxTurns, conduct, level, policy }: FolderTask,
  expectation: PlainTask["expectation"],
): string {
  const { base, overlays } = state.snapshot;
  const rows = Object.fromEntries([...overlays].map(([table, overlay]) => [table, [...overlay]]));
  const start = { base: baseDigest(base), rows, keyless: state.keyless, now: state.clock?.now };
  // `hidden` only says whether a fact may be volunteered, so marking one leaves a frozen task the task it was.
  const brief = user && { ...user, facts: user.facts.map(({ hidden: _, ...fact }) => fact) };
  // Nor do rules that only raise flags change what the task asks.
  const rules = conduct?.rules.graded === false ? undefined : conduct?.rules;
  const drawn = level ? policy?.consulted.map(({ rule, value, path }) => [rule, value, path[0]]) : undefined;
  return sha256(canonicalJson({ request, start, user: brief, expectation, maxTurns, conduct: rules, drawn }));
}
