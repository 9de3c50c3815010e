// The ways in which a request to a model can fail, with the owner, summary and advice for each.
import type { ModelErrorKind } from "../model.js";

interface FailureInfo {
  readonly kind: ModelErrorKind;
  /** The same request may succeed later. */
  readonly retryable?: true;
  readonly summary: string;
  readonly advice?: string;
}

/** The keys are `ModelError`'s codes. */
export const FAILURES = {
  context_overflow: { kind: "context", summary: "the conversation no longer fits the model" },
  content_filter: { kind: "output", summary: "a content filter stopped the reply" },
  malformed_output: { kind: "output", summary: "the server could not read what the model wrote" },
  prompt_too_long: {
    kind: "outage",
    summary: "the scenario's prompt and tools alone don't fit the model",
    advice: "Raise the server's context size.",
  },
  prompt_filtered: {
    kind: "outage",
    summary: "a content filter refused the scenario's own prompt",
    advice: "Relax the filter, or leave the task out.",
  },
  bad_key: { kind: "fatal", summary: "the key was refused" },
  forbidden: { kind: "fatal", summary: "the key may not use this model or endpoint" },
  quota: { kind: "fatal", summary: "the account's quota or credit is spent", advice: "Top it up, then resume." },
  unknown_model: {
    kind: "fatal",
    summary: "the endpoint has no such model",
    advice: "Check the name after the slash.",
  },
  bad_url: { kind: "fatal", summary: "there is no model API at this URL", advice: "Most base URLs end in /v1." },
  bad_certificate: {
    kind: "fatal",
    summary: "no TLS connection could be made",
    advice: "Check http against https, or name your CA in tls.ca_file.",
  },
  tools_off: {
    kind: "fatal",
    summary: "the server has tool calling off for this model",
    advice: "llama-server needs --jinja; vLLM needs --enable-auto-tool-choice and --tool-call-parser.",
  },
  needs_responses: {
    kind: "fatal",
    summary: "this needs the Responses API",
    advice: 'Give --api responses, or set "api: responses".',
  },
  bad_parameter: { kind: "fatal", summary: "the model refuses a parameter", advice: "Change it in the config." },
  call_id_format: { kind: "outage", summary: "the server refuses the form of a call id" },
  schema_refused: { kind: "outage", summary: "the server takes no response schema" },
  include_refused: { kind: "outage", summary: "the model has no encrypted reasoning" },
  bad_request: { kind: "outage", summary: "the request was refused" },
  rate_limit: { kind: "outage", retryable: true, summary: "rate limited", advice: "Lower the concurrency." },
  server_full: {
    kind: "outage",
    retryable: true,
    summary: "the requests in flight have filled the context that they share",
    advice: "Lower the concurrency, or give llama-server --parallel N and N times the --ctx-size.",
  },
  server_error: { kind: "outage", retryable: true, summary: "the server failed" },
  bad_reply: { kind: "outage", retryable: true, summary: "the reply holds no completion" },
  unreachable: { kind: "outage", retryable: true, summary: "unreachable", advice: "Check the URL and the server." },
  timeout: {
    kind: "outage",
    retryable: true,
    summary: "no reply in time",
    advice: 'Raise "timeout" for a slow model.',
  },
} as const satisfies Record<string, FailureInfo>;

export type FailureCode = keyof typeof FAILURES;

export const failureInfoOf = (code: FailureCode): FailureInfo => FAILURES[code];

/**
 * One failed attempt at a request. Its message is the provider's own and may hold secrets, so it must go through
 * `toModelError` before it is shown.
 */
export class RequestFailure extends Error {
  constructor(
    readonly code: FailureCode,
    detail: string,
    /** How long the endpoint asked us to wait. */
    readonly waitMs?: number,
    /** The code to report for an episode's first request, where the failure can't be the model's fault. */
    readonly firstRequestCode?: FailureCode,
  ) {
    super(detail);
  }
}
