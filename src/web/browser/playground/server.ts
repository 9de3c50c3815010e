import { stringifyJson } from "../../../world/exact-number.js";
import { fetchJson } from "../shared/fetch-json.js";

/** Whatever stands before `/web`, so that the page works behind a proxy that adds a prefix. */
const ROOT = location.origin + location.pathname.replace(/\/+web\/*$/, "");

export const serverUrl = (path: string): string => ROOT + path;

export const baseOf = (scenario: string): string => `/scenarios/${encodeURIComponent(scenario)}`;

/** A GET, or with a body a POST, to one of the server's documented routes. */
export function ask<T>(path: string, body?: object, headers: Record<string, string> = {}): Promise<T> {
  const post = body && { method: "POST", body: stringifyJson(body) };
  // The server has the browser ask for its token again only when the request accepts a page.
  return fetchJson<T>(serverUrl(path), { headers: { accept: "application/json, text/html", ...headers }, ...post });
}
