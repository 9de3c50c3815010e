import type { FastifyInstance } from "fastify";
import { z } from "zod";
import type { EpisodeRecord } from "../../episode/index.js";
import { httpErrorSchema, jsonObjectSchema } from "../../protocol/index.js";
import { clientTrial } from "../../runs/index.js";
import type { ServerContext } from "../context.js";
import { FROM_PEER, newestOf, type Peers, recordsOn } from "../replicas/peers.js";
import { invalid } from "../request-error.js";
import { encode } from "../transport/encode.js";

/** The newest finished episodes by id, as JSON, within a number of bytes. The very newest is always kept. */
class KeptEpisodes {
  private readonly byId = new Map<string, Buffer>();
  private bytes = 0;
  /** Settles when every episode that was added has been encoded. A large one takes several turns of the event loop. */
  private adding: Promise<void> = Promise.resolve();

  constructor(
    private readonly mostBytes: number,
    private readonly onError: (error: unknown) => void,
  ) {}

  async get(id: string): Promise<Buffer | undefined> {
    await this.adding;
    return this.byId.get(id);
  }

  add(record: EpisodeRecord): void {
    const trial = clientTrial(record);
    this.adding = this.adding.then(async () => this.keep(record.episodeId, await encode(trial))).catch(this.onError);
  }

  private keep(id: string, json: Buffer): void {
    this.drop(id);
    for (const oldest of this.byId.keys()) {
      if (this.bytes + json.length <= this.mostBytes) break;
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

/** The trusted side. Registered only where there is an admin token. */
export function adminRoutes(app: FastifyInstance, context: ServerContext, peers: Peers): void {
  const { sessions, limits, explain, workers } = context;
  const kept = new KeptEpisodes(limits.kept_episode_bytes / (workers?.size ?? 1), explain);
  workers?.primary.offer({ episode: (id) => kept.get(id) });
  sessions.onFinished.push(({ record }) => record && kept.add(record));

  const schema = {
    summary:
      "The newest finished episode of this id, as a line of trials.jsonl: verdict, findings, effects, transcript",
    tags: ["Operator"],
    params: z.object({ episode_id: z.string() }),
    response: { 200: jsonObjectSchema, default: httpErrorSchema },
  };
  app.get("/admin/episodes/:episode_id", { schema, config: { access: "operator" } }, async (request, reply) => {
    const { episode_id: id } = request.params as { episode_id: string };
    const own = workers ? await workers.primary.call("episodes", id) : [await kept.get(id)];
    const json = newestOf(request.headers[FROM_PEER] ? own : [...own, ...(await recordsOn(peers, id))]);
    if (!json) throw invalid("No finished episode of this id is kept. It may be running, abandoned, or too old.", 404);
    return reply.type("application/json").send(json);
  });
}
