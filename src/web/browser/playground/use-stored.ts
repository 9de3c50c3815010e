import { useState } from "preact/hooks";
import { parseJson, stringifyJson } from "../../../world/exact-number.js";
import { serverUrl } from "./server.js";

// The tab's own storage outlasts a reload, and a visit to another page. Several servers may share one origin.

const keyOf = (name: string): string => `${serverUrl("/web")} ${name}`;

export function readStored<T>(name: string): T | undefined {
  try {
    return parseJson(sessionStorage.getItem(keyOf(name)) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** Undefined removes the value. Where storage is full or forbidden, the page works on and forgets on a reload. */
export function store(name: string, value: unknown): void {
  try {
    // First, so that a value that doesn't fit leaves no older one in its place.
    sessionStorage.removeItem(keyOf(name));
    if (value !== undefined) sessionStorage.setItem(keyOf(name), stringifyJson(value));
  } catch {}
}

/** State that a reload keeps. */
export function useStored<T>(name: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => readStored<T>(name) ?? initial);
  const set = (next: T): void => {
    store(name, next);
    setValue(next);
  };
  return [value, set];
}
