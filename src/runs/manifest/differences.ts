import { canonicalJson, isJsonObject, type Json, type JsonObject, ownValue } from "../../world/index.js";
import type { Manifest } from "./manifest.js";

/** One setting that two runs disagree on. `a` or `b` is undefined when that run lacks the setting. */
export interface Difference {
  /** Such as `["models", "openai/gpt-5", "settings", "temperature"]`. */
  readonly path: readonly string[];
  readonly a: Json | undefined;
  readonly b: Json | undefined;
}

const byName = <T>(items: readonly T[], entry: (item: T) => [string, Json]): JsonObject =>
  Object.fromEntries(items.map(entry));

/** Turns lists into maps by name and hashes into their contents, so that a difference has a readable path and value. */
function comparableSettings(manifest: Manifest): JsonObject {
  const { run_id, created_at, notices, prompts, toolsets, tasks_hash, ...settings } = manifest;
  return {
    ...settings,
    models: byName(manifest.models, ({ id, ...model }) => [id, model]),
    tasks: manifest.tasks && byName(manifest.tasks, ({ uid, ...task }) => [uid, task]),
    scenarios: byName(manifest.scenarios, ({ name, toolset, hash_without_prompts, ...scenario }) => [
      name,
      {
        ...scenario,
        // These rules are left out: older runs lack them, and they only change when the scenario does.
        rules: {
          ...scenario.rules,
          needs_user_model: undefined,
          verbatim_arguments: undefined,
          litellm_requests: undefined,
        },
        prompts: scenario.prompts.map((hash) => prompts[hash] ?? hash).join("\n\n"),
        tools: byName(toolsets[toolset] ?? [], ({ name: tool, ...spec }) => [tool, spec]),
      },
    ]),
  };
}

/** Yields each place where two JSON values differ. It descends into objects, and compares anything else whole. */
export function* jsonDifferences(a: Json | undefined, b: Json | undefined, path: string[] = []): Generator<Difference> {
  if (isJsonObject(a) && isJsonObject(b)) {
    for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
      yield* jsonDifferences(ownValue(a, key), ownValue(b, key), [...path, key]);
    }
  } else if (canonicalJson(a) !== canonicalJson(b)) yield { path, a, b };
}

/** Every difference in how two runs were set up. Their ids and dates, and the order of their lists, don't count. */
export function manifestDifferences(a: Manifest, b: Manifest): Difference[] {
  return [...jsonDifferences(comparableSettings(a), comparableSettings(b))];
}

const MAX_EXCERPT_LENGTH = 60;

/**
 * A difference in one line, such as `repetitions: 3 → 5`. Long values are cut to the part where they start to differ.
 */
export function describeDifference({ path, a, b }: Difference): string {
  const [before = "", after = ""] = [a, b].map((value) => (value === undefined ? "(absent)" : canonicalJson(value)));
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  const start = shared < MAX_EXCERPT_LENGTH - 10 ? 0 : shared - 20;
  const excerpt = (text: string): string =>
    `${start > 0 ? "…" : ""}${text.slice(start, start + MAX_EXCERPT_LENGTH)}${text.length > start + MAX_EXCERPT_LENGTH ? "…" : ""}`;
  return `${path.join(".")}: ${excerpt(before)} → ${excerpt(after)}`;
}
