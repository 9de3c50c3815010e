import { z } from "zod";
import { manifestSchema } from "../../runs/index.js";
import { selectionSchema } from "../select-tasks.js";

/** The body of `POST /admin/plan`. */
export const planRequestSchema = z.strictObject({
  scenarios: z.array(z.string()).default([]).describe("Default: all that are served."),
  selection: selectionSchema.default({}),
});

/** Its reply: a run's manifest without agents, and the limits that an evaluator has to keep. */
export const planReplySchema = z.object({
  manifest: manifestSchema,
  episodes: z.int().min(1),
  frame_bytes: z.int().min(1),
  json_depth: z.int().min(1),
  batch_calls: z.int().min(1),
});

export type PlanReply = z.infer<typeof planReplySchema>;
