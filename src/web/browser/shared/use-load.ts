import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../../errors/stage-error.js";
import { mayPass } from "./fetch-json.js";

export interface Loaded<T> {
  readonly value?: T;
  readonly error?: string;
}

const RETRY_MS = 1500;

/**
 * Loads again whenever `key` changes, and for as long as the server is away or failing. Undefined until the first
 * result for the present key has come.
 */
export function useLoad<T>(key: string, load: () => Promise<T>): Loaded<T> | undefined {
  const [result, setResult] = useState<Loaded<T> & { key: string }>();
  useEffect(() => {
    let wanted = true;
    const attempt = (): void => {
      if (!wanted) return;
      load().then(
        (value) => wanted && setResult({ key, value }),
        (error) => {
          if (wanted) setResult({ key, error: messageOf(error) });
          if (mayPass(error)) setTimeout(attempt, RETRY_MS);
        },
      );
    };
    attempt();
    return () => {
      wanted = false;
    };
  }, [key]);
  return result?.key === key ? result : undefined;
}
