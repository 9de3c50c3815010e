import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { InputError } from "../../errors/input-error.js";
import { messageOf } from "../../errors/stage-error.js";
import { Collections, type Reply } from "./collections.js";

/** Where one episode's Typesense clients are pointed. */
export interface SearchLease {
  readonly url: string;
  /** Absent: the key that the server would use anyway. */
  readonly key?: string | undefined;
  release(): void;
}

export interface Search {
  lease(key?: string): SearchLease;
  probe(): Promise<void>;
  close(): Promise<void>;
}

/** Each lease has a key and collections of its own, so a server that is killed leaves nothing behind. */
export async function embeddedSearch(port = 0): Promise<Search> {
  const tenants = new Map<string, Collections>();

  async function answer(request: IncomingMessage): Promise<Reply> {
    const collections = tenants.get(String(request.headers["x-typesense-api-key"]));
    if (!collections) return { status: 401, body: { message: "Unknown API key" } };
    const body = await text(request);
    return collections.answer(request.method ?? "", new URL(request.url ?? "", url), body && JSON.parse(body));
  }

  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const { status, body } = await answer(request).catch((error) => ({
      status: 400,
      body: { message: messageOf(error) },
    }));
    response.statusCode = status;
    response.setHeader("content-type", "application/json").end(JSON.stringify(body));
  });
  await once(server.listen(port, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    lease(key = randomUUID()) {
      tenants.set(key, new Collections());
      return { url, key, release: () => void tenants.delete(key) };
    },
    probe: async () => {},
    async close() {
      server.close().closeAllConnections();
    },
  };
}

export function typesenseSearch(url: string, key: string | undefined): Search {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new InputError("bad_option", `--typesense-url takes an http or https URL, not "${url}"`);
  }
  return {
    lease: () => ({ url, key, release() {} }),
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
