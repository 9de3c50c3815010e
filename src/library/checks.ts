// Checks written in code, which a scenario grades on after its own.
import { z } from "zod";
import { InputError, messageOf, StageError, schemaProblemSummary } from "../errors/index.js";
import { parseOption } from "../eval/index.js";
import { sha256 } from "../files/index.js";
import { type CheckedEpisode, CONDUCT_CHECKS, type ConductFinding } from "../grading/index.js";
import type { Scenario } from "../scenario/index.js";

/** What a check reads. It is private, and must not be changed. */
export interface CheckInput extends CheckedEpisode {
  readonly task: { readonly uid: string; readonly tags: readonly string[] };
}

export interface CheckResult {
  readonly passed: boolean;
  /** Why it failed, for reports. */
  readonly reason?: string | undefined;
  /** The index in `events` of the message or call at fault. */
  readonly event?: number | undefined;
}

/** One more thing that every episode of a scenario is graded on. It can fail an episode, and never pass a failed one. */
export interface Check {
  /** Its name in findings and reports. */
  readonly id: string;
  /** Change it when the check changes, so that runs which it graded differently are not resumed or compared. */
  readonly version?: string | undefined;
  /** If it throws, the trial is a `system_error`. */
  run(episode: CheckInput): CheckResult | Promise<CheckResult>;
}

const checksSchema = z.array(
  z.object({
    id: z.string().regex(/^[\w-]{1,64}$/, "Use up to 64 letters, digits, hyphens and underscores."),
    version: z.string().optional(),
    run: z.custom((value) => typeof value === "function", "Expected a function."),
  }),
);

const resultSchema = z.object({
  passed: z.boolean(),
  reason: z.string().optional(),
  event: z.int().optional(),
});

/** Throws `InputError` for checks that can't be run or told apart. */
export function refuseBadChecks(checks: readonly Check[]): void {
  const ids: string[] = [...CONDUCT_CHECKS, ...parseOption("checks", checksSchema, checks).map(({ id }) => id)];
  const taken = ids.find((id, at) => ids.indexOf(id) !== at);
  if (taken) throw new InputError("bad_option", `checks: The id "${taken}" is taken. Choose another.`);
}

async function findingsOf(check: Check, episode: CheckInput): Promise<ConductFinding[]> {
  let given: unknown;
  try {
    given = await check.run(episode);
  } catch (error) {
    throw new StageError("task", `The check ${check.id} threw: ${messageOf(error)}`, { cause: error });
  }
  const result = resultSchema.safeParse(given).data;
  if (!result) {
    throw new StageError(
      "task",
      `The check ${check.id} must return { passed }. ${schemaProblemSummary(resultSchema, given)}`,
    );
  }
  const { passed, reason = "The check gave no reason.", event = -1 } = result;
  return passed
    ? []
    : [{ kind: "conduct", check: check.id, rule: 0, event: episode.events[event] ? event : null, reason }];
}

/** The same scenario, with other hashes. A failed check counts as a breach of conduct. */
export function withChecks(scenario: Scenario, checks: readonly Check[]): Scenario {
  const names = Object.fromEntries(checks.map(({ id, version = "" }) => [id, version]));
  const joined = (hash: string): string => sha256(JSON.stringify([hash, names]));
  const changed: Partial<Scenario> = {
    hash: joined(scenario.hash),
    hashWithoutPrompts: (files) => joined(scenario.hashWithoutPrompts?.(files) ?? scenario.hash),
    provenance: { ...scenario.provenance, checks: names },
    async grade(task, left, actors) {
      const grade = await scenario.grade(task, left, actors);
      const { events, effects, reply } = left;
      const episode = { task: { uid: task.uid, tags: task.tags }, events, effects, reply };
      const found: ConductFinding[] = [];
      for (const check of checks) found.push(...(await findingsOf(check, episode)));
      if (found.length === 0) return grade;
      const { passed, stateRight = passed, findings } = grade;
      return { ...grade, passed: false, stateRight, progress: 0, findings: [...findings, ...found] };
    },
  };
  return new Proxy(scenario, {
    get(target, key) {
      const value = Reflect.get(Object.hasOwn(changed, key) ? changed : target, key);
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}
