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

/** What an episode notes about the agent's arguments. They come from the play, so grading again keeps them. */
export const ARGUMENT_FLAGS = ["mistyped_arguments", "coerced_arguments"] as const;
type ArgumentFlag = (typeof ARGUMENT_FLAGS)[number];

const MAX_RAW_LENGTH = 16_384;

/** Whether a value holds null or a number past the range of floats. Most don't, and need no look at the schema. */
function isUnusual(value: unknown): boolean {
  if (typeof value !== "object") return typeof value === "number" && !Number.isFinite(value);
  if (value === null) return true;
  if (isExactNumber(value)) return holdsInfinity(value);
  if (Array.isArray(value)) return value.some(isUnusual);
  for (const key in value) if (isUnusual((value as JsonObject)[key])) return true;
  return false;
}

/** Reads one episode's arguments as models mean them, by each tool's JSON Schema and so for every kind of backend. */
export class CallReader {
  constructor(
    private readonly tools: readonly ToolSpec[],
    private readonly coerce: boolean,
    public flags: readonly ArgumentFlag[] = [],
  ) {}

  /** The call as it is recorded. A converted one keeps what the agent wrote in `rawArguments`. */
  read(call: ToolCall): ToolCall {
    const args = this.coerce ? this.converted(call) : call.arguments;
    if (args === call.arguments) return call;
    this.flag("coerced_arguments");
    return { ...call, arguments: args, rawArguments: stringifyJson(call.arguments).slice(0, MAX_RAW_LENGTH) };
  }

  /** Has `run` make the call, with the arguments that the tool is to get. */
  run<Output>({ name, arguments: args }: ToolCall, run: (args: JsonObject) => Output): Output | ToolOutput {
    const schema = isUnusual(args) && this.schemaOf(name);
    if (!schema) return run(args);
    // No row and no record can hold such a number.
    if (holdsInfinity(args)) return invalidArguments(name, "The arguments hold too large a number.");
    return run(withoutNulls(args, schema));
  }

  /** Takes each call that was refused for its arguments. */
  refused(call: ToolCall): void {
    if (this.coerce || this.flags.includes("mistyped_arguments")) return;
    if (this.converted(call) !== call.arguments) this.flag("mistyped_arguments");
  }

  fork(): CallReader {
    return new CallReader(this.tools, this.coerce, this.flags);
  }

  private converted({ name, arguments: args }: ToolCall): JsonObject {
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
