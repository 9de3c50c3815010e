// One world that `afterstate tools` serves, whatever the transport.
import { type CallToolResult, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { z } from "zod";
import { InputError, messageOf } from "../../../errors/index.js";
import { isJsonObject, type JsonObject, stringifyJson, type Tables } from "../../../world/index.js";
import { whyOversized } from "../../arguments/limits.js";
import type { Backend, ToolOutput, ToolSpec } from "../../backend.js";
import { invalidArguments } from "../../backend.js";
import type { Caller } from "../../caller.js";
import type { InProcessBackend } from "../../in-process.js";
import { AFTERSTATE_CAPABILITY, FAILURE_KEY } from "../constants.js";
import { ClientCalls } from "./client-calls.js";
import type { McpServerSpec } from "./sdk-server.js";

/** The parts of a scenario that are needed to serve its tools. */
export interface ToolSource {
  readonly name: string;
  readonly version: string;
  readonly instructions: string;
  /**
   * Opens a fresh world with the base state, or with `state` instead. Throws `InputError` if `state` doesn't fit the
   * tables.
   */
  open(state?: Tables): InProcessBackend;
  /**
   * Set if the scenario has MCP servers. It starts them for a fresh world, and calls then go there instead of to
   * `open`'s backend.
   */
  readonly start?: (() => Promise<Backend>) | undefined;
}

export interface ToolServerOptions {
  /**
   * Whether to serve `load_state` and `dump_state`, and to say why a tool crashed. It must be false if the client is
   * the agent.
   */
  readonly trusted: boolean;
  warn(message: string): void;
}

export interface ServedWorld extends McpServerSpec {
  /** Stops its servers. Never rejects. */
  close(): Promise<void>;
  /** Resolves when the calls that have been made so far have ended. */
  idle(): Promise<unknown>;
}

/** The largest message that our client accepts from a server. */
const MAX_RESULT_BYTES = 16 * 2 ** 20;

/**
 * The size limit of a message. A trusted client sends a whole world at once, and any other only one call's arguments.
 */
export const maxMessageBytes = (trusted: boolean): number => (trusted ? 256 : 2) * 2 ** 20;

const loadInput = z.strictObject({ state: z.record(z.string(), z.array(z.custom<JsonObject>(isJsonObject))) });

/** Opens a new world, with the scenario's tools working on it. */
export function openWorld(source: ToolSource, { trusted, warn }: ToolServerOptions): ServedWorld {
  let inProcess = source.open();
  let started: Promise<Backend> | undefined;
  let closed = false;

  /** Servers start when they are first needed, so a client that only initialises starts no process. */
  const currentBackend = (): Backend | Promise<Backend> => {
    if (!source.start) return inProcess;
    if (closed) throw new Error("The world was closed.");
    started ??= source.start();
    return started;
  };

  const loadState = (args: JsonObject): ToolOutput => {
    const input = loadInput.safeParse(args);
    if (!input.success) return invalidArguments("load_state", "It takes {state: {<table>: [rows]}}.");
    try {
      inProcess = source.open(input.data.state);
      return { content: "OK" };
    } catch (error) {
      if (error instanceof InputError) return invalidArguments("load_state", error.message);
      throw error;
    }
  };

  const run = async (name: string, args: JsonObject, caller: Caller | undefined): Promise<ToolOutput> => {
    if (trusted && name === "load_state") return loadState(args);
    if (trusted && name === "dump_state") return { content: stringifyJson(inProcess.state.tables()) };
    const backend = await currentBackend();
    backend.relayTo?.(caller);
    const problem = backend.tools.some((tool) => tool.name === name) ? whyOversized(args) : undefined;
    return problem ? invalidArguments(name, problem) : backend.call(name, args);
  };

  const throwBackendFailure = (what: string, error: unknown): never => {
    if (!closed) warn(source.start ? messageOf(error) : `${what} threw an exception that is not a ToolError`);
    const message = trusted ? messageOf(error) : `${what} failed.`;
    throw new ProtocolError(ProtocolErrorCode.InternalError, message, { [FAILURE_KEY]: "backend" });
  };

  // Each call is a transaction on the world, so calls that arrive together run one at a time.
  let callQueue: Promise<unknown> = Promise.resolve();
  return {
    name: source.name,
    version: source.version,
    instructions: source.instructions,
    capabilities: { experimental: { [AFTERSTATE_CAPABILITY]: {} } },
    calls: source.start && new ClientCalls(MAX_RESULT_BYTES),
    async tools() {
      try {
        return (await currentBackend()).tools.map(wireTool);
      } catch (error) {
        return throwBackendFailure("Listing the tools", error);
      }
    },
    call(name, args, caller) {
      const output = callQueue.then(() => run(name, args as JsonObject, caller));
      callQueue = output.catch(() => {});
      return output.then(wireResult, (error) => throwBackendFailure(`The tool ${name}`, error));
    },
    idle: () => callQueue,
    async close() {
      closed = true;
      await (await started?.catch(() => undefined))?.close();
    },
  };
}

function wireTool({ name, description, inputSchema, readOnly }: ToolSpec): JsonObject {
  return { name, description, inputSchema, annotations: { readOnlyHint: readOnly } };
}

function wireResult({ content, error }: ToolOutput): CallToolResult {
  return {
    content: [{ type: "text", text: content }],
    ...(error && { isError: true, _meta: { [FAILURE_KEY]: error } }),
  };
}
