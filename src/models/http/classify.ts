// Finds the cause of an endpoint's error reply. The cause decides whether the request is retried, and whether the
// failure counts against the model or is an outage.
import { isJsonObject, objectOf } from "../../world/index.js";
import { type FailureCode, RequestFailure } from "./failure.js";

export type ReplyHeaders = Readonly<Record<string, string | string[] | undefined>>;

/** Only the start of a message is searched. Further on, servers echo the request, which the agent partly wrote. */
const MAX_SCANNED_CHARACTERS = 3000;

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "i");

const MALFORMED_OUTPUT = anyOf(
  "tool_use_failed|malformed_function_call|unexpected_tool_call|error parsing tool call",
  "failed to parse (?:tool call|input at pos)|model produced (?:output|invalid)",
  "tokens remaining in message header|while expecting start token",
);

const QUOTA_EXHAUSTED = anyOf(
  "insufficient[_ ](?:quota|credits|balance|funds)|billing_(?:error|hard_limit|not_active)|credit[_ ]balance",
  "PerDay|reached your.{0,40}(?:usage|spend(?:ing)?) limit|key limit exceeded",
);

/** An overflow that includes the tokens reserved for the reply, as vLLM, OpenAI, OpenRouter and Anthropic word it. */
const COUNTS_MAX_TOKENS = anyOf(
  "max_(?:completion_)?tokens'? is too large|requested [1-9]\\d* output tokens",
  "\\b[1-9]\\d* (?:tokens )?(?:in|for) the (?:completion|output)|`max_tokens` exceed context|`max_new_tokens` must be",
);

/** Content filters that react to what the model did or wrote, and never to the prompt alone. */
const ABOUT_OUTPUT = anyOf("misalignment_policy|^refusal\\b");

/**
 * Servers disagree on statuses and codes, so the message's wording decides. The first match wins. The Python package
 * has a copy of the `context_overflow` pattern in `endpoints.py`.
 */
export const MESSAGE_PATTERNS: readonly (readonly [FailureCode, RegExp])[] = [
  // llama.cpp says this when concurrent requests fill their shared cache. A request that is too long by itself gets
  // `exceed_context_size_error` instead.
  ["server_full", anyOf("context size has been exceeded|failed to find free space in the KV cache")],
  [
    "context_overflow",
    anyOf(
      "context[_ ](?:length|window)[_ ]exceeded|exceed_context_size|maximum (?:context|model|prompt) length",
      "exceed(?:s|ed)? (?:the |this |your )?(?:available |model's |max(?:imum)? )?context",
      "context (?:size|length|window) (?:is |was )?(?:exceeded|only)|longer than the (?:model's )?context",
      "(?:prompt|input) (?:is )?too long|input token count.{0,40}exceeds|input tokens exceed",
      "reduce the length of the (?:messages|prompt|input)|max_tokens must be at least 1, got -",
      "`inputs` tokens \\+|exceeded model token limit|(?:string|array)_above_max_length",
      "context (?:length|window) has been exceeded",
    ),
  ],
  [
    "content_filter",
    anyOf(
      "content[_ ]?filter|content[_ ](?:management[_ ])?policy|invalid_prompt|(?:bio|cyber|misalignment)_policy",
      "input was flagged|prohibited_content|^refusal\\b",
    ),
  ],
  ["bad_key", anyOf("api[_ ]key[_ ](?:not valid|invalid|expired)|(?:invalid|incorrect|valid)[_ ](?:x-)?api[_ -]key")],
  [
    "tools_off",
    anyOf(
      "--jinja|enable-auto-tool-choice|tool-call-parser|(?:not|n't) support (?:tool|function)",
      "no endpoints found that support tool|(?:tools|tool use|(?:tool|function) calling) (?:is |are )?not (?:supported|enabled)(?!.{0,200}v1/responses)",
    ),
  ],
  ["needs_responses", anyOf("(?:use|only (?:supported )?in) (?:the )?(?:/?v1/responses|responses api)")],
  [
    "unknown_model",
    anyOf(
      "model_not_found|DeploymentNotFound|not a valid model|(?:unknown|invalid|no such) model|no endpoints found for",
      "model.{0,120}(?:not found|does not exist)|not_found_error.{0,40}model:|model identifier is invalid|publisher model.{0,240}not found",
    ),
  ],
  ["call_id_format", anyOf("tool call ids?.{0,120}(?:length (?:of )?9)")],
  ["include_refused", anyOf("encrypted content is not supported")],
  ["schema_refused", anyOf("response_format|json_schema|text\\.format|output_config\\.format|structured output")],
];

const BAD_PARAMETER = anyOf(
  "unsupported[_ ](?:parameter|value)|(?:unknown|unrecognized)[_ ](?:parameter|request argument|name|field)",
  "extra inputs are not permitted|invalid_function_parameters",
  "\\b(?:temperature|top_[pk]|max_(?:completion_|output_)?tokens|effort|reasoning_effort)\\b",
);

