import { createRequire } from "node:module";
import type * as PriceList from "@pydantic/genai-prices";
import type { JsonObject } from "../world/index.js";
import type { ModelConfig, Prices } from "./model-config.js";
import type { ModelName } from "./providers.js";
import type { TokenCounts } from "./wire/wire-format.js";

export interface Pricing {
  /** The prices for a run's manifest; null when there are none. */
  readonly settings: JsonObject | null;
  /** US dollars; null when the price or the token counts are unknown. */
  costOf(tokens: TokenCounts): number | null;
}

/** Prices come from the config, or else from what OpenRouter says it charged, or else from the genai-prices list. */
export function pricingOf(config: ModelConfig, { provider, name, providerDefaults }: ModelName): Pricing {
  const { prices } = config;
  if (prices) return { settings: { source: "config", ...prices }, costOf: (tokens) => costAtPrices(tokens, prices) };
  const listed =
    providerDefaults.priceList || config.priced_as
      ? listPricing(config.priced_as ?? name, providerDefaults.priceList)
      : null;
  return {
    settings: listed?.settings ?? null,
    costOf: (tokens) => (provider === "openrouter" ? tokens.charged : null) ?? listed?.costOf(tokens) ?? null,
  };
}

function costAtPrices(tokens: TokenCounts, prices: Prices): number | null {
  if (Object.values(prices).every((price) => !price)) return 0;
  if (tokens.input === null || tokens.output === null) return null;
  const { read, written } = cachedTokens(tokens, tokens.input);
  const input =
    (tokens.input - read - written) * prices.input +
    read * (prices.cached_input ?? prices.input) +
    written * (prices.cache_write ?? prices.input);
  return (input + tokens.output * prices.output) / 1e6;
}

function listPricing(name: string, providerId: string | undefined): Pricing | null {
  // Loaded on first use: the list is large, and most commands price nothing. It is never updated over the network.
  const { calcPrice } = createRequire(import.meta.url)("@pydantic/genai-prices") as typeof PriceList;
  const found = calcPrice({}, name, { providerId });
  if (!found) return null;
  const { model, model_price: prices } = found;
  return {
    settings: { source: "genai-prices", model: model.id, ...(JSON.parse(JSON.stringify(prices)) as JsonObject) },
    costOf(tokens) {
      if (tokens.input === null || tokens.output === null) return null;
      const { read, written } = cachedTokens(tokens, tokens.input);
      const usage = {
        input_tokens: tokens.input,
        cache_read_tokens: read,
        cache_write_tokens: written,
        cache_write_1h_tokens: Math.min(tokens.longCacheWrite ?? 0, written),
        output_tokens: tokens.output,
      };
      return calcPrice(usage, name, { providerId })?.total_price ?? null;
    },
  };
}

/** The input tokens that were read from and written to the cache, capped at the input in case the server miscounts. */
function cachedTokens({ cachedInput, cacheWrite }: TokenCounts, input: number): { read: number; written: number } {
  const read = Math.min(cachedInput ?? 0, input);
  return { read, written: Math.min(cacheWrite ?? 0, input - read) };
}
