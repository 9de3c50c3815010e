import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../errors/stage-error.js";
import type { ConversationObservation, Result, SessionState, WireMessage } from "../../../protocol/replies.js";
import type { ConversationAction, ResetRequest } from "../../../protocol/requests.js";
import type { RecordedMessage } from "../../../runs/index.js";
import { stringifyJson } from "../../../world/exact-number.js";
import { ownValue } from "../../../world/json.js";
import { isTransient } from "../shared/fetch-json.js";
import { callServer, scenarioPath } from "./server.js";
import { readStored, store, useStored } from "./use-stored.js";

type Observed<Kind> = Extract<ConversationObservation, { kind: Kind }>;
type Refusals = Readonly<Record<string, Observed<"tool">["tool_error"]>>;

/** The episode that is being played. It is plain JSON, so that it can be kept in `sessionStorage`. */
export interface PlayedEpisode {
  readonly base: string;
  readonly session: Record<string, string>;
  readonly opening: Observed<"reset">;
  readonly state: SessionState;
  readonly transcript: readonly RecordedMessage[];
  /** The errors of refused calls, by call id. The messages on the wire don't say which calls were refused. */
  readonly refusals: Refusals;
  readonly ending?: Observed<"terminal"> | undefined;
  /** The server no longer has the session, so the episode can't go on. */
  readonly lost?: boolean;
}

interface StepRequest {
  readonly action: ConversationAction;
  readonly request_id: string;
}

/** An action that is repeated this soon after its reply is taken for a double press, and is not carried out again. */
const DOUBLE_PRESS_MS = 1000;

/** `randomUUID` is missing from pages that are served over plain HTTP. */
const newRequestId = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

function transcriptOf(messages: readonly WireMessage[], refusals: Refusals): RecordedMessage[] {
  return messages.flatMap((message): RecordedMessage[] => {
    if (message.T === "ParallelToolCall") return [{ role: "calls", calls: message.tool_calls }];
    if (message.T === "ToolResponse") return [{ ...message, role: "tool", error: ownValue(refusals, message.id) }];
    return message.role === "system" ? [] : [{ role: message.role, text: message.content }];
  });
}

/** A failure is ignored, since a session that isn't closed expires by itself. */
function closeSession({ base, session }: Pick<PlayedEpisode, "base" | "session">): void {
  callServer(`${base}/close`, {}, session).catch(() => {});
}

const readState = ({ base, session }: Pick<PlayedEpisode, "base" | "session">): Promise<SessionState> =>
  callServer(`${base}/state`, undefined, session);

async function resetEpisode(scenario: string, keys: ResetRequest): Promise<PlayedEpisode> {
  const base = scenarioPath(scenario);
  const first = await callServer<Result<ConversationObservation> & { session_id: string }>(`${base}/reset`, keys);
  const { observation: opening } = first;
  const connection = { base, session: { "x-session-id": first.session_id } };
  try {
    if (opening.kind === "terminal") throw new Error("The user left in its first message. Start again.");
    if (opening.kind !== "reset") throw new Error("error" in opening ? opening.error : "The episode didn't start.");
    const transcript = transcriptOf(opening.messages ?? [], {});
    return { ...connection, opening, state: await readState(connection), refusals: {}, transcript };
  } catch (error) {
    closeSession(connection);
    throw error;
  }
}

async function stepEpisode(episode: PlayedEpisode, request: StepRequest): Promise<PlayedEpisode> {
  const { observation } = await callServer<Result<ConversationObservation>>(
    `${episode.base}/step`,
    request,
    episode.session,
  );
  if (observation.kind === "error") throw new Error(observation.error);
  const refusals = {
    ...episode.refusals,
    ...(observation.kind === "tool" && { [observation.call_id]: observation.tool_error }),
  };
  const transcript = transcriptOf(observation.messages ?? [], refusals);
  if (observation.kind === "terminal") return { ...episode, refusals, transcript, ending: observation };
  return { ...episode, refusals, transcript, state: await readState(episode) };
}

export interface EpisodeControls {
  readonly episode: PlayedEpisode | undefined;
  readonly busy: boolean;
  readonly error: string | undefined;
  /** Resends the action whose reply never came. Undefined when there is none. */
  readonly retry: (() => void) | undefined;
  start(scenario: string, keys: ResetRequest): void;
  act(action: ConversationAction): void;
}

export const isRunning = (episode: PlayedEpisode | undefined): episode is PlayedEpisode =>
  episode !== undefined && !episode.ending && !episode.lost;

/**
 * Plays one episode at a time over HTTP. The episode survives a reload. Its session is closed when it ends or another
 * starts.
 */
export function useEpisode(): EpisodeControls {
  const [episode, setEpisode] = useStored<PlayedEpisode | undefined>("episode", undefined);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  // These are refs because they must change at once, while state changes only at the next render.
  const working = useRef(false);
  const answered = useRef<{ request: StepRequest; at: number } | undefined>(undefined);
  const unanswered = useRef(readStored<StepRequest>("unanswered"));
  const setUnanswered = (request: StepRequest | undefined): void => {
    unanswered.current = request;
    store("unanswered", request);
  };

  async function runIfIdle(work: () => Promise<void>): Promise<void> {
    if (working.current) return;
    working.current = true;
    setBusy(true);
    setError(undefined);
    await work().catch((failure) => setError(messageOf(failure)));
    working.current = false;
    setBusy(false);
  }

  /** Sends the request. Without one, it only checks that the session still exists. */
  const send = (request: StepRequest | undefined): Promise<void> =>
    runIfIdle(async () => {
      if (!isRunning(episode)) return;
      setUnanswered(request);
      try {
        const next = request ? await stepEpisode(episode, request) : { ...episode, state: await readState(episode) };
        answered.current = request && { request, at: performance.now() };
        setEpisode(next);
        if (next.ending) closeSession(next);
      } catch (failure) {
        if (!isTransient(failure)) setUnanswered(undefined);
        if ((failure as Error).cause !== 404) throw failure;
        setEpisode({ ...episode, lost: true });
      }
      setUnanswered(undefined);
    });

  function act(action: ConversationAction): void {
    const recent = answered.current && performance.now() - answered.current.at < DOUBLE_PRESS_MS;
    const last = unanswered.current ?? (recent ? answered.current?.request : undefined);
    // The server answers a repeated request id with its earlier reply, and doesn't act twice.
    const repeated = last && stringifyJson(last.action) === stringifyJson(action);
    void send(repeated ? last : { action, request_id: newRequestId() });
  }

  const start = (scenario: string, keys: ResetRequest): Promise<void> =>
    runIfIdle(async () => {
      const next = await resetEpisode(scenario, keys);
      if (isRunning(episode)) closeSession(episode);
      setUnanswered(undefined);
      for (const name of ["message", "forms", "tool"]) store(name, undefined);
      answered.current = undefined;
      setEpisode(next);
    });

  const retry = (): void => void send(unanswered.current);
  useEffect(retry, []);
  return { episode, busy, error, retry: error && unanswered.current ? retry : undefined, start, act };
}