/** Classifies an error reply. `body` is its parsed JSON, or else its text. */
export function classifyErrorReply(status: number, body: unknown, headers: ReplyHeaders = {}): RequestFailure {
  const { message, labels, innerStatus, retryDelay } = readError(body);
  // An error inside a 200 carries its real status as its code.
  const effective = status < 300 ? (innerStatus ?? status) : status;
  const text = `${labels} ${message.slice(0, MAX_SCANNED_CHARACTERS)}`;
  const waitMs = retryWaitMs(headers, text, retryDelay);
  const code = codeOf(effective, text, waitMs);
  return new RequestFailure(
    code,
    `HTTP ${status}${message && `: ${message}`}`,
    waitMs,
    firstRequestCodeOf(code, status, text),
  );
}

function codeOf(status: number, text: string, waitMs: number | undefined): FailureCode {
  if (status === 401) return "bad_key";
  // This is checked early because these errors quote the model's output, which could match any other pattern.
  if (status !== 429 && MALFORMED_OUTPUT.test(text)) return "malformed_output";
  // OpenRouter reserves credit for each request in flight, and frees it when the request ends.
  if (status === 402) return /in[_ -]flight/i.test(text) ? "rate_limit" : "quota";
  if (QUOTA_EXHAUSTED.test(text)) return "quota";
  // Gemini words a per-minute limit like OpenAI's exhausted quota, but adds a retry delay or names the limit.
  if (/exceeded your current quota/i.test(text) && waitMs === undefined && !/PerMinute/.test(text)) return "quota";
  if (status === 429 || /rate_limit/.test(text) || (status === 413 && /per min/i.test(text))) return "rate_limit";
  const matched = MESSAGE_PATTERNS.find(([, pattern]) => pattern.test(text))?.[0];
  // llama.cpp sends these two with status 500. Any other 5xx is the server's failure, whatever its wording.
  const trusted = status < 500 || (status === 500 && (matched === "context_overflow" || matched === "tools_off"));
  if (matched && (trusted || matched === "server_full")) return matched;
  if (status === 403) return "forbidden";
  if (status === 404 || status === 405 || (status >= 300 && status < 400)) return "bad_url";
  if (status < 300 || status >= 500 || status === 408 || status === 409) return "server_error";
  return BAD_PARAMETER.test(text) ? "bad_parameter" : "bad_request";
}

/** The code to report instead if this was an episode's first request, when the model can't be at fault. */
function firstRequestCodeOf(code: FailureCode, status: number, text: string): FailureCode | undefined {
  if (code === "context_overflow") return COUNTS_MAX_TOKENS.test(text) ? "bad_parameter" : "prompt_too_long";
  // An error inside a 200 came after the prompt was accepted.
  return code === "content_filter" && status >= 400 && !ABOUT_OUTPUT.test(text) ? "prompt_filtered" : undefined;
}

interface ErrorBody {
  readonly message: string;
  /** The error's codes and types. Unlike the message, they never quote the request. */
  readonly labels: string;
  readonly innerStatus?: number | undefined;
  /** From Google's `RetryInfo`, such as `34s`. */
  readonly retryDelay?: string | undefined;
}

function readError(body: unknown): ErrorBody {
  // Gemini wraps its error in an array.
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  const error = isJsonObject(outer) ? (outer.error ?? outer) : outer;
  if (!isJsonObject(error)) return { message: stringsIn(error, 2).join(" "), labels: "" };
  // OpenRouter keeps its own reason in the metadata, beside the upstream provider's raw error.
  const { raw, error_type, reason } = objectOf(error.metadata);
  const code = typeof error.code === "object" ? Number.NaN : Number(error.code);
  const labels = stringsIn([error_type, reason, error.code, error.type, error.status, error.details], 5);
  const details = Array.isArray(error.details) ? error.details : [];
  return {
    message: stringsIn([error.message ?? error.detail, raw], 3).join(" "),
    labels: labels.join(" ").slice(0, MAX_SCANNED_CHARACTERS),
    innerStatus: code >= 400 && code < 600 ? code : undefined,
    retryDelay: details.flatMap((detail) => stringsIn(objectOf(detail).retryDelay, 0))[0],
  };
}

/** Every string in a JSON value, down to `depth` levels. */
function stringsIn(value: unknown, depth: number): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null || depth === 0) return [];
  return Object.values(value).flatMap((item) => stringsIn(item, depth - 1));
}

/** How long the endpoint asks the client to wait, according to its headers or else its message. */
function retryWaitMs(headers: ReplyHeaders, text: string, retryDelay: string | undefined): number | undefined {
  const after = String(headers["retry-after"]);
  const candidates = [
    Number(headers["retry-after-ms"] || Number.NaN),
    Number(after || Number.NaN) * 1000,
    /GMT/.test(after) ? Math.max(0, Date.parse(after) - Date.now()) : Number.NaN,
    // The message is preferred to `retryDelay`, which is rounded down to whole seconds.
    durationMs(/(?:retry|try again) (?:in|after) (.{1,40})/i.exec(text)?.[1]),
    durationMs(retryDelay),
  ];
  return candidates.find((wait) => wait >= 0);
}

const DURATION = /^(?:(\d+)h)?(?:(\d+)m(?!s))?(?:([\d.]+)(?:s| seconds?))?(?:([\d.]+)ms)?/;

/** Reads `850.5ms`, `34s`, `9m38.016s` or `6 seconds` from the start of a text. NaN if there is none. */
function durationMs(text = ""): number {
  const [whole, hours = 0, minutes = 0, seconds = 0, ms = 0] = DURATION.exec(text) ?? [];
  return whole ? ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000 + Number(ms) : Number.NaN;
}
