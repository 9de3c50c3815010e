import { VERSION } from "../../package/index.js";
import type { DrainTimes, ServerLoad } from "../../server/index.js";

/** A server that is listening, in this process or on workers. */
export interface RunningServer {
  readonly url: string;
  /** Set when agent URLs are served on a port of their own. */
  readonly agentsUrl: string | undefined;
  readonly scenarios: readonly { readonly name: string }[];
  /** A task for the banner's example. */
  readonly sampleUid: string | undefined;
  readonly load: ServerLoad;
  /** Resolves if the server fails for good, which happens when no worker is left. */
  readonly failed?: Promise<Error>;
  /** Resolves with the number of episodes that outlasted the deadline. */
  drain(times: DrainTimes): Promise<number>;
  close(): Promise<void>;
}

/** What `serve` prints once it is listening. */
export function banner({ url, agentsUrl, scenarios, sampleUid }: RunningServer, needsToken: boolean): string {
  const width = Math.max(...scenarios.map(({ name }) => name.length), "Playground".length);
  const row = (label: string, address: string): string => `  ${label.padEnd(width)}  ${address}`;
  const header = needsToken ? ' -H "Authorization: Bearer $AFTERSTATE_TOKEN"' : "";
  return [
    `afterstate ${VERSION} is serving at ${url}`,
    ...scenarios.map(({ name }) => row(name, `${url}/scenarios/${name}  (add /tools for the tool dialect)`)),
    ...(agentsUrl ? [row("Agents", `${agentsUrl}  (POST /agent gives an episode's URL)`)] : []),
    row("Playground", `${url}/web`),
    row("API page", `${url}/docs`),
    `Try: curl ${url}/reset${header} -d '${JSON.stringify({ test_uid: sampleUid })}'`,
    "",
  ].join("\n");
}
