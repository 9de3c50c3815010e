import {
  holdsInfinity,
  invalidArguments,
  type ToolOutput,
  type ToolSpec,
  withDeclaredTypes,
  withoutNulls,
} from "../backends/index.js";
import type { ToolCall } from "../events/index.js";
import { isExactNumber, type JsonObject, stringifyJson } from "../world/index.js";

/** The flags about the agent's arguments. They are set while the episode is played, so regrading keeps them. */
export const ARGUMENT_FLAGS = ["mistyped_arguments", "coerced_arguments"] as const;
type ArgumentFlag = (typeof ARGUMENT_FLAGS)[number];

const MAX_RAW_LENGTH = 16_384;

/** Whether a value holds null or a number too large for a double. Most values don't, and skip the schema lookup. */
function holdsNullOrInfinity(value: unknown): boolean {
  if (typeof value !== "object") return typeof value === "number" && !Number.isFinite(value);
  if (value === null) return true;
  if (isExactNumber(value)) return holdsInfinity(value);
  if (Array.isArray(value)) return value.some(holdsNullOrInfinity);
  for (const key in value) if (holdsNullOrInfinity((value as JsonObject)[key])) return true;
  return false;
}

/**
 * Adjusts the arguments of an episode's calls for the mistakes that models commonly make: a null for an argument that
 * is left out and, with `coerce`, text for a value of another type. It goes by each tool's JSON Schema, so it works
 * with every kind of backend.
 */
export class CallReader {
  constructor(
    private readonly tools: readonly ToolSpec[],
    private readonly coerce: boolean,
    public flags: readonly ArgumentFlag[] = [],
  ) {}

  /** Returns the call as it is to be logged. If arguments were converted, `rawArguments` keeps what the agent wrote. */
  read(call: ToolCall): ToolCall {
    const args = this.coerce ? this.convertArguments(call) : call.arguments;
    if (args === call.arguments) return call;
    this.flag("coerced_arguments");
    return { ...call, arguments: args, rawArguments: stringifyJson(call.arguments).slice(0, MAX_RAW_LENGTH) };
  }

  /** Calls `run` with the arguments that the tool should get, or refuses the call if they hold too large a number. */
  run<Output>({ name, arguments: args }: ToolCall, run: (args: JsonObject) => Output): Output | ToolOutput {
    const schema = holdsNullOrInfinity(args) && this.schemaOf(name);
    if (!schema) return run(args);
    // Such a number could not be stored in a row or in the episode's record.
    if (holdsInfinity(args)) return invalidArguments(name, "The arguments hold too large a number.");
    return run(withoutNulls(args, schema));
  }

  /** Flags the episode if this call, which was refused for its arguments, has some that `coerce` would convert. */
  noteRefusal(call: ToolCall): void {
    if (this.coerce || this.flags.includes("mistyped_arguments")) return;
    if (this.convertArguments(call) !== call.arguments) this.flag("mistyped_arguments");
  }

  fork(): CallReader {
    return new CallReader(this.tools, this.coerce, this.flags);
  }

  private convertArguments({ name, arguments: args }: ToolCall): JsonObject {
    const schema = this.schemaOf(name);
    return schema ? withDeclaredTypes(args, schema) : args;
  }

  private schemaOf(name: string): JsonObject | undefined {
    return this.tools.find((tool) => tool.name === name)?.inputSchema;
  }

  private flag(flag: ArgumentFlag): void {
    if (!this.flags.includes(flag)) this.flags = [...this.flags, flag];
  }
}
