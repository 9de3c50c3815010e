import { InputError } from "../errors/input-error.js";
import { clientOf, merge } from "./client.js";
import { type EndpointOptions, endpointOf } from "./http/endpoint.js";
import type { Model } from "./model.js";
import type { Api, ModelConfig } from "./model-config.js";
import { pricingOf } from "./pricing.js";
import { parseModelName } from "./providers.js";
import { anthropicMessages } from "./wire/anthropic-messages.js";
import { chatCompletions } from "./wire/chat-completions.js";
import { responses } from "./wire/responses.js";
import type { WireFormat } from "./wire/wire-format.js";

export interface ModelOptions extends EndpointOptions {
  /** Gets one line for each kind of trouble that doesn't stop a request. Default: `process.emitWarning`. */
  readonly warn?: ((message: string) => void) | undefined;
}

const FORMATS: Record<Api, WireFormat> = { chat: chatCompletions, responses, messages: anthropicMessages };

/** A client for one model. Sends nothing yet; throws `InputError` for whatever can be seen to be wrong already. */
export function createModel(config: ModelConfig, options: ModelOptions = {}): Model {
  const name = parseModelName(config.model);
  const api = config.api ?? (name.provider === "anthropic" ? "messages" : "chat");
  const format = FORMATS[api];
  const lacking = format.lacks.find((key) => config[key] !== undefined);
  if (lacking) throw new InputError("bad_setting", `${config.model}: the ${api} api has no ${lacking}. Remove it.`);

  const id = config.label ?? config.model;
  const target = { ...name, config };
  const endpoint = endpointOf(config, name, api, options);
  const parameters = merge(format.parameters({ ...target, quirks: new Set() }), config.extra_body ?? {});
  const pricing = pricingOf(config, name);
  if (config.priced_as && !pricing.settings) {
    throw new InputError("bad_setting", `${config.model}: the price list has no "${config.priced_as}". Give prices.`);
  }

  // Timeouts and retries are left out: they change no reply, so a resumed run may change them.
  const settings = merge(
    { model: config.model, api, url: endpoint.shown, prices: pricing.settings },
    {
      api_version: config.api_version,
      parameters: endpoint.secrets.withhold(merge(parameters, { parallel_tool_calls: config.parallel_tool_calls })),
      headers: config.headers && Object.keys(config.headers).sort(),
    },
  );
  const warn = options.warn ?? ((message: string): void => process.emitWarning(message));
  return { id, settings, ...clientOf({ id, api, format, target, parameters, endpoint, pricing, warn }) };
}
