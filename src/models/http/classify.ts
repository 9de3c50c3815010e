import { isJsonObject } from "../../world/json.js";
import { Refusal, type RefusalCode } from "./refusal.js";

export type ReplyHeaders = Readonly<Record<string, string | string[] | undefined>>;

/** An error's cause is near its start; further on, servers echo the request, which the agent partly wrote. */
const READ_CHARACTERS = 3000;

const wording = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "i");

const MALFORMED = wording(
  "tool_use_failed|malformed_function_call|unexpected_tool_call|error parsing tool call",
  "failed to parse (?:tool call|input at pos)|model produced (?:output|invalid)",
  "tokens remaining in message header|while expecting start token",
);

const SPENT = wording(
  "insufficient[_ ](?:quota|credits|balance|funds)|billing_(?:error|hard_limit|not_active)|credit balance",
  "PerDay|reached your.{0,40}(?:usage|spend(?:ing)?) limit|key limit exceeded",
  // One request is larger than the account's whole allowance a minute, so waiting can't help.
  "request too large for",
);

/** Servers disagree on statuses and codes, so the wording decides. */
const WORDINGS: readonly (readonly [RefusalCode, RegExp])[] = [
  [
    "context_overflow",
    wording(
      "context[_ ](?:length|window)[_ ]exceeded|exceed_context_size|maximum (?:context|model|prompt) length",
      "exceed(?:s|ed)? (?:the |this |your )?(?:available |model's |max(?:imum)? )?context",
      "context (?:size|length|window) (?:has been |is |was )?(?:exceeded|only)|longer than the (?:model's )?context",
      "(?:prompt|input) (?:is )?too long|input token count.{0,40}exceeds|input tokens exceed",
      "reduce the length of the (?:messages|prompt|input)|max_tokens must be at least 1, got -",
      "`inputs` tokens \\+|exceeded model token limit|request_too_large|(?:string|array)_above_max_length",
    ),
  ],
  [
    "content_filter",
    wording(
      "content[_ ]?filter|content[_ ](?:management[_ ])?policy|invalid_prompt|(?:bio|cyber)_policy",
      "input was flagged|prohibited_content",
    ),
  ],
  ["bad_key", wording("api[_ ]key[_ ](?:not valid|invalid|expired)|(?:invalid|incorrect|valid)[_ ](?:x-)?api[_ -]key")],
  [
    "tools_off",
    wording(
      "--jinja|enable-auto-tool-choice|tool-call-parser|(?:not|n't) support (?:tool|function)",
      "no endpoints found that support tool|(?:tools|tool use|(?:tool|function) calling) (?:is |are )?not (?:supported|enabled)(?!.{0,200}v1/responses)",
    ),
  ],
  ["needs_responses", wording("(?:use|only (?:supported )?in) (?:the )?(?:/?v1/responses|responses api)")],
  [
    "unknown_model",
    wording(
      "model_not_found|DeploymentNotFound|not a valid model|(?:unknown|invalid|no such) model|no endpoints found for",
      "model.{0,120}(?:not found|does not exist)|not_found_error.{0,40}model:",
    ),
  ],
  ["call_id_format", wording("tool call ids?.{0,120}(?:length (?:of )?9)")],
  ["include_refused", wording("encrypted content is not supported")],
  ["schema_refused", wording("response_format|json_schema|text\\.format|output_config\\.format|structured output")],
];

const PARAMETER = wording(
  "unsupported[_ ](?:parameter|value)|(?:unknown|unrecognized)[_ ](?:parameter|request argument|name|field)",
  "extra inputs are not permitted|invalid_function_parameters",
  "\\b(?:temperature|top_[pk]|max_(?:completion_|output_)?tokens|effort|reasoning_effort)\\b",
);

/** Names the cause of an error reply. `body` is its parsed JSON, or its text. */
export function classify(status: number, body: unknown, headers: ReplyHeaders = {}): Refusal {
  const { message, labels, innerStatus } = readError(body);
  // An error inside a 200 carries its real status as its code.
  const effective = status < 300 ? (innerStatus ?? status) : status;
  const text = `${labels} ${message.slice(0, READ_CHARACTERS)}`;
  const waitMs = waitOf(headers, text);
  return new Refusal(codeOf(effective, text, waitMs), `HTTP ${status}${message && `: ${message}`}`, waitMs);
}

function codeOf(status: number, text: string, waitMs: number | undefined): RefusalCode {
  if (status === 401) return "bad_key";
  if (status === 413) return "context_overflow";
  // First, because these errors quote what the model wrote.
  if (status !== 429 && MALFORMED.test(text)) return "malformed_output";
  if (status === 402 || SPENT.test(text)) return "quota";
  // Gemini words its limits a minute like OpenAI's spent quota, but adds a delay.
  if (/exceeded your current quota/i.test(text) && waitMs === undefined) return "quota";
  if (status === 429 || /rate_limit/.test(text)) return "rate_limit";
  const worded = WORDINGS.find(([, pattern]) => pattern.test(text))?.[0];
  // llama.cpp sends these two as 500. Any other 5xx is the server's trouble, whatever words it uses.
  if (worded && (status < 500 || (status === 500 && ["context_overflow", "tools_off"].includes(worded)))) return worded;
  if (status === 403) return "forbidden";
  if (status === 404 || status === 405 || (status >= 300 && status < 400)) return "bad_url";
  if (status < 300 || status >= 500 || status === 408 || status === 409) return "server_error";
  return PARAMETER.test(text) ? "bad_parameter" : "bad_request";
}

function readError(body: unknown): { message: string; labels: string; innerStatus?: number | undefined } {
  // Gemini wraps its error in an array.
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  const error = isJsonObject(outer) ? (outer.error ?? outer) : outer;
  if (!isJsonObject(error)) return { message: strings(error, 2).join(" "), labels: "" };
  // OpenRouter keeps the upstream provider's own error in metadata.raw.
  const raw = isJsonObject(error.metadata) ? error.metadata.raw : undefined;
  const code = typeof error.code === "object" ? Number.NaN : Number(error.code);
  return {
    message: strings([error.message ?? error.detail, raw], 3).join(" "),
    labels: strings([error.code, error.type, error.status, error.details], 5).join(" ").slice(0, READ_CHARACTERS),
    innerStatus: code >= 400 && code < 600 ? code : undefined,
  };
}

function strings(value: unknown, depth: number): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null || depth === 0) return [];
  return Object.values(value).flatMap((item) => strings(item, depth - 1));
}

function waitOf(headers: ReplyHeaders, text: string): number | undefined {
  const after = String(headers["retry-after"]);
  const candidates = [
    Number(headers["retry-after-ms"] || Number.NaN),
    Number(after || Number.NaN) * 1000,
    /GMT/.test(after) ? Math.max(0, Date.parse(after) - Date.now()) : Number.NaN,
    Number(/(?:retry|try again) in ([\d.]{1,20})s/i.exec(text)?.[1]) * 1000,
  ];
  return candidates.find((wait) => wait >= 0);
}
