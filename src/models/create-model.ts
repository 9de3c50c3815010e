import { InputError } from "../errors/index.js";
import { objectOf } from "../world/index.js";
import { createClient, deepMerge } from "./client.js";
import { type EndpointOptions, endpointOf } from "./http/endpoint.js";
import { type Model, ModelError } from "./model.js";
import type { Api, ModelConfig } from "./model-config.js";
import { FALLBACK_MAX_TOKENS } from "./output-limit.js";
import { pricingOf } from "./pricing.js";
import { parseModelName } from "./providers.js";
import { anthropicMessages } from "./wire/anthropic-messages.js";
import { chatCompletions } from "./wire/chat-completions.js";
import { responses } from "./wire/responses.js";
import type { WireFormat } from "./wire/wire-format.js";

export interface ModelOptions extends EndpointOptions {
  /**
   * Receives a one-line warning for each kind of problem that doesn't fail a request. Default: `process.emitWarning`.
   */
  readonly warn?: ((message: string) => void) | undefined;
}

export const WIRE_FORMATS: Record<Api, WireFormat> = { chat: chatCompletions, responses, messages: anthropicMessages };

/**
 * Creates a client for one model without sending anything. Throws `InputError` for a config that is visibly wrong.
 * Unless the config names an `api`, the client switches to Responses if the endpoint accepts tools only there.
 */
export function createModel(config: ModelConfig, options: ModelOptions = {}): Model {
  const warn = options.warn ?? ((message: string): void => process.emitWarning(message));
  const clientWith = (choices: Partial<ModelConfig>): Model =>
    createFixedApiModel({ ...config, ...choices }, options, warn);
  const original = clientWith({});
  const fitsResponses = responses.unsupportedKeys.every((key) => config[key] === undefined);
  const maySwitch = !config.api && !options.exactUrl && original.settings.api === "chat" && fitsResponses;
  let current = original;
  return {
    id: original.id,
    get settings() {
      return current.settings;
    },
    probe: () => current.probe(),
    async complete(request) {
      const client = current;
      try {
        return await client.complete(request);
      } catch (error) {
        const needsResponses = error instanceof ModelError && error.code === "needs_responses";
        if (!needsResponses || !maySwitch || client !== original || !request.tools?.length) throw error;
        if (current === original) {
          current = clientWith({ api: "responses" });
          warn(`${original.id} takes no tools on Chat Completions; using the Responses API.`);
        }
        return current.complete(request);
      }
    },
    adoptSettings({ api, parameters }) {
      if (maySwitch && api === "responses") current = clientWith({ api });
      // Runs saved by earlier versions record this limit for every Messages model whose config set none.
      const hadFallback = api === "messages" && objectOf(parameters).max_tokens === FALLBACK_MAX_TOKENS;
      if (hadFallback && config.max_tokens === undefined) current = clientWith({ max_tokens: FALLBACK_MAX_TOKENS });
    },
  };
}

/** Creates a client that stays on one API. */
function createFixedApiModel(config: ModelConfig, options: ModelOptions, warn: (message: string) => void): Model {
  const name = parseModelName(config.model);
  const api = config.api ?? name.providerDefaults.api ?? "chat";
  if (api !== "messages" && (name.provider === "bedrock" || name.provider === "vertex")) {
    const advice = "For its other APIs, use the provider local with a base URL.";
    throw new InputError("bad_setting", `${config.model}: ${name.provider} stands for the messages api. ${advice}`);
  }
  const format = WIRE_FORMATS[api];
  const unsupportedKey = format.unsupportedKeys.find((key) => config[key] !== undefined);
  if (unsupportedKey)
    throw new InputError("bad_setting", `${config.model}: the ${api} api has no ${unsupportedKey}. Remove it.`);

  const id = config.label ?? config.model;
  const target = { ...name, config };
  const endpoint = endpointOf(config, name, api, options);
  const parameters = deepMerge(format.parameters({ ...target, quirks: new Set() }), config.extra_body ?? {});
  const pricing = pricingOf(config, name);
  if (config.priced_as && !pricing.settings) {
    throw new InputError("bad_setting", `${config.model}: the price list has no "${config.priced_as}". Give prices.`);
  }

  // Timeouts, retries and caching are not recorded. They don't affect replies, so a resumed run may change them.
  const settings = deepMerge(
    { model: config.model, api, url: endpoint.displayUrl, prices: pricing.settings },
    {
      api_version: config.api_version,
      coerce_arguments: config.coerce_arguments || undefined,
      parameters: endpoint.secrets.redactFields(
        deepMerge(parameters, { parallel_tool_calls: config.parallel_tool_calls }),
      ),
      headers: config.headers && Object.keys(config.headers).sort(),
    },
  );
  return { id, settings, ...createClient({ id, api, format, target, parameters, endpoint, pricing, warn }) };
}
