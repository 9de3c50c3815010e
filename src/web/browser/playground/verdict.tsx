import { useEffect, useRef } from "preact/hooks";
import type { Trial } from "../../../runs/index.js";
import { recordPairs } from "../../record-pairs.js";
import { Badge } from "../parts/badge.js";
import { Panel, Problem } from "../parts/layout.js";
import type { Loaded } from "../parts/use-load.js";
import { Grading } from "../trial/grading.js";
import { ask } from "./server.js";
import type { PlayedEpisode } from "./use-episode.js";

/** The one request that is not a harness's to make. */
export function readFindings(episode: string, token: string): Promise<Trial> {
  if (!/^[ -~]+$/.test(token)) return Promise.reject(new Error("That is not the admin token."));
  const headers = { authorization: `Bearer ${token}` };
  return ask<Trial>(`/admin/episodes/${encodeURIComponent(episode)}`, undefined, headers).catch((error: Error) => {
    if (error.cause === 401) throw new Error("That is not the admin token.");
    if (error.cause !== 404) throw error;
    throw new Error("The server keeps no findings for this episode. Was it started with AFTERSTATE_ADMIN_TOKEN?");
  });
}

interface VerdictProps {
  readonly ending: NonNullable<PlayedEpisode["ending"]>;
  readonly findings: Loaded<Trial | undefined> | undefined;
  readonly onToken: (token: string) => void;
}

export function Verdict({ ending, findings, onToken }: VerdictProps) {
  const status = useRef<HTMLParagraphElement>(null);
  // The form that had the focus is gone.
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
          <span class="note">{ending.error ?? `Ended by ${ending.finish_reason}.`}</span>
        </p>
        {findings?.value ? (
          <Grading trial={findings.value} pairs={recordPairs(findings.value)} />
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
