import { parseJson } from "../../../world/exact-number.js";

const NO_ANSWER = 0;

/**
 * Returns the reply's JSON, or undefined for an empty body. An error reply is thrown with the server's message, and its
 * HTTP status as the error's `cause`.
 */
export async function fetchJson<T>(url: string, init?: RequestInit): Promise<T> {
  const throwNoAnswer = (): never => {
    throw new Error("The server doesn't answer.", { cause: NO_ANSWER });
  };
  const response = await fetch(url, init).catch(throwNoAnswer);
  const text = await response.text().catch(throwNoAnswer);
  if (response.ok) return text ? parseJson(text) : (undefined as T);
  const json = response.headers.get("content-type")?.includes("json") && text ? parseJson(text) : undefined;
  throw new Error(json?.detail ?? `The server answered with HTTP ${response.status}.`, { cause: response.status });
}

/** Whether a failure of `fetchJson` is worth retrying. The server may have carried out the request all the same. */
export function isTransient(error: unknown): boolean {
  const status = (error as Error).cause;
  return status === NO_ANSWER || (typeof status === "number" && status >= 500);
}
