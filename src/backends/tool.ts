import type { z } from "zod";
import type { Clock, World } from "../world/index.js";
import type { ToolSpec } from "./backend.js";

/** The documents of one task. */
export interface DocumentLibrary {
  /** Best first. */
  search(query: string): readonly { readonly code: string; readonly title: string }[];
  get(code: string): { readonly code: string; readonly title: string; text(): string } | undefined;
}

export interface ToolContext {
  readonly world: World;
  readonly clock: Clock;
  /** The level of the task. */
  readonly level: number;
  readonly documents?: DocumentLibrary | undefined;
}

/** An in-process tool, as `defineTool` makes it. */
export interface Tool extends ToolSpec {
  /** Refuses unknown keys at every depth. */
  readonly input: z.ZodType;
  /** Default: every level. */
  readonly levels?: readonly number[] | undefined;
  run(input: unknown, context: ToolContext): unknown;
}
