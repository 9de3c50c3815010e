// A model's endpoint: its URLs, key, headers and TLS files, and error messages that name it without leaking a secret.
import { readFileSync } from "node:fs";
import { unescape as percentDecode } from "node:querystring";
import { createSecureContext, type SecureContextOptions } from "node:tls";
import { InputError, messageOf } from "../../errors/index.js";
import { ModelError, type Usage } from "../model.js";
import type { Api, ModelConfig } from "../model-config.js";
import type { ModelName } from "../providers.js";
import { failureInfoOf, RequestFailure } from "./failure.js";
import { EndpointSecrets } from "./secrets.js";
import { type EndpointUrls, type Env, endpointUrlsOf } from "./urls.js";

export interface EndpointOptions {
  /** Default: `process.env`. */
  readonly env?: Env | undefined;
  /** Used in place of the key's variable. */
  readonly apiKey?: string | undefined;
  /** Returns a bearer token to use in place of a key. It is called before every request, so it should cache. */
  readonly bearer?: (() => Promise<string>) | undefined;
  /** Sends no key, whatever the environment holds. Default: false. */
  readonly keyless?: boolean | undefined;
  /** `base_url` is the whole request URL, and is used unchanged. Default: false. */
  readonly exactUrl?: boolean | undefined;
}

export interface ModelEndpoint extends EndpointUrls {
  /** The URL without its credentials or query, which is safe to print and to record. */
  readonly displayUrl: string;
  /** Where the key came from, for messages. */
  readonly keySource: string;
  readonly secrets: EndpointSecrets;
  readonly env: Env;
  readonly tls: TlsFiles;
  headers(): Promise<Record<string, string>>;
}

/** The version that every Messages server supports. Later versions take the key as a bearer token. */
const ANTHROPIC_VERSION = "2023-06-01";

const AUTH_HEADERS = ["authorization", "api-key", "x-api-key"];

/** Works out where a model's requests go and how they are authorised. It reads the TLS files and sends nothing. */
export function endpointOf(config: ModelConfig, model: ModelName, api: Api, options: EndpointOptions): ModelEndpoint {
  const { env = process.env, apiKey, bearer } = options;
  const secrets = new EndpointSecrets();
  const urls = endpointUrlsOf(config, model, api, env, options.exactUrl);
  const extraHeaders = { ...urlCredentials(urls.url, secrets), ...configHeaders(config, env, secrets) };

  const variables = config.api_key_env ? [config.api_key_env] : model.providerDefaults.keyEnv;
  const variable = variables.find((name) => env[name]?.trim()) ?? variables[0] ?? "";
  // A key pasted into api_key_env must not be printed as if it were a name.
  const variableLabel = /^[A-Z_][A-Z\d_]*$/.test(variable) ? variable : "the variable that api_key_env names";
  const keySource = bearer ? "the credential" : apiKey ? "the configured key" : variableLabel;
  const key = bearer || options.keyless ? undefined : (apiKey || env[variable])?.trim();
  const keyIsOptional =
    !config.api_key_env && (model.providerDefaults.selfHosted || AUTH_HEADERS.some((name) => name in extraHeaders));
  if (!(key || bearer || options.keyless || keyIsOptional))
    throw new InputError("missing_key", `${config.model} needs a key: set ${variableLabel}.`);

  // Vertex takes the version in the body.
  const version =
    api === "messages" && model.provider !== "vertex" ? (config.api_version ?? ANTHROPIC_VERSION) : undefined;
  const staticHeaders: Record<string, string> = { "content-type": "application/json", "user-agent": "afterstate" };
  if (version) staticHeaders["anthropic-version"] = version;
  if (key) {
    secrets.add(checkedHeaderValue(key, `${config.model}: ${keySource}`));
    if (version === ANTHROPIC_VERSION && model.provider !== "bedrock") staticHeaders["x-api-key"] = key;
    else if (model.provider === "azure" && !version) staticHeaders["api-key"] = key;
    else staticHeaders.authorization = `Bearer ${key}`;
  }
  Object.assign(staticHeaders, extraHeaders);

  async function headers(): Promise<Record<string, string>> {
    if (!bearer) return staticHeaders;
    try {
      const token = checkedHeaderValue((await bearer()).trim(), "the token");
      secrets.add(token);
      return { ...staticHeaders, authorization: `Bearer ${token}` };
    } catch (error) {
      throw new RequestFailure("bad_key", `no token could be had: ${messageOf(error)}`);
    }
  }

  const displayUrl = urls.url.origin + secrets.hide(urls.url.pathname);
  return { ...urls, displayUrl, keySource, secrets, env, tls: readTlsFiles(config), headers };
}

