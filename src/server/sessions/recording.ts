import type { FastifyBaseLogger } from "fastify";
import { type Episode, promptGivenToAgent } from "../../episode/index.js";
import { messageOf } from "../../errors/index.js";
import { clientTrial, type Recorder, trialBody } from "../../runs/index.js";
import type { ServerContext } from "../context.js";
import { encodeJson } from "../transport/encode.js";

/** An episode past this size is encoded in slices, and so reaches the disk a moment after its last reply. */
const LARGE_EPISODE_SIZE = 2 ** 18;

/**
 * Writes each finished episode to a run folder. While writing fails, `/ready` says so, but episodes go on. Returns a
 * function that waits for the episodes that are still being written.
 */
export function recordEpisodes(
  { sessions, readiness }: ServerContext,
  recorder: Recorder,
  log: FastifyBaseLogger,
): () => Promise<unknown> {
  readiness.recording = "on";
  const writing = new Set<Promise<void>>();
  const write = async (episode: Episode): Promise<void> => {
    const { id, record } = episode;
    if (!record) return;
    try {
      const body = episode.size > LARGE_EPISODE_SIZE ? await encodeJson(trialBody(clientTrial(record))) : undefined;
      await recorder.add(record, promptGivenToAgent(episode), body);
      readiness.recording = "on";
    } catch (error) {
      readiness.recording = "failing";
      log.error({ episode_id: id }, `not recorded: ${messageOf(error)}`);
    }
  };
  sessions.onFinished.push((episode) => {
    const written: Promise<void> = write(episode).then(() => void writing.delete(written));
    writing.add(written);
  });
  return () => Promise.all(writing);
}
