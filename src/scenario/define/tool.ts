import { z } from "zod";
import type { Tool, ToolContext } from "../../backends/index.js";
import { messageOf } from "../../errors/index.js";
import type { JsonObject } from "../../world/index.js";
import { deepStrict, refuseUnknownKeys } from "./unknown-keys.js";

export interface ToolDefinition<Input extends z.ZodObject> {
  /** Letters, digits, `_` and `-`, at most 64: what model providers accept. */
  readonly name: string;
  readonly description: string;
  /** Unknown keys are refused at every depth. */
  readonly input: Input;
  /** The tool changes nothing, so it is safe to repeat. Default: false. */
  readonly readOnly?: boolean;
  /** The levels whose tasks have it. Default: all. */
  readonly levels?: readonly number[];
  /** Returns text, or a value that is sent as JSON. Throw `ToolError` to refuse the call. */
  run(input: z.output<Input>, context: ToolContext): unknown;
}

/** Drops what zod says that only costs a model tokens, and says that unknown keys are refused. */
function tidy({ jsonSchema: schema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (schema.type === "object") schema.additionalProperties ??= false;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (schema.format) delete schema.pattern;
}

function inputSchemaOf(name: string, input: z.ZodObject): JsonObject {
  try {
    const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input", override: tidy });
    return schema as JsonObject;
  } catch (error) {
    throw new Error(`The input of the tool ${name} must be JSON: ${messageOf(error)}.`);
  }
}

function holdsProtoKey(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.hasOwn(value, "__proto__") || Object.values(value).some(holdsProtoKey);
}

const withoutProtoKey = z.unknown().refine((value) => !holdsProtoKey(value), 'The key "__proto__" is not allowed.');

/** Where a schema takes any key, zod would drop `__proto__` in silence. Other schemas are spared the search. */
function strictInput(input: z.ZodObject, inputSchema: JsonObject): z.ZodType {
  const takesAnyKey = /"additionalProperties":(?!false)|"allOf":/.test(JSON.stringify(inputSchema));
  return takesAnyKey ? withoutProtoKey.pipe(deepStrict(input)) : deepStrict(input);
}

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
