import type { FastifyBaseLogger } from "fastify";
import { givenToAgent } from "../episode/talk-tools.js";
import { messageOf } from "../errors/stage-error.js";
import type { Recorder } from "../runs/recorder.js";
import type { ServerContext } from "./context.js";

/** Writes each finished episode to a run folder. While that fails the server is unready, and episodes go on. */
export function recordEpisodes(
  { sessions, readiness }: ServerContext,
  recorder: Recorder,
  log: FastifyBaseLogger,
): void {
  readiness.recording = "on";
  sessions.onFinished.push((episode) => {
    const { id, record } = episode;
    if (!record) return;
    try {
      recorder.add(record, givenToAgent(episode));
      readiness.recording = "on";
    } catch (error) {
      readiness.recording = "failing";
      log.error({ episode_id: id }, `not recorded: ${messageOf(error)}`);
    }
  });
}
