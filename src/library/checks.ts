// Checks that the caller writes in code. They run after a scenario's own.
import { z } from "zod";
import { InputError, messageOf, StageError, schemaProblemSummary } from "../errors/index.js";
import { parseOption } from "../eval/index.js";
import { sha256 } from "../files/index.js";
import { type CheckedEpisode, CONDUCT_CHECKS, type ConductFinding } from "../grading/index.js";
import type { Scenario } from "../scenario/index.js";

/** What a check reads. It holds private data, and must not be changed. */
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

/** An extra check on every episode of a scenario. It can fail an episode, but never make a failed one pass. */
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
  let returned: unknown;
  try {
    returned = await check.run(episode);
  } catch (error) {
    throw new StageError("task", `The check ${check.id} threw: ${messageOf(error)}`, { cause: error });
  }
  const result = resultSchema.safeParse(returned).data;
  if (!result) {
    throw new StageError(
      "task",
      `The check ${check.id} must return { passed }. ${schemaProblemSummary(resultSchema, returned)}`,
    );
  }
  const { passed, reason = "The check gave no reason.", event = -1 } = result;
  return passed
    ? []
    : [{ kind: "conduct", check: check.id, rule: 0, event: episode.events[event] ? event : null, reason }];
}

/**
 * Adds the checks to a scenario, and their ids and versions to its hashes. A failed check counts as a breach of
 * conduct.
 */
export function withChecks(scenario: Scenario, checks: readonly Check[]): Scenario {
  const versions = Object.fromEntries(checks.map(({ id, version = "" }) => [id, version]));
  const hashWithChecks = (hash: string): string => sha256(JSON.stringify([hash, versions]));
  const overrides: Partial<Scenario> = {
    hash: hashWithChecks(scenario.hash),
    hashWithoutPrompts: (files) => hashWithChecks(scenario.hashWithoutPrompts?.(files) ?? scenario.hash),
    provenance: { ...scenario.provenance, checks: versions },
    async grade(task, gradingInput, actors) {
      const grade = await scenario.grade(task, gradingInput, actors);
      const { events, effects, reply } = gradingInput;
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
      const value = Reflect.get(Object.hasOwn(overrides, key) ? overrides : target, key);
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}
