import { useEffect, useRef } from "preact/hooks";
import { endingText } from "../../../report/text/labels.js";
import type { Trial } from "../../../runs/index.js";
import { recordPairs } from "../../record-pairs.js";
import { Badge } from "../shared/badge.js";
import { fetchJson } from "../shared/fetch-json.js";
import { Facts, Panel, Problem } from "../shared/layout.js";
import type { Loaded } from "../shared/use-load.js";
import { Grading } from "../trial/grading.js";
import { serverUrl } from "./server.js";
import type { PlayedEpisode } from "./use-episode.js";

const WRONG_TOKEN = "That is not the admin token.";

/**
 * Fetches the episode's private record with the admin token. Every other request of the playground is one that a
 * harness could make.
 */
export async function readFindings(episode: string, token: string): Promise<Trial> {
  if (!/^[ -~]+$/.test(token)) throw new Error(WRONG_TOKEN);
  const read = (credentials: RequestCredentials): Promise<Trial> =>
    fetchJson(serverUrl(`/admin/episodes/${encodeURIComponent(episode)}`), {
      headers: { authorization: `Bearer ${token}` },
      credentials,
    });
  try {
    // When a request with credentials is refused, the browser forgets the server token that it had saved. So try
    // without credentials first, and send them only if the failure isn't the server's own answer, as when a proxy wants
    // its cookie.
    return await read("omit").catch((error: Error) => {
      if (error.cause === 401 && error.message.includes("admin token")) throw error;
      if (error.cause === 404) throw error;
      return read("same-origin");
    });
  } catch (error) {
    const status = (error as Error).cause;
    if (status === 401) throw new Error(WRONG_TOKEN);
    if (status !== 404) throw error;
    throw new Error("The server keeps no findings for this episode. Was it started with AFTERSTATE_ADMIN_TOKEN?");
  }
}

interface VerdictProps {
  readonly ending: NonNullable<PlayedEpisode["ending"]>;
  readonly findings: Loaded<Trial | undefined> | undefined;
  readonly onToken: (token: string) => void;
}

export function Verdict({ ending, findings, onToken }: VerdictProps) {
  const status = useRef<HTMLParagraphElement>(null);
  // The form that had the focus is gone, so move the focus to the verdict.
  useEffect(() => status.current?.focus(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    onToken(`${new FormData(event.currentTarget as HTMLFormElement).get("token")}`.trim());
  };
  return (
    <Panel title="Verdict">
      <div class="stack">
        <p class="verdict" role="status" tabIndex={-1} ref={status}>
          <Badge status={ending.reward_type} />{" "}
          <span class="note">{ending.error ?? endingText(ending.finish_reason)}</span>
        </p>
        {findings?.value ? (
          <>
            {findings.value.flags.length > 0 && <Facts facts={[["Flags", findings.value.flags.join(", ")]]} />}
            <Grading trial={findings.value} pairs={recordPairs(findings.value)} />
          </>
        ) : (
          <form class="stack" onSubmit={submit}>
            <p class="note">Findings give the answer away, so only the operator sees them.</p>
            <div class="controls">
              <label class="field grow">
                <span>Admin token</span>
                <input type="password" name="token" required autocomplete="off" />
              </label>
              <button type="submit">Show findings</button>
            </div>
          </form>
        )}
        {findings?.error && <Problem>{findings.error}</Problem>}
      </div>
    </Panel>
  );
}
