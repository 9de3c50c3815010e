/** The reply's JSON, or undefined for an empty one. A refusal is thrown in the server's own words. */
export async function fetchJson<T>(url: string, init?: RequestInit): Promise<T> {
  const response = await fetch(url, init).catch(() => {
    throw new Error("The server doesn't answer.");
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok) return body;
  throw new Error(body?.detail ?? `The server answered with HTTP ${response.status}.`, { cause: response.status });
}
