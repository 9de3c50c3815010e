import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../../errors/stage-error.js";
import { isTransient } from "./fetch-json.js";

export interface Loaded<T> {
  readonly value?: T;
  readonly error?: string;
}

const RETRY_MS = 1500;

/**
 * Calls `load` whenever `key` changes, and retries while the server is unreachable or failing. Returns undefined until
 * the first result for the current key arrives.
 */
export function useLoad<T>(key: string, load: () => Promise<T>): Loaded<T> | undefined {
  const [result, setResult] = useState<Loaded<T> & { key: string }>();
  useEffect(() => {
    let isCurrent = true;
    const attempt = (): void => {
      if (!isCurrent) return;
      load().then(
        (value) => isCurrent && setResult({ key, value }),
        (error) => {
          if (isCurrent) setResult({ key, error: messageOf(error) });
          if (isTransient(error)) setTimeout(attempt, RETRY_MS);
        },
      );
    };
    attempt();
    return () => {
      isCurrent = false;
    };
  }, [key]);
  return result?.key === key ? result : undefined;
}
