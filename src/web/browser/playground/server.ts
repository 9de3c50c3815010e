import { stringifyJson } from "../../../world/exact-number.js";
import { fetchJson } from "../shared/fetch-json.js";

/** The part of the page's URL before `/web`, so that the page works behind a proxy that adds a prefix. */
const ROOT = location.origin + location.pathname.replace(/\/+web\/*$/, "");

export const serverUrl = (path: string): string => ROOT + path;

export const scenarioPath = (scenario: string): string => `/scenarios/${encodeURIComponent(scenario)}`;

/** Calls one of the server's documented routes: a POST if there is a body, and otherwise a GET. */
export function callServer<T>(path: string, body?: object, headers: Record<string, string> = {}): Promise<T> {
  const post = body && { method: "POST", body: stringifyJson(body) };
  // The server makes the browser prompt for the token again only if the request accepts HTML.
  return fetchJson<T>(serverUrl(path), { headers: { accept: "application/json, text/html", ...headers }, ...post });
}
