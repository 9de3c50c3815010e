import { didYouMean, InputError } from "../errors/index.js";
import type { Api } from "./model-config.js";

/** A provider's defaults: where it is, which API it speaks and where its key is found. */
interface Provider {
  readonly baseUrl?: string;
  /** For a host whose URL holds a region: the variables that may name it, and the URL for one. */
  readonly regional?: { readonly env: readonly string[]; baseUrl(region: string): string };
  /** Default: chat. */
  readonly api?: Api;
  readonly baseUrlEnv?: string;
  /** The variables that may hold the key. The first that is set is used. */
  readonly keyEnv: readonly string[];
  /** The operator runs the server, so it needs no key and has no list price. */
  readonly selfHosted?: boolean;
  /** The provider's id in the price list. */
  readonly priceList?: string;
}

const PROVIDERS = {
  openai: {
    baseUrl: "https://api.openai.com/v1",
    baseUrlEnv: "OPENAI_BASE_URL",
    keyEnv: ["OPENAI_API_KEY"],
    priceList: "openai",
  },
  azure: { baseUrlEnv: "AZURE_OPENAI_ENDPOINT", keyEnv: ["AZURE_OPENAI_API_KEY"], priceList: "azure" },
  anthropic: {
    baseUrl: "https://api.anthropic.com",
    baseUrlEnv: "ANTHROPIC_BASE_URL",
    keyEnv: ["ANTHROPIC_API_KEY"],
    priceList: "anthropic",
    api: "messages",
  },
  bedrock: {
    regional: {
      env: ["AWS_REGION", "AWS_DEFAULT_REGION"],
      baseUrl: (region) => `https://bedrock-mantle.${region}.api.aws/anthropic`,
    },
    keyEnv: ["AWS_BEARER_TOKEN_BEDROCK"],
    priceList: "aws",
    api: "messages",
  },
  vertex: {
    regional: { env: ["CLOUD_ML_REGION"], baseUrl: (region) => `https://${vertexHost(region)}.googleapis.com/v1` },
    keyEnv: ["VERTEX_ACCESS_TOKEN"],
    priceList: "google",
    api: "messages",
  },
  openrouter: { baseUrl: "https://openrouter.ai/api/v1", keyEnv: ["OPENROUTER_API_KEY"], priceList: "openrouter" },
  gemini: {
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    keyEnv: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    priceList: "google",
  },
  ollama: {
    baseUrl: "http://127.0.0.1:11434",
    baseUrlEnv: "OLLAMA_HOST",
    keyEnv: ["OLLAMA_API_KEY"],
    selfHosted: true,
  },
  // OPENAI_API_KEY is left out on purpose, so that a cloud key is never sent to an arbitrary server.
  local: { baseUrlEnv: "LOCAL_BASE_URL", keyEnv: ["LOCAL_API_KEY"], selfHosted: true },
} satisfies Record<string, Provider>;

function vertexHost(region: string): string {
  if (region === "global") return "aiplatform";
  return region === "us" || region === "eu" ? `aiplatform.${region}.rep` : `${region}-aiplatform`;
}

type ProviderName = keyof typeof PROVIDERS;

/** A parsed `provider/name`, with that provider's defaults. */
export interface ModelName {
  readonly provider: ProviderName;
  readonly name: string;
  readonly providerDefaults: Provider;
}

/** Goes by the model's name, since gateways and other vendors' servers speak Anthropic's API too. */
export const isClaude = ({ name }: ModelName): boolean => /claude/i.test(name);

export function parseModelName(model: string): ModelName {
  const known = Object.keys(PROVIDERS) as ProviderName[];
  const slash = model.indexOf("/");
  const name = model.slice(slash + 1).trim();
  if (slash < 1 || !name) {
    throw new InputError("bad_model", `Write the model "${model}" as provider/name. Providers: ${known.join(", ")}.`);
  }
  const prefix = model.slice(0, slash).trim();
  const provider = known.find((candidate) => candidate === prefix);
  if (!provider) {
    throw new InputError("unknown_provider", `Unknown provider "${prefix}" in "${model}".${didYouMean(prefix, known)}`);
  }
  return { provider, name, providerDefaults: PROVIDERS[provider] };
}
