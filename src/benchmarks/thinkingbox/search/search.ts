// The policy search behind the benchmark's servers: either a real Typesense, or an embedded replacement for it.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { InputError, messageOf } from "../../../errors/index.js";
import type { EnvVariables } from "../../../process/index.js";
import type { JsonObject } from "../../../world/index.js";
import { querySchema, searchDocuments } from "./query.js";

export interface SearchService {
  /** Tells the bridge where to point a server's Typesense client. */
  readonly env: EnvVariables;
  probe(): Promise<void>;
  close(): Promise<void>;
}

const requestSchema = z.object({ query: querySchema, documents: z.array(z.looseObject({})) });

/** Starts a loopback server that ranks the documents sent with each query, and so keeps no episode's state. */
export async function embeddedSearch(): Promise<SearchService> {
  const path = `/${randomUUID()}`;
  const server = createServer(async (request, response) => {
    if (request.url !== path) return void response.writeHead(404).end();
    try {
      const { documents, query } = requestSchema.parse(await json(request));
      response.end(JSON.stringify(searchDocuments(documents as JsonObject[], query)));
    } catch (error) {
      response.writeHead(400).end(error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error));
    }
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    env: { AFTERSTATE_SEARCH_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}` },
    probe: async () => {},
    close: async () => server.close().closeAllConnections(),
  };
}

/** The benchmark's collections embed their text with this. Typesense downloads it for the first of them. */
const EMBEDDING_MODEL = "ts/e5-small";
const DOWNLOAD_TIMEOUT_MS = 300_000;

/** Creates and drops a collection like the benchmark's. A Typesense that can't download the model fails only here. */
async function tryEmbedding(root: string, key: string): Promise<void> {
  const name = `afterstate_probe_${randomUUID()}`;
  const embed = { from: ["text"], model_config: { model_name: EMBEDDING_MODEL } };
  const fields = [
    { name: "text", type: "string" },
    { name: "embedding", type: "float[]", embed },
  ];
  const headers = { "x-typesense-api-key": key, "content-type": "application/json" };
  async function send(method: string, path: string, body?: string): Promise<void> {
    const signal = AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS);
    const response = await fetch(root + path, { method, headers, body, signal, redirect: "error" });
    const text = await response.text();
    if (!response.ok) throw new Error(`HTTP ${response.status}: ${text.slice(0, 200)}`);
  }
  await send("POST", "/collections", JSON.stringify({ name, fields }));
  await send("DELETE", `/collections/${name}`);
}

/** Uses a real Typesense. Without `key`, each server uses the key that is built into it. */
export function typesenseSearch(url: string, key: string | undefined): SearchService {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new InputError("bad_option", `--typesense-url takes an http or https URL, not "${url}"`);
  }
  const root = url.replace(/\/$/, "");
  let embedding: Promise<void> | undefined;
  return {
    env: { AFTERSTATE_TYPESENSE_URL: url, AFTERSTATE_TYPESENSE_KEY: key ?? "" },
    async probe() {
      const problem = await fetch(`${root}/health`, { signal: AbortSignal.timeout(10_000) }).then(
        async (response) => (/"ok":\s*true/.test(await response.text()) ? "" : `HTTP ${response.status}`),
        (error) => messageOf(error.cause ?? error),
      );
      if (problem) {
        const advice = "start it, or leave out --typesense-url to use the embedded search";
        throw new InputError("no_typesense", `no healthy Typesense at ${url} (${problem}); ${advice}`);
      }
      if (!key) return;
      // One success is enough, since Typesense keeps the model. Probes that overlap share one try.
      embedding ??= tryEmbedding(root, key).catch((error: unknown) => {
        embedding = undefined;
        const advice = `check TYPESENSE_API_KEY, and that it can download ${EMBEDDING_MODEL}`;
        const cause = messageOf((error as Error).cause ?? error);
        throw new InputError("no_typesense", `Typesense at ${url} can't make a collection (${cause}); ${advice}`);
      });
      await embedding;
    },
    close: async () => {},
  };
}
