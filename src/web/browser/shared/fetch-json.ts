import { parseJson } from "../../../world/exact-number.js";

const NO_ANSWER = 0;

/**
 * The reply's JSON, or undefined for an empty one. A refusal is thrown in the server's own words, with its status
 * as the error's `cause`.
 */
export async function fetchJson<T>(url: string, init?: RequestInit): Promise<T> {
  const unanswered = (): never => {
    throw new Error("The server doesn't answer.", { cause: NO_ANSWER });
  };
  const response = await fetch(url, init).catch(unanswered);
  const text = await response.text().catch(unanswered);
  if (response.ok) return text ? parseJson(text) : (undefined as T);
  const json = response.headers.get("content-type")?.includes("json") && text ? parseJson(text) : undefined;
  throw new Error(json?.detail ?? `The server answered with HTTP ${response.status}.`, { cause: response.status });
}

/** Whether a failure of `fetchJson` may pass by itself. Such a request may also have been carried out. */
export function mayPass(error: unknown): boolean {
  const status = (error as Error).cause;
  return status === NO_ANSWER || (typeof status === "number" && status >= 500);
}
