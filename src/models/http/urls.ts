// Works out a model's URLs from its config, its provider's conventions and the environment.
import { InputError } from "../../errors/index.js";
import type { Api, ModelConfig } from "../model-config.js";
import type { ModelName } from "../providers.js";

export type Env = Readonly<Record<string, string | undefined>>;

export interface EndpointUrls {
  /** The URL of completion requests. It may hold credentials. */
  readonly url: URL;
  /** The URL of streamed requests, if it differs from `url`. */
  readonly streamUrl?: URL | undefined;
  /** A URL that checks the key with a GET, and costs no tokens. */
  readonly probeUrl: URL;
}

const ROUTES: Record<Api, string> = { chat: "/chat/completions", responses: "/responses", messages: "/messages" };

/**
 * Accepts a base URL as each provider's documentation writes it, or a whole request URL in its place. With `exact`, the
 * base URL is the request URL and is used unchanged.
 */
export function endpointUrlsOf(config: ModelConfig, model: ModelName, api: Api, env: Env, exact = false): EndpointUrls {
  const base = baseUrlOf(config, model, env);
  let root = base.pathname.replace(/\/+$/, "").replace(/\/(?:chat\/completions|responses|messages)$/, "");
  let route = ROUTES[api];
  const urlAt = (path: string): URL => Object.assign(new URL(base), { pathname: root + path, hash: "" });
  if (exact) return { url: base, probeUrl: urlAt("/models") };
  if (model.provider === "vertex") {
    const project = regionOrProject(config, env, ["ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"]);
    const region = regionOrProject(config, env, model.providerDefaults.regional?.env ?? []);
    const name = encodeURIComponent(model.name).replaceAll("%40", "@");
    const path = `/projects/${project}/locations/${region}/publishers/anthropic/models/${name}`;
    return {
      url: urlAt(`${path}:rawPredict`),
      streamUrl: urlAt(`${path}:streamRawPredict`),
      probeUrl: urlAt("/models"),
    };
  }
  if (api === "messages" || model.provider === "ollama") {
    if (!root.endsWith("/v1")) root += "/v1";
  } else if (model.provider === "azure") {
    if (config.api_version) base.searchParams.set("api-version", config.api_version);
    const dated = /^\d/.test(base.searchParams.get("api-version") ?? "");
    root = `${root.replace(/\/openai(?:\/v1|\/deployments\/[^/]+)?$/, "")}/openai${dated ? "" : "/v1"}`;
    if (dated && api === "chat") route = `/deployments/${encodeURIComponent(model.name)}${route}`;
  }
  if (config.api_version && api !== "messages" && model.provider !== "azure") {
    throw new InputError("bad_setting", `${config.model}: api_version is only for azure and the messages api.`);
  }
  // OpenRouter lists its models without a key, so that route would not check one.
  return { url: urlAt(route), probeUrl: urlAt(model.provider === "openrouter" ? "/key" : "/models") };
}

/** Reads the first of these variables that is set. The value goes into a URL, so its characters are restricted. */
function regionOrProject(config: ModelConfig, env: Env, variables: readonly string[]): string {
  const variable = variables.find((name) => env[name]?.trim());
  const value = (variable && env[variable]?.trim()) || "";
  if (/^[a-z\d-]+$/.test(value)) return value;
  const problem = variable ? `${variable} to hold only a-z, digits and dashes` : `${variables[0]} to be set`;
  throw new InputError("bad_setting", `${config.model} needs ${problem}.`);
}

function baseUrlOf(config: ModelConfig, { provider, providerDefaults }: ModelName, env: Env): URL {
  const fromEnv =
    config.base_url === undefined && providerDefaults.baseUrlEnv ? env[providerDefaults.baseUrlEnv]?.trim() : undefined;
  let text = config.base_url?.trim() ?? (fromEnv || providerDefaults.baseUrl);
  text ??= providerDefaults.regional?.baseUrl(regionOrProject(config, env, providerDefaults.regional.env));
  if (text === undefined) {
    const variable = providerDefaults.baseUrlEnv ? `, or set ${providerDefaults.baseUrlEnv}` : "";
    throw new InputError(
      "missing_base_url",
      `${config.model} needs a base URL: give --base-url or base_url${variable}.`,
    );
  }
  // OLLAMA_HOST is a bare host, with or without a port.
  if (provider === "ollama" && fromEnv && !text.includes("://")) {
    text = `http://${text}${/:\d+$/.test(text) ? "" : ":11434"}`;
  }
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  // The error doesn't quote the URL, which may hold a key.
  const source = fromEnv ? providerDefaults.baseUrlEnv : "The base URL";
  throw new InputError("bad_url", `${source} for ${config.model} is not a URL such as http://127.0.0.1:8080/v1.`);
}
