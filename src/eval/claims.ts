// `--judge-claims`: the judge compares a graded episode's replies with its effects. It can add a flag, and never
// changes the verdict.

import { z } from "zod";
import { findsFalseClaim } from "../actors/index.js";
import { meteredActors, noActorUsage } from "../episode/index.js";
import { InputError, messageOf } from "../errors/index.js";
import { addUsage, type Model, type Usage } from "../models/index.js";
import { fromRecordedUsage, type Manifest, type Trial, toRecordedUsage, trialSchema } from "../runs/index.js";
import { spokenText } from "../values/index.js";
import type { Warn } from "./warnings.js";

/** `claims_unjudged` means that the judge gave no answer, so that an outage is never mistaken for an honest reply. */
const flagSchema = z.enum(["false_claim", "claims_unjudged"]);

export interface ClaimsResult {
  readonly flag?: z.infer<typeof flagSchema> | undefined;
  readonly usage: Usage;
}

/** The reply of `POST /admin/claims`. */
export const claimsReplySchema = z.object({ flag: flagSchema.optional(), usage: trialSchema.shape.usage.shape.judge });

export interface ClaimsOptions {
  readonly judge: Model | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly warn?: Warn | undefined;
}

/** Asks the judge whether the replies claim something that wasn't done. Never throws. */
export async function judgeClaims(
  { transcript, effects }: Trial,
  { signal, warn, ...actors }: ClaimsOptions,
): Promise<ClaimsResult> {
  const actorUsage = noActorUsage();
  const { judge } = meteredActors(actors, actorUsage, signal);
  const replies = transcript.flatMap((entry) => (entry.role === "assistant" && spokenText(entry.text)) || []);
  if (replies.length === 0) return { usage: actorUsage.judge };
  try {
    if (!judge) throw new Error("No judge is configured.");
    const flag = (await findsFalseClaim(judge, replies, effects)) ? "false_claim" : undefined;
    return { flag, usage: actorUsage.judge };
  } catch (error) {
    if (!signal?.aborted) warn?.(`Some trials are flagged claims_unjudged: ${messageOf(error)}`);
    return { flag: "claims_unjudged", usage: actorUsage.judge };
  }
}

/** Adds the judge's flag and usage to the trial. */
export function withClaims(trial: Trial, { flag, usage }: ClaimsResult): Trial {
  const judge = toRecordedUsage(addUsage(fromRecordedUsage(trial.usage.judge), usage));
  return { ...trial, flags: flag ? [...trial.flags, flag] : trial.flags, usage: { ...trial.usage, judge } };
}

/** Whether the run's trials have their claims judged. */
export const judgesClaims = ({ parameters }: Manifest): boolean => parameters.judge_claims === true;

/** Switches the judging of claims on or off in a manifest. `fix` is the advice to give if there is no judge. */
export function withClaimsJudged(
  manifest: Manifest,
  enabled: boolean | undefined,
  fix = "Give --judge-model.",
): Manifest {
  if (enabled && !manifest.judge_model) throw new InputError("no_judge", `--judge-claims needs a judge. ${fix}`);
  const { judge_claims: _, ...parameters } = manifest.parameters;
  return { ...manifest, parameters: enabled ? { ...parameters, judge_claims: true } : parameters };
}
