import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { StageError } from "../../../errors/stage-error.js";
import { parseJson, stringifyJson } from "../../../world/exact-number.js";
import type { Json, JsonObject } from "../../../world/json.js";
import type { Shapes } from "./records.js";

export interface ServerEffects {
  readonly server: string;
  /** What the server wrote, to the byte: a test may tell 1.0 from 1, or go by the order of keys. */
  readonly text: string;
  readonly tables: Shapes;
}

/** What a task's test function needs beside the transcript. */
export interface Evidence {
  readonly states: readonly ServerEffects[];
  readonly initResult: JsonObject;
  readonly endTurnTools: readonly string[];
}

/** A server reports three nearly equal states. Brotli's window spans all of them, which gzip's does not. */
export function packEvidence(evidence: Evidence): string {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 4, [constants.BROTLI_PARAM_LGWIN]: 20 };
  return brotliCompressSync(stringifyJson(evidence), { params }).toString("base64");
}

export function unpackEvidence(packed: Json | undefined): Evidence {
  try {
    return parseJson(brotliDecompressSync(Buffer.from(packed as string, "base64")).toString());
  } catch (cause) {
    throw new StageError("task", "The trial does not hold its servers' final state, so it can't be graded", { cause });
  }
}
