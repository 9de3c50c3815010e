// Clients for model endpoints: one `Model` interface over Chat Completions, Responses and Anthropic Messages, with
// retries, token counts and prices. This folder also decides whether a failed request is the model's fault or an
// outage.
export { deepMerge } from "./client.js";
export { createModel, type ModelOptions, WIRE_FORMATS } from "./create-model.js";
export { diagnoseModel, type ModelDiagnosis } from "./diagnose.js";
export { classifyErrorReply } from "./http/classify.js";
export {
  type EndpointOptions,
  endpointOf,
  type ModelEndpoint,
  probeEndpointOf,
  toModelError,
} from "./http/endpoint.js";
export { failureInfoOf, RequestFailure } from "./http/failure.js";
export { type RetryPolicy, withRetries } from "./http/retry.js";
export { EndpointSecrets } from "./http/secrets.js";
export { connectionFailure, dispatcherFor, readBody, transportTo } from "./http/transport.js";
export {
  type AssistantMessage,
  addUsage,
  type Completion,
  type Model,
  ModelError,
  type ModelMessage,
  type ModelRequest,
  NO_USAGE,
  type RequestStyle,
  UNKNOWN_USAGE,
  type Usage,
} from "./model.js";
export { type Api, type ModelConfig, modelConfigSchema } from "./model-config.js";
export { createEntryModel, type ModelEntry } from "./model-entry.js";
export { type Pricing, pricingOf } from "./pricing.js";
export { type ModelName, parseModelName } from "./providers.js";
export { hasUnparsedCall } from "./unparsed-call.js";
export { VERTEX_VERSION } from "./wire/anthropic-messages.js";
export { messageOfEvents } from "./wire/anthropic-stream.js";
export { chatCompletions } from "./wire/chat-completions.js";
export { readArguments } from "./wire/read-calls.js";
export { objectsIn, textOf, type WireReply, wireJson } from "./wire/wire-format.js";
