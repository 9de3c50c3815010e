import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../../errors/stage-error.js";
import type { ConversationObservation, Result, SessionState, WireMessage } from "../../../protocol/replies.js";
import type { ConversationAction, ResetRequest } from "../../../protocol/requests.js";
import type { RecordedMessage } from "../../../runs/index.js";
import { ask, baseOf } from "./server.js";

type Observed<Kind> = Extract<ConversationObservation, { kind: Kind }>;
type Refusals = ReadonlyMap<string, Observed<"tool">["tool_error"]>;

export interface PlayedEpisode {
  readonly id: string;
  readonly base: string;
  readonly session: Record<string, string>;
  readonly opening: Observed<"reset">;
  readonly transcript: readonly RecordedMessage[];
  /** By call id. The messages on the wire don't say which calls were refused. */
  readonly refusals: Refusals;
  readonly ending?: Observed<"terminal"> | undefined;
}

function transcriptOf(messages: readonly WireMessage[], refusals: Refusals): RecordedMessage[] {
  return messages.flatMap((message): RecordedMessage[] => {
    if (message.T === "ParallelToolCall") return [{ role: "calls", calls: message.tool_calls }];
    if (message.T === "ToolResponse") return [{ ...message, role: "tool", error: refusals.get(message.id) }];
    return message.role === "system" ? [] : [{ role: message.role, text: message.content }];
  });
}

async function opened(scenario: string, keys: ResetRequest): Promise<PlayedEpisode> {
  const base = baseOf(scenario);
  const first = await ask<Result<ConversationObservation> & { session_id: string }>(`${base}/reset`, keys);
  const { observation: opening } = first;
  const session = { "x-session-id": first.session_id };
  if (opening.kind !== "reset") {
    await ask(`${base}/close`, {}, session);
    throw new Error("error" in opening ? opening.error : "The episode didn't start.");
  }
  const { episode_id } = await ask<SessionState>(`${base}/state`, undefined, session);
  const refusals = new Map();
  return {
    id: episode_id ?? "",
    base,
    session,
    opening,
    refusals,
    transcript: transcriptOf(opening.messages ?? [], refusals),
  };
}

async function stepped(episode: PlayedEpisode, action: ConversationAction): Promise<PlayedEpisode> {
  const { observation } = await ask<Result<ConversationObservation>>(
    `${episode.base}/step`,
    { action },
    episode.session,
  );
  if (observation.kind === "error") throw new Error(observation.error);
  const refusals = new Map(episode.refusals);
  if (observation.kind === "tool") refusals.set(observation.call_id, observation.tool_error);
  const ending = observation.kind === "terminal" ? observation : undefined;
  return { ...episode, refusals, ending, transcript: transcriptOf(observation.messages ?? [], refusals) };
}

export interface Play {
  readonly episode: PlayedEpisode | undefined;
  readonly busy: boolean;
  readonly error: string | undefined;
  /** Both say whether the server took the request. */
  start(scenario: string, keys: ResetRequest): Promise<boolean>;
  act(action: ConversationAction): Promise<boolean>;
}

/** One episode at a time over HTTP. Its session is released when another starts or the page is left. */
export function useEpisode(): Play {
  const [episode, setEpisode] = useState<PlayedEpisode>();
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  useEffect(() => {
    if (!episode) return;
    // A session that can't be closed now expires by itself.
    const release = (): void => void ask(`${episode.base}/close`, {}, episode.session).catch(() => {});
    addEventListener("pagehide", release);
    return () => {
      removeEventListener("pagehide", release);
      release();
    };
  }, [episode?.session]);

  async function advance(next: () => Promise<PlayedEpisode>): Promise<boolean> {
    if (busy) return false;
    setBusy(true);
    setError(undefined);
    try {
      setEpisode(await next());
      return true;
    } catch (failure) {
      setError(messageOf(failure));
      return false;
    } finally {
      setBusy(false);
    }
  }
  return {
    episode,
    busy,
    error,
    start: (scenario, keys) => advance(() => opened(scenario, keys)),
    act: async (action) => episode !== undefined && advance(() => stepped(episode, action)),
  };
}
