import type { z } from "zod";
import { messageOf, parseUntrusted, problemSummary, StageError, ToolError } from "../errors/index.js";
import {
  type Clock,
  type Effect,
  type JsonObject,
  jsonText,
  parseWithRounding,
  roundingProblems,
  World,
  type WorldState,
} from "../world/index.js";
import { type Backend, invalidArguments, type ToolOutput, type ToolSpec, toolNotFound } from "./backend.js";

/** The documents of one task. */
export interface DocumentLibrary {
  /** Returns the matching documents, the best match first. */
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
  /** The schema of the arguments, which refuses unknown keys at every depth. */
  readonly input: z.ZodType;
  /** The levels at which the tool is offered. Default: every level. */
  readonly levels?: readonly number[] | undefined;
  run(input: unknown, context: ToolContext): unknown;
}

/** A scenario's in-process tools at one level, shared by all its episodes. */
export interface Toolbox {
  readonly specs: readonly ToolSpec[];
  readonly byName: ReadonlyMap<string, Tool>;
  readonly clock: Clock;
  readonly level: number;
}

export function toolbox(all: readonly Tool[], clock: Clock, level = 0): Toolbox {
  const tools = all.filter(({ levels }) => levels?.includes(level) ?? true);
  return {
    specs: tools.map(({ name, description, inputSchema, readOnly = false }) => ({
      name,
      description,
      inputSchema,
      readOnly,
    })),
    byName: new Map(tools.map((tool) => [tool.name, tool])),
    clock,
    level,
  };
}

/** Runs tools on a copy-on-write world. Each call is a transaction. */
export class InProcessBackend implements Backend {
  private readonly context: ToolContext;

  constructor(
    private readonly box: Toolbox,
    readonly state: WorldState,
    private readonly timeoutMs: number,
    documents?: DocumentLibrary,
  ) {
    this.context = { world: new World(state), clock: box.clock, level: box.level, documents };
  }

  get tools(): readonly ToolSpec[] {
    return this.box.specs;
  }

  call(name: string, args: JsonObject): ToolOutput | Promise<ToolOutput> {
    const tool = this.box.byName.get(name);
    if (!tool) return toolNotFound(name, this.tools);
    try {
      const input = parseWithRounding(tool.input, args, parseUntrusted);
      if (!input.success) return invalidArguments(name, problemSummary(roundingProblems(tool.input, args)));
      const result = tool.run(input.data, this.context);
      return result instanceof Promise ? this.awaitResult(tool, result) : this.commit(tool, result);
    } catch (error) {
      return this.rollBack(tool, error);
    }
  }

  effects(): readonly Effect[] {
    return this.state.effects();
  }

  fork(): InProcessBackend {
    return new InProcessBackend(this.box, this.state.fork(), this.timeoutMs, this.context.documents);
  }

  close(): void {}

  private async awaitResult(tool: Tool, result: Promise<unknown>): Promise<ToolOutput> {
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`no result after ${this.timeoutMs} ms`)), this.timeoutMs);
    });
    try {
      return this.commit(tool, await Promise.race([result, timeout]));
    } catch (error) {
      return this.rollBack(tool, error);
    } finally {
      clearTimeout(timer);
    }
  }

  private commit(tool: Tool, result: unknown): ToolOutput {
    const content = typeof result === "string" ? result : (jsonText(result) ?? "OK");
    const effects = this.state.commit();
    if (effects.length === 0) return { content };
    if (tool.readOnly) throw new Error("it is declared readOnly, but wrote to the world");
    return { content, effects };
  }

  private rollBack(tool: Tool, error: unknown): ToolOutput {
    this.state.rollback();
    if (error instanceof ToolError) return { content: error.message, error: "execution_error" };
    throw new StageError("backend", `The tool ${tool.name} failed: ${messageOf(error)}`, { cause: error });
  }
}
