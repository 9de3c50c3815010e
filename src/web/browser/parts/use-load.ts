import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../../errors/stage-error.js";

export interface Loaded<T> {
  readonly value?: T;
  readonly error?: string;
}

/** Loads again whenever `key` changes. Undefined until the result for the present key has come. */
export function useLoad<T>(key: string, load: () => Promise<T>): Loaded<T> | undefined {
  const [result, setResult] = useState<Loaded<T> & { key: string }>();
  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setResult({ key, value }),
      (error) => wanted && setResult({ key, error: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [key]);
  return result?.key === key ? result : undefined;
}
