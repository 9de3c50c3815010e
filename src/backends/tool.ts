import type { z } from "zod";
import type { Clock } from "../world/clock.js";
import type { World } from "../world/world.js";
import type { ToolSpec } from "./backend.js";

export interface ToolContext {
  readonly world: World;
  readonly clock: Clock;
}

/** An in-process tool, as `defineTool` makes it. */
export interface Tool extends ToolSpec {
  /** Refuses unknown keys at every depth. */
  readonly input: z.ZodType;
  run(input: unknown, context: ToolContext): unknown;
}
