// The schemas of the server's limits and of a config file's `serve` section. This is an entry of its own so that the
// package's public declarations, which use these types, don't lead to Fastify's and ws's types.
import { z } from "zod";
import { playLimitsSchema, secondsLimit as seconds, integerLimit as whole } from "../../eval/index.js";
import { MAX_WORKERS } from "../../process/index.js";
import { MAX_SAVED_DEPTH } from "../../runs/index.js";
import { MAX_JSON_PARTS } from "../../world/index.js";

export { episodeLimits } from "../../eval/index.js";

export const limitsSchema = z.strictObject({
  ...playLimitsSchema.shape,
  frame_bytes: whole(2 ** 20, "Bytes in a frame or body.").pipe(z.int().max(2 ** 25)),
  // A saved trial nests the arguments some levels deeper, and must still be within the depth that a run's reader
  // accepts.
  json_depth: whole(64, "Nesting in a frame or body.").pipe(z.int().max(MAX_SAVED_DEPTH / 2)),
  json_parts: whole(
    MAX_JSON_PARTS,
    "Objects, lists and keys in a frame or body. One object may hold a fiftieth, and a fifth may be numbers that a double can't hold.",
  ),
  sessions: whole(16_384, "Open sessions."),
  sessions_bytes: z
    .int()
    .min(1)
    .optional()
    .describe("Estimated memory of all sessions, past which resets are refused. Default: half of Node's heap limit."),
  unanswered_frames: whole(
    64,
    "Frames or pipelined requests that a connection may have waiting before the server stops reading it.",
  ),
  idle_seconds: seconds(1800, "How long a session without a socket is kept after its last request."),
  ping_seconds: seconds(120, "How long a socket may leave pings unanswered."),
  kept_episode_bytes: whole(64 * 2 ** 20, "Memory for the finished episodes that /admin/episodes serves."),
});

export type Limits = z.output<typeof limitsSchema>;

export const DEFAULT_LIMITS: Limits = limitsSchema.parse({});

const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;

/** The `serve` section of a config file. Each key is also a flag. */
export const serveSectionSchema = z
  .strictObject({
    host: z.string().min(1),
    port: z.int().min(0).max(65_535),
    workers: z.int().min(1).max(MAX_WORKERS),
    agent_host: z.string().min(1),
    agent_port: z.int().min(0).max(65_535),
    agent_url: z.string().min(1),
    replica: z.string().min(1),
    peers: z.array(z.string()),
    load_port: z.int().min(1).max(65_535),
    drain_seconds: z.int().min(0).max(86_400),
    record: z.string().min(1),
    allow_anonymous: z.boolean(),
    allowed_hosts: z.array(z.string()),
    allowed_origins: z.array(z.string()),
    log_level: z.enum(LOG_LEVELS),
  })
  .partial();

/** Where agent URLs are served. */
export interface ListenerOptions {
  /** The address to bind. Default: 127.0.0.1. */
  readonly host?: string | undefined;
  /** Default: any free one. */
  readonly port?: number | undefined;
  /** What the URLs start with. Default: the listener's own address. */
  readonly url?: string | undefined;
}
