// Loads the report's JSON documents, which are embedded in the single file or fetched from `view`.
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../../errors/stage-error.js";
import { parseJson } from "../../../world/exact-number.js";
import { address, type ReportData } from "../../page-data.js";
import { fetchJson } from "../shared/fetch-json.js";
import type { Loaded } from "../shared/use-load.js";

const POLL_MS = 1500;
const IN_ONE_FILE = document.getElementById("report") !== null;

/** Reads the document at an address. Undefined when there is none. */
export async function readDocument<T>(name: string): Promise<T | undefined> {
  if (IN_ONE_FILE) {
    const json = document.getElementById(name)?.textContent;
    return json ? parseJson(json) : undefined;
  }
  return fetchJson<T>(`${location.origin}/data/${name}`).catch((error: Error) => {
    if (error.cause !== 404) throw error;
    return undefined;
  });
}

export const canRead = (name: string): boolean => !IN_ONE_FILE || document.getElementById(name) !== null;

/**
 * The report's data, which under `view` is polled for updates. When an update fails, the last data is returned with the
 * error.
 */
export function useReport(): Loaded<ReportData> {
  const [state, setState] = useState<Loaded<ReportData>>({});
  useEffect(() => {
    let after: string | undefined;
    const update = async (): Promise<void> => {
      try {
        const value = await readDocument<ReportData>(address("report", { after }));
        if (value?.edition.kind === "live") after = value.edition.revision;
        setState((last) => (value || last.error ? { value: value ?? last.value } : last));
      } catch (error) {
        setState((last) => ({ ...last, error: messageOf(error) }));
      }
      if (!IN_ONE_FILE) setTimeout(update, POLL_MS);
    };
    void update();
  }, []);
  return state;
}
