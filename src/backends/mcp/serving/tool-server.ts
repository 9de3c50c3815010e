import { type CallToolResult, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { z } from "zod";
import { InputError } from "../../../errors/input-error.js";
import { messageOf } from "../../../errors/stage-error.js";
import { stringifyJson } from "../../../world/exact-number.js";
import { isJsonObject, type JsonObject } from "../../../world/json.js";
import type { Tables } from "../../../world/table-spec.js";
import type { ToolOutput, ToolSpec } from "../../backend.js";
import type { InProcessBackend } from "../../in-process.js";
import { invalidArguments } from "../../refusals.js";
import { oversized } from "../../unsendable.js";
import { CAPABILITY, FAILURE_KEY } from "../extension.js";
import type { ToolOffer } from "./sdk-server.js";

/** An in-process scenario, as far as serving its tools goes. */
export interface ToolSource {
  readonly name: string;
  readonly version: string;
  readonly instructions: string;
  /** A fresh world: the base state, or `state` in its place. Throws `InputError` for a state that doesn't fit. */
  open(state?: Tables): InProcessBackend;
}

export interface ToolServerOptions {
  /** Answer `load_state` and `dump_state`, and say why a tool crashed. Only for a client that is not the agent. */
  readonly trusted: boolean;
  warn(message: string): void;
}

/** A trusted client sends a whole world at once; anyone else sends one call's arguments. */
export const messageBytes = (trusted: boolean): number => (trusted ? 256 : 2) * 2 ** 20;

const loadInput = z.strictObject({ state: z.record(z.string(), z.array(z.custom<JsonObject>(isJsonObject))) });

/** The scenario's tools on a world of their own. */
export function openWorld(source: ToolSource, { trusted, warn }: ToolServerOptions): ToolOffer {
  let backend = source.open();

  const loadState = (args: JsonObject): ToolOutput => {
    const input = loadInput.safeParse(args);
    if (!input.success) return invalidArguments("load_state", "It takes {state: {<table>: [rows]}}.");
    try {
      backend = source.open(input.data.state);
      return { content: "OK" };
    } catch (error) {
      if (error instanceof InputError) return invalidArguments("load_state", error.message);
      throw error;
    }
  };

  const run = async (name: string, args: JsonObject): Promise<ToolOutput> => {
    if (trusted && name === "load_state") return loadState(args);
    if (trusted && name === "dump_state") return { content: stringifyJson(backend.store.tables()) };
    const problem = backend.tools.some((tool) => tool.name === name) ? oversized(args) : undefined;
    return problem ? invalidArguments(name, problem) : backend.call(name, args);
  };

  const crashed = (name: string, error: unknown): never => {
    warn(`The tool ${name} threw an exception that is not a ToolError`);
    const message = trusted ? messageOf(error) : `The tool ${name} failed.`;
    throw new ProtocolError(ProtocolErrorCode.InternalError, message, { [FAILURE_KEY]: "backend" });
  };

  // A call is a transaction on the world, so calls that arrive together take turns.
  let turn: Promise<unknown> = Promise.resolve();
  return {
    name: source.name,
    version: source.version,
    instructions: source.instructions,
    capabilities: { experimental: { [CAPABILITY]: {} } },
    tools: () => backend.tools.map(listed),
    call(name, args) {
      const output = turn.then(() => run(name, args));
      turn = output.catch(() => {});
      return output.then(wireResult, (error) => crashed(name, error));
    },
  };
}

function listed({ name, description, inputSchema, readOnly }: ToolSpec): JsonObject {
  return { name, description, inputSchema, annotations: { readOnlyHint: readOnly } };
}

function wireResult({ content, error }: ToolOutput): CallToolResult {
  return {
    content: [{ type: "text", text: content }],
    ...(error && { isError: true, _meta: { [FAILURE_KEY]: error } }),
  };
}