/** A copy of the endpoint whose error messages name the probe's URL. */
export function probeEndpointOf(endpoint: ModelEndpoint): ModelEndpoint {
  const { probeUrl, secrets } = endpoint;
  return { ...endpoint, displayUrl: `GET ${probeUrl.origin}${secrets.hide(probeUrl.pathname)}` };
}

/** Registers the URL's query values as secrets, and turns its user and password into a Basic authorization header. */
function urlCredentials(url: URL, secrets: EndpointSecrets): Record<string, string> {
  for (const [name, value] of url.searchParams) if (name !== "api-version") secrets.add(value || name);
  if (!url.username && !url.password) return {};
  const parts = [url.username, url.password].map((part) => percentDecode(part));
  const basic = Buffer.from(parts.join(":")).toString("base64");
  for (const secret of [...parts, basic]) secrets.add(secret);
  return { authorization: `Basic ${basic}` };
}

/** The config's headers, with each `$NAME` replaced by that variable. All their values are registered as secrets. */
function configHeaders(config: ModelConfig, env: Env, secrets: EndpointSecrets): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [name, template] of Object.entries(config.headers ?? {})) {
    const where = `${config.model}: the header ${name}`;
    const value = template.replace(/\$\{(\w+)\}|\$([A-Z_][A-Z\d_]*)\b/g, (_match, braced?: string, bare?: string) => {
      const variable = braced ?? bare ?? "";
      const text = env[variable]?.trim();
      if (!text) throw new InputError("missing_key", `${where} needs ${variable} to be set.`);
      secrets.add(text);
      return text;
    });
    secrets.add(value.replace(/^(?:Bearer|Basic) /i, ""));
    headers[name.toLowerCase()] = checkedHeaderValue(value, where);
  }
  return headers;
}

function checkedHeaderValue(value: string, where: string): string {
  if (/^[ -~]*$/.test(value)) return value;
  throw new InputError("bad_key", `${where} holds a line break or another character that a header can't carry.`);
}

export type TlsFiles = Pick<SecureContextOptions, "ca" | "cert" | "key">;

/** Reads the PEM files that a config names, and checks at once that they make a valid TLS context. */
function readTlsFiles({ model, tls }: ModelConfig): TlsFiles {
  if (!tls) return {};
  const read = (file: string | undefined): Buffer | undefined => (file === undefined ? undefined : readFileSync(file));
  try {
    const files = { ca: read(tls.ca_file), cert: read(tls.cert_file), key: read(tls.key_file ?? tls.cert_file) };
    createSecureContext(files);
    return files;
  } catch (error) {
    throw new InputError("bad_file", `${model}: the tls files can't be used: ${messageOf(error)}`);
  }
}

const MAX_DETAIL_CHARACTERS = 300;

/**
 * Turns a failure into a `ModelError` whose one-line message holds no secret. `first` says that this was an episode's
 * first request, which holds nothing that the model wrote.
 */
export function toModelError(
  id: string,
  endpoint: ModelEndpoint,
  failure: RequestFailure,
  usage?: Usage,
  first = false,
): ModelError {
  const code = (first && failure.firstRequestCode) || failure.code;
  const { kind, summary, advice } = failureInfoOf(code);
  // Secrets are hidden before the text is cut, because half a key would not be recognised.
  const detail = endpoint.secrets.hide(failure.message).replace(/[\s\p{C}]+/gu, " ");
  let nextStep = advice ?? "";
  if (code === "bad_key") nextStep = `Check ${endpoint.keySource}.`;
  if (code === "bad_parameter" && failure.code === "context_overflow")
    nextStep = "Lower max_tokens, or raise the context size.";
  const message = `${id} at ${endpoint.displayUrl}: ${summary} (${detail.slice(0, MAX_DETAIL_CHARACTERS).trim()}). ${nextStep}`;
  return new ModelError(kind, code, message.trim(), usage);
}
