import { useState } from "preact/hooks";
import { parseJson, stringifyJson } from "../../../world/exact-number.js";
import { serverUrl } from "./server.js";

// Values are kept in `sessionStorage`, which survives a reload and a visit to another page. Keys include the server's
// URL, since several servers may share one origin.

const keyOf = (name: string): string => `${serverUrl("/web")} ${name}`;

export function readStored<T>(name: string): T | undefined {
  try {
    return parseJson(sessionStorage.getItem(keyOf(name)) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * Saves a value, or removes it when given undefined. If storage is full or forbidden, the page still works but forgets
 * on a reload.
 */
export function store(name: string, value: unknown): void {
  try {
    // Remove the old value first, so that it doesn't remain when the new one doesn't fit.
    sessionStorage.removeItem(keyOf(name));
    if (value !== undefined) sessionStorage.setItem(keyOf(name), stringifyJson(value));
  } catch {}
}

/** Like `useState`, but the value survives a reload. */
export function useStored<T>(name: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => readStored<T>(name) ?? initial);
  const set = (next: T): void => {
    store(name, next);
    setValue(next);
  };
  return [value, set];
}
