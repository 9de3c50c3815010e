import { crc32 } from "node:zlib";
import { schemaProblemSummary } from "../../errors/index.js";
import { tryParseJson } from "../../files/index.js";
import { deeperThan, parseWithRounding, stringifyJson } from "../../world/index.js";
import { MAX_SAVED_DEPTH } from "../run-files.js";
import { type Trial, type TrialHead, trialBodySchema, trialHeadSchema, trialSchema } from "./trial.js";

// A line of `trials.jsonl` is one JSON object: the head's fields, `body_crc32`, then the body's fields. The checksum
// covers the bytes after its own comma. When it matches, a reader that needs only the head may skip the body; any other
// line is parsed in full. Quotation marks are escaped inside JSON strings, so no text in the head can imitate this key.
const CHECKSUM_KEY = ',"body_crc32":';
const CHECKSUM_KEY_BYTES = Buffer.from(CHECKSUM_KEY);
const COMMA = 0x2c;

const BODY_FIELDS = Object.keys(trialBodySchema.shape) as (keyof Trial)[];

/** What a line holds, or why it holds no trial. */
export type Decoded<T> = { readonly trial: T } | { readonly damage: string };

/** The bulky fields, in the order in which a line has them. */
export function trialBody(trial: Trial): object {
  return Object.fromEntries(BODY_FIELDS.map((key) => [key, trial[key]]));
}

/**
 * A body up to this size is copied into one buffer with its head. A longer one is written as it is, to save the copy.
 */
const MAX_JOINED_BYTES = 2 ** 20;

/**
 * The buffers that make up a trial's line, with its newline. A caller that already has `trialBody` as JSON passes it as
 * `bodyJson`.
 */
export function encodeTrial(trial: Trial, bodyJson: Buffer = Buffer.from(stringifyJson(trialBody(trial)))): Buffer[] {
  const head = stringifyJson(trialHeadSchema.parse(trial));
  const body = bodyJson.subarray(1);
  const pieces = [Buffer.from(`${head.slice(0, -1)}${CHECKSUM_KEY}${crc32(body)},`), body, Buffer.from("\n")];
  return body.length > MAX_JOINED_BYTES ? pieces : [Buffer.concat(pieces)];
}

export function decodeTrial(line: Buffer): Decoded<Trial> {
  const value = tryParseJson(line.toString().replace(/^\uFEFF/, ""));
  if (value === undefined) return { damage: "it is not JSON" };
  if (deeperThan(value, MAX_SAVED_DEPTH)) return { damage: "it nests too deeply" };
  const parsed = parseWithRounding(trialSchema, value);
  return parsed.success ? { trial: parsed.data } : { damage: schemaProblemSummary(trialSchema, value) };
}

/**
 * Splits a line into its parsed head and the bytes of its body. Undefined unless the checksum matches and the head is
 * valid.
 */
function splitVerifiedLine(line: Buffer): { head: TrialHead; body: Buffer } | undefined {
  const keyAt = line.indexOf(CHECKSUM_KEY_BYTES);
  const comma = keyAt < 0 ? -1 : line.indexOf(COMMA, keyAt + CHECKSUM_KEY.length);
  const body = line.subarray(comma + 1);
  if (comma < 0 || line.toString("latin1", keyAt + CHECKSUM_KEY.length, comma) !== `${crc32(body)}`) return undefined;
  const head = parseWithRounding(trialHeadSchema, tryParseJson(`${line.toString("utf8", 0, keyAt)}}`));
  return head.success ? { head: head.data, body } : undefined;
}

export function decodeHead(line: Buffer): Decoded<TrialHead> {
  const parts = splitVerifiedLine(line);
  if (parts) return { trial: parts.head };
  const whole = decodeTrial(line);
  // Callers keep heads, which must not hold on to transcripts.
  return "trial" in whole ? { trial: trialHeadSchema.parse(whole.trial) } : whole;
}

export type HeadWithFindings = TrialHead & Pick<Trial, "findings">;

const findingsSchema = trialBodySchema.pick({ findings: true });

/** Decodes the head, and the findings of a failure. Findings come first in the body, so the rest of it is skipped. */
export function decodeFindings(line: Buffer): Decoded<HeadWithFindings> {
  const parts = splitVerifiedLine(line);
  if (parts && parts.head.verdict !== "fail") return { trial: Object.assign(parts.head, { findings: [] }) };
  if (parts) {
    // If a finding's row contains this same text, the part before it isn't valid JSON, and the line is parsed in full
    // below.
    const end = parts.body.indexOf(',"rubrics":');
    const value = tryParseJson(`{${parts.body.toString("utf8", 0, Math.max(end, 0))}}`);
    const start = deeperThan(value, MAX_SAVED_DEPTH) ? undefined : findingsSchema.safeParse(value).data;
    if (start) return { trial: Object.assign(parts.head, start) };
  }
  const whole = decodeTrial(line);
  return "trial" in whole
    ? { trial: { ...trialHeadSchema.parse(whole.trial), findings: whole.trial.findings } }
    : whole;
}
