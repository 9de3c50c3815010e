import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { querySchema, searchDocuments } from "../../../src/benchmarks/thinkingbox/search/query.js";
import type { JsonObject } from "../../../src/world/index.js";

export interface TypesenseStandIn {
  readonly url: string;
  /** Each request so far, as its method, its path with `*` for a collection, and its key. */
  readonly calls: string[];
  close(): Promise<void>;
}

/** The health check and the five calls of Typesense's HTTP API that the benchmark's servers make, on loopback. */
export async function typesenseStandIn(port = 0): Promise<TypesenseStandIn> {
  const collections = new Map<string, JsonObject[]>();
  const calls: string[] = [];

  function answer(call: string, name: string, url: URL, body: JsonObject): unknown {
    const documents = collections.get(name);
    if (call === "GET health") return { ok: true };
    if (call === "POST collections") return collections.set(String(body.name), []) && body;
    if (call === "GET collections/*") return documents && { name };
    if (call === "DELETE collections/*") return collections.delete(name) && { name };
    if (call === "POST collections/*/documents") return documents?.push(body) && body;
    if (call !== "POST multi_search") return undefined;
    const searches = (body.searches as JsonObject[]).map((own) => ({
      ...Object.fromEntries(url.searchParams),
      ...own,
    }));
    const search = (query: JsonObject): JsonObject =>
      searchDocuments(collections.get(String(query.collection)) ?? [], querySchema.parse(query));
    return { results: searches.map(search) };
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "", "http://127.0.0.1");
    const [root, name = "", part = ""] = url.pathname.split("/").slice(1);
    const call = `${request.method} ${root}${name && "/*"}${part && `/${part}`}`;
    calls.push(`${call} ${request.headers["x-typesense-api-key"]}`);
    const result = answer(call, name, url, JSON.parse((await text(request)) || "{}"));
    response.statusCode = result ? 200 : 404;
    response.setHeader("content-type", "application/json").end(JSON.stringify(result || { message: "Not Found" }));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls,
    close: async () => server.close().closeAllConnections(),
  };
}
