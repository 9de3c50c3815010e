// Packs the servers' final states into the trial, so that it can be graded again later.
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { StageError } from "../../../errors/index.js";
import type { GradingInput } from "../../../scenario/index.js";
import { type Effect, type JsonObject, parseJson, stringifyJson } from "../../../world/index.js";
import type { ServerEffects } from "./server-effects.js";

/** What a task's test function needs beside the transcript. */
export interface Evidence {
  readonly states: readonly ServerEffects[];
  readonly initResult: JsonObject;
  readonly endTurnTools: readonly string[];
}

/** A server reports three nearly equal states. Brotli's window spans all of them, which gzip's does not. */
function packEvidence(evidence: Evidence): string {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 4, [constants.BROTLI_PARAM_LGWIN]: 20 };
  return brotliCompressSync(stringifyJson(evidence), { params }).toString("base64");
}

/** The evidence of episodes that have just ended, kept so that grading need not unpack it. Grading drops the entry. */
const unpacked = new WeakMap<readonly Effect[], Evidence>();

/** Packs the evidence, and caches it for grading under the episode's `effects` array. */
export function keepEvidence(evidence: Evidence, effects: readonly Effect[]): string {
  unpacked.set(effects, evidence);
  return packEvidence(evidence);
}

export function evidenceOf({ effects, evidence: packed }: GradingInput): Evidence {
  const kept = unpacked.get(effects);
  unpacked.delete(effects);
  if (kept) return kept;
  try {
    return parseJson(brotliDecompressSync(Buffer.from(packed as string, "base64")).toString());
  } catch (cause) {
    throw new StageError("task", "The trial does not hold its servers' final state, so it can't be graded", { cause });
  }
}
