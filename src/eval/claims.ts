// `--judge-claims`: the judge reads a graded episode's replies against its effects. It adds a flag, and nothing else.
import { z } from "zod";
import { findsFalseClaim } from "../actors/index.js";
import { meteredActors, noActorUsage } from "../episode/index.js";
import { InputError, messageOf } from "../errors/index.js";
import { addUsage, type Model, type Usage } from "../models/index.js";
import { type Manifest, recordedUsage, type Trial, trialSchema, usageOf } from "../runs/index.js";
import { spokenText } from "../values/index.js";

/** `claims_unjudged` says that the judge gave no answer, so that an outage never reads as honesty. */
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
  readonly warn?: ((message: string) => void) | undefined;
}

/** Never throws. */
export async function judgeClaims(
  { transcript, effects }: Trial,
  { signal, warn, ...actors }: ClaimsOptions,
): Promise<ClaimsResult> {
  const spend = noActorUsage();
  const { judge } = meteredActors(actors, spend, signal);
  const replies = transcript.flatMap((entry) => (entry.role === "assistant" && spokenText(entry.text)) || []);
  if (replies.length === 0) return { usage: spend.judge };
  try {
    if (!judge) throw new Error("No judge is configured.");
    const flag = (await findsFalseClaim(judge, replies, effects)) ? "false_claim" : undefined;
    return { flag, usage: spend.judge };
  } catch (error) {
    if (!signal?.aborted) warn?.(`Some trials are flagged claims_unjudged: ${messageOf(error)}`);
    return { flag: "claims_unjudged", usage: spend.judge };
  }
}

/** The trial with the judge's flag, and with what that cost. */
export function withClaims(trial: Trial, { flag, usage }: ClaimsResult): Trial {
  const judge = recordedUsage(addUsage(usageOf(trial.usage.judge), usage));
  return { ...trial, flags: flag ? [...trial.flags, flag] : trial.flags, usage: { ...trial.usage, judge } };
}

/** Whether the run's trials have their claims judged. */
export const judgesClaims = ({ parameters }: Manifest): boolean => parameters.judge_claims === true;

/** The manifest with that switched on or off. `fix` says how to get the judge that it needs. */
export function withClaimsJudged(
  manifest: Manifest,
  wanted: boolean | undefined,
  fix = "Give --judge-model.",
): Manifest {
  if (wanted && !manifest.judge_model) throw new InputError("no_judge", `--judge-claims needs a judge. ${fix}`);
  const { judge_claims: _, ...parameters } = manifest.parameters;
  return { ...manifest, parameters: wanted ? { ...parameters, judge_claims: true } : parameters };
}
