// `defineTool`, with which a scenario defines a tool that runs in afterstate's process.
import { z } from "zod";
import type { Tool, ToolContext } from "../../backends/index.js";
import { messageOf } from "../../errors/index.js";
import type { JsonObject } from "../../world/index.js";
import { deepStrict, holdsProtoKey, refuseUnknownKeys } from "./unknown-keys.js";

export interface ToolDefinition<Input extends z.ZodObject> {
  /** The name by which the agent calls the tool: up to 64 letters, digits, `_` and `-`, as model providers require. */
  readonly name: string;
  /** Tells the agent what the tool does. */
  readonly description: string;
  /** The arguments, as a `z.object`. Unknown keys are refused at every depth. */
  readonly input: Input;
  /** Set this if the tool changes nothing, so that a call is safe to repeat. Default: false. */
  readonly readOnly?: boolean;
  /** The levels at which the tool is available. Default: all. */
  readonly levels?: readonly number[];
  /**
   * Runs a call with validated arguments. Return text, or a value to send as JSON, or a promise of either.
   *
   * Throw `ToolError` to refuse the call with a message for the agent. Any other exception ends the episode as a
   * `system_error`. Either way, the call's writes are undone. To keep episodes deterministic, use `context.clock`
   * rather than `Date`, and avoid `Math.random`.
   */
  run(input: z.output<Input>, context: ToolContext): unknown;
}

/** Removes the parts of zod's JSON Schema that only cost the model tokens, and states that unknown keys are refused. */
function simplifyJsonSchema({ jsonSchema: schema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (schema.type === "object") schema.additionalProperties ??= false;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (schema.format) delete schema.pattern;
}

function inputSchemaOf(name: string, input: z.ZodObject): JsonObject {
  try {
    const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input", override: simplifyJsonSchema });
    return schema as JsonObject;
  } catch (error) {
    throw new Error(`The input of the tool ${name} must be JSON: ${messageOf(error)}.`);
  }
}

const withoutProtoKey = z.unknown().refine((value) => !holdsProtoKey(value), 'The key "__proto__" is not allowed.');

/**
 * The schema that validates a call's arguments. Where a schema accepts arbitrary keys, zod would silently drop
 * `__proto__`, so the arguments are searched for it first. Other schemas skip that search.
 */
function strictInput(input: z.ZodObject, inputSchema: JsonObject): z.ZodType {
  const takesAnyKey = /"additionalProperties":(?!false)|"allOf":/.test(JSON.stringify(inputSchema));
  return takesAnyKey ? withoutProtoKey.pipe(deepStrict(input)) : deepStrict(input);
}

/**
 * Defines a tool that runs in afterstate's process. List it in the default export of the module that scenario.yaml
 * names under `tools`.
 *
 * @example
 * const getBike = defineTool({
 *   name: "get_bike",
 *   description: "Look up a bike by its id.",
 *   input: z.object({ bike_id: z.string() }),
 *   readOnly: true,
 *   run: ({ bike_id }, { world }) => world.table("bikes").require(bike_id),
 * });
 */
export function defineTool<Input extends z.ZodObject>(definition: ToolDefinition<Input>): Tool {
  const { name, description, input, readOnly = false, levels, run } = definition;
  if (!/^[\w-]{1,64}$/.test(name ?? "")) {
    throw new Error(`The tool name ${JSON.stringify(name)} must be 1 to 64 letters, digits, "_" or "-".`);
  }
  refuseUnknownKeys(`The tool ${name}`, definition, ["name", "description", "input", "readOnly", "levels", "run"]);
  if (!description) throw new Error(`The tool ${name} needs a description.`);
  if (!(input instanceof z.ZodObject)) throw new Error(`The input of the tool ${name} must be z.object({…}).`);
  if (typeof run !== "function") throw new Error(`The tool ${name} needs a run function.`);
  const inputSchema = inputSchemaOf(name, input);
  return { name, description, inputSchema, readOnly, levels, input: strictInput(input, inputSchema), run };
}
