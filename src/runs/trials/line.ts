import { crc32 } from "node:zlib";
import { schemaProblemSummary } from "../../errors/index.js";
import { tryParseJson } from "../../files/index.js";
import { deeperThan, parseRounding, stringifyJson } from "../../world/index.js";
import { MAX_SAVED_DEPTH } from "../run-files.js";
import { type Trial, type TrialHead, trialBodySchema, trialHeadSchema, trialSchema } from "./trial.js";

// A line is one JSON object: the head's fields, `body_crc32`, then the body's fields. The checksum covers the bytes
// after its own comma. Where it holds, a reader of figures may skip the body; any other line is read in full.
// A bare quotation mark can't stand inside a JSON string, so no text in the head can imitate the mark.
const MARK = ',"body_crc32":';
const MARK_BYTES = Buffer.from(MARK);
const COMMA = 0x2c;

const BODY_FIELDS = Object.keys(trialBodySchema.shape) as (keyof Trial)[];

/** What a line holds, or why it holds no trial. */
export type Decoded<T> = { readonly trial: T } | { readonly damage: string };

/** The bulky fields, in the order in which a line has them. */
export function trialBody(trial: Trial): object {
  return Object.fromEntries(BODY_FIELDS.map((key) => [key, trial[key]]));
}

/** A longer body is not copied just to be written in one piece. */
const MAX_JOINED_BYTES = 2 ** 20;

/** The pieces of the line, with its newline. `bodyJson` is `trialBody` as JSON, from a caller that has it already. */
export function encodeTrial(trial: Trial, bodyJson: Buffer = Buffer.from(stringifyJson(trialBody(trial)))): Buffer[] {
  const head = stringifyJson(trialHeadSchema.parse(trial));
  const body = bodyJson.subarray(1);
  const pieces = [Buffer.from(`${head.slice(0, -1)}${MARK}${crc32(body)},`), body, Buffer.from("\n")];
  return body.length > MAX_JOINED_BYTES ? pieces : [Buffer.concat(pieces)];
}

export function decodeTrial(line: Buffer): Decoded<Trial> {
  const value = tryParseJson(line.toString().replace(/^\uFEFF/, ""));
  if (value === undefined) return { damage: "it is not JSON" };
  if (deeperThan(value, MAX_SAVED_DEPTH)) return { damage: "it nests too deeply" };
  const parsed = parseRounding(trialSchema, value);
  return parsed.success ? { trial: parsed.data } : { damage: schemaProblemSummary(trialSchema, value) };
}

/** The head of a line whose checksum holds, and the bytes of its body. */
function checkedParts(line: Buffer): { head: TrialHead; body: Buffer } | undefined {
  const mark = line.indexOf(MARK_BYTES);
  const comma = mark < 0 ? -1 : line.indexOf(COMMA, mark + MARK.length);
  const body = line.subarray(comma + 1);
  if (comma < 0 || line.toString("latin1", mark + MARK.length, comma) !== `${crc32(body)}`) return undefined;
  const head = parseRounding(trialHeadSchema, tryParseJson(`${line.toString("utf8", 0, mark)}}`));
  return head.success ? { head: head.data, body } : undefined;
}

export function decodeHead(line: Buffer): Decoded<TrialHead> {
  const parts = checkedParts(line);
  if (parts) return { trial: parts.head };
  const whole = decodeTrial(line);
  // Callers keep heads, which must not hold on to transcripts.
  return "trial" in whole ? { trial: trialHeadSchema.parse(whole.trial) } : whole;
}

export type HeadWithFindings = TrialHead & Pick<Trial, "findings">;

const findingsSchema = trialBodySchema.pick({ findings: true });

/** The head, and the findings if it is a failure. They open the body, so the rest of it can be skipped too. */
export function decodeFindings(line: Buffer): Decoded<HeadWithFindings> {
  const parts = checkedParts(line);
  if (parts && parts.head.verdict !== "fail") return { trial: Object.assign(parts.head, { findings: [] }) };
  if (parts) {
    // When a finding's own row holds this text, what stands before it is no whole JSON, and the line is read in full.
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
