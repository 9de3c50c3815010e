import type { FastifyInstance } from "fastify";
import { z } from "zod";
import type { EpisodeRecord } from "../../episode/index.js";
import { httpErrorSchema, jsonObjectSchema } from "../../protocol/index.js";
import { clientTrial } from "../../runs/index.js";
import type { ServerContext } from "../context.js";
import { FROM_PEER, fetchPeerRecords, newestOf, type Peers } from "../replicas/peers.js";
import { invalidRequest } from "../request-error.js";
import { encodeJson } from "../transport/encode.js";

/**
 * The newest finished episodes as JSON, by id, within a limit on bytes. The very newest is kept even if it is over the
 * limit.
 */
class KeptEpisodes {
  private readonly byId = new Map<string, Buffer>();
  private bytes = 0;
  /** Settles when every episode that was added has been encoded. A large one is encoded in time slices. */
  private adding: Promise<void> = Promise.resolve();

  constructor(
    private readonly maxBytes: number,
    private readonly onError: (error: unknown) => void,
  ) {}

  async get(id: string): Promise<Buffer | undefined> {
    await this.adding;
    return this.byId.get(id);
  }

  add(record: EpisodeRecord): void {
    const trial = clientTrial(record);
    this.adding = this.adding
      .then(async () => this.keep(record.episodeId, await encodeJson(trial)))
      .catch(this.onError);
  }

  private keep(id: string, json: Buffer): void {
    this.drop(id);
    for (const oldest of this.byId.keys()) {
      if (this.bytes + json.length <= this.maxBytes) break;
      this.drop(oldest);
    }
    this.byId.set(id, json);
    this.bytes += json.length;
  }

  private drop(id: string): void {
    this.bytes -= this.byId.get(id)?.length ?? 0;
    this.byId.delete(id);
  }
}

/** Adds the route that shows the operator an episode's private record. It exists only when there is an admin token. */
export function adminRoutes(app: FastifyInstance, context: ServerContext, peers: Peers): void {
  const { sessions, limits, toRequestError, workers } = context;
  const kept = new KeptEpisodes(limits.kept_episode_bytes / (workers?.size ?? 1), toRequestError);
  workers?.primary.handle({ episode: (id) => kept.get(id) });
  sessions.onFinished.push(({ record }) => record && kept.add(record));

  const schema = {
    summary: "Get the newest finished episode with this id, as a line of trials.jsonl",
    description: "The line holds the verdict, the findings, the effects and the transcript.",
    tags: ["Operator"],
    params: z.object({ episode_id: z.string() }),
    response: { 200: jsonObjectSchema, default: httpErrorSchema },
  };
  app.get("/admin/episodes/:episode_id", { schema, config: { access: "operator" } }, async (request, reply) => {
    const { episode_id: id } = request.params as { episode_id: string };
    const own = workers ? await workers.primary.call("episodes", id) : [await kept.get(id)];
    const json = newestOf(request.headers[FROM_PEER] ? own : [...own, ...(await fetchPeerRecords(peers, id))]);
    if (!json)
      throw invalidRequest("No finished episode of this id is kept. It may be running, abandoned, or too old.", 404);
    return reply.type("application/json").send(json);
  });
}
