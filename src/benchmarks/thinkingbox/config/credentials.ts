// Gets bearer tokens for the kinds of credential that a ThinkingBox config can name.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { z } from "zod";
import { messageOf } from "../../../errors/index.js";
import { number, path, text } from "./loose-schemas.js";

const DEFAULT_RESOURCE = "https://cognitiveservices.azure.com/";
const TOKEN_TIMEOUT_MS = 60_000;
const IDENTITY_PACKAGE = "@azure/identity";

const tokenFields = {
  resource: z
    .string()
    .regex(/^[\w:/.-]+$/)
    .default(DEFAULT_RESOURCE),
  duration: number.default(600),
};
const identitySchema = z.looseObject({ type: z.literal("azure-identity"), name: text, scope: text });

/** The framework also takes `az-cli` as a bare word, and a key with no `type`. */
export const credentialSchema = z.preprocess(
  (given) => (given === "az-cli" ? { type: given } : typeof given === "object" ? { type: "api-key", ...given } : given),
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("api-key"), api_key: text }),
    z.object({ type: z.literal("az-cli"), ...tokenFields }),
    z.object({ type: z.literal("managed-identity"), ...tokenFields, client_id: text.nullish() }),
    identitySchema,
  ]),
);

type TokenSource = () => Promise<string>;

/** Caches a result for `seconds`. Concurrent callers share one fetch, and a failure is not cached. */
function cacheFor<T>(seconds: number, fetchOne: () => Promise<T>): () => Promise<T> {
  let cached: { value: Promise<T>; until: number } | undefined;
  return () => {
    if (!cached || Date.now() >= cached.until) {
      cached = { value: fetchOne(), until: Date.now() + seconds * 1000 };
      cached.value.catch(() => {
        cached = undefined;
      });
    }
    return cached.value;
  };
}

async function fromAzureCli(resource: string): Promise<string> {
  const args = ["account", "get-access-token", "--resource", resource, "--output", "json"];
  const options = { timeout: TOKEN_TIMEOUT_MS, shell: process.platform === "win32" };
  const { stdout } = await promisify(execFile)("az", args, options).catch((error) => {
    const cause =
      error.code === "ENOENT" ? "is not installed" : `failed: ${String(error.stderr).trim().split("\n")[0]}`;
    throw new Error(`the Azure CLI (az) ${cause}`);
  });
  return z.object({ accessToken: z.string() }).parse(JSON.parse(stdout)).accessToken;
}

async function fromManagedIdentity(resource: string, client: string | undefined): Promise<string> {
  const { MSI_ENDPOINT, MSI_SECRET } = process.env;
  if (!MSI_ENDPOINT || !MSI_SECRET) throw new Error("a managed identity needs MSI_ENDPOINT and MSI_SECRET to be set");
  const url = new URL(MSI_ENDPOINT);
  url.searchParams.set("resource", resource);
  if (client) url.searchParams.set("clientid", client);
  const response = await fetch(url, { headers: { secret: MSI_SECRET }, signal: AbortSignal.timeout(TOKEN_TIMEOUT_MS) });
  if (!response.ok) throw new Error(`the managed identity endpoint answered HTTP ${response.status}`);
  return z.object({ access_token: z.string() }).parse(await response.json()).access_token;
}

interface TokenCredential {
  getToken(scope: string): Promise<{ token: string }>;
}

/**
 * The config names a class of Azure's Python library and its keyword arguments. This builds the JavaScript equivalent.
 */
async function azureIdentity({
  type: _,
  name,
  scope: __,
  ...keywords
}: z.output<typeof identitySchema>): Promise<TokenCredential> {
  const library = await import(IDENTITY_PACKAGE).catch((error) => {
    throw new Error(`azure-identity needs ${IDENTITY_PACKAGE} installed beside afterstate (${messageOf(error)})`);
  });
  const camel = (key: string): string => key.replace(/_(\w)/g, (_match, letter: string) => letter.toUpperCase());
  const options = Object.fromEntries(Object.entries(keywords).map(([key, value]) => [camel(key), value]));
  const { tenantId, clientId, clientSecret, certificatePath, password, authority: authorityHost } = options;
  const shared = { ...options, authorityHost };
  if (name === "ClientSecretCredential") return new library[name](tenantId, clientId, clientSecret, shared);
  if (name === "CertificateCredential") {
    const certificate = { certificatePath: path.parse(certificatePath), certificatePassword: password };
    return new library.ClientCertificateCredential(tenantId, clientId, certificate, shared);
  }
  if (typeof library[name] !== "function") throw new Error(`${IDENTITY_PACKAGE} has no ${name}`);
  return new library[name](shared);
}

/** The framework sends every kind of credential as a bearer token, an API key too. */
export function bearerOf(credential: z.output<typeof credentialSchema>): TokenSource {
  switch (credential.type) {
    case "api-key":
      return async () => credential.api_key;
    case "az-cli":
      return cacheFor(credential.duration, () => fromAzureCli(credential.resource));
    case "managed-identity": {
      const client = credential.client_id ?? process.env.DEFAULT_IDENTITY_CLIENT_ID;
      return cacheFor(credential.duration, () => fromManagedIdentity(credential.resource, client));
    }
    case "azure-identity": {
      const source = cacheFor(Number.POSITIVE_INFINITY, () => azureIdentity(credential));
      return async () => (await (await source()).getToken(credential.scope)).token;
    }
  }
}
