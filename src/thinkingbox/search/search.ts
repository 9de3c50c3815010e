import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { InputError } from "../../errors/input-error.js";
import { messageOf } from "../../errors/stage-error.js";
import type { JsonObject } from "../../world/json.js";
import type { Variables } from "../bridge/python.js";
import { querySchema, searchDocuments } from "./query.js";

export interface Search {
  /** Tells the bridge where to point a server's Typesense client. */
  readonly env: Variables;
  probe(): Promise<void>;
  close(): Promise<void>;
}

const requestSchema = z.object({ query: querySchema, documents: z.array(z.looseObject({})) });

/** Ranks the documents that come with each query, so it keeps no episode's state. */
export async function embeddedSearch(): Promise<Search> {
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

/** Without a key, each server uses the one that it would anyway. */
export function typesenseSearch(url: string, key: string | undefined): Search {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new InputError("bad_option", `--typesense-url takes an http or https URL, not "${url}"`);
  }
  return {
    env: { AFTERSTATE_TYPESENSE_URL: url, AFTERSTATE_TYPESENSE_KEY: key ?? "" },
    async probe() {
      const problem = await fetch(`${url.replace(/\/$/, "")}/health`, { signal: AbortSignal.timeout(10_000) }).then(
        async (response) => (/"ok":\s*true/.test(await response.text()) ? "" : `HTTP ${response.status}`),
        (error) => messageOf(error.cause ?? error),
      );
      if (problem) {
        const advice = "start it, or leave out --typesense-url to use the embedded search";
        throw new InputError("no_typesense", `no healthy Typesense at ${url} (${problem}); ${advice}`);
      }
    },
    close: async () => {},
  };
}
