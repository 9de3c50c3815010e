import { type CallToolResult, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { z } from "zod";
import { InputError, messageOf } from "../../../errors/index.js";
import { isJsonObject, type JsonObject, stringifyJson, type Tables } from "../../../world/index.js";
import { oversized } from "../../arguments/limits.js";
import type { Backend, ToolOutput, ToolSpec } from "../../backend.js";
import { invalidArguments } from "../../backend.js";
import type { Caller } from "../../caller.js";
import type { InProcessBackend } from "../../in-process.js";
import { CAPABILITY, FAILURE_KEY } from "../constants.js";
import { ClientCalls } from "./client-calls.js";
import type { ToolOffer } from "./sdk-server.js";

/** A scenario, as far as serving its tools goes. */
export interface ToolSource {
  readonly name: string;
  readonly version: string;
  readonly instructions: string;
  /** A fresh world: the base state, or `state` in its place. Throws `InputError` for a state that doesn't fit. */
  open(state?: Tables): InProcessBackend;
  /** Set where the scenario has MCP servers, and then used in place of `open`: starts them for a fresh world. */
  readonly start?: (() => Promise<Backend>) | undefined;
}

export interface ToolServerOptions {
  /** Answer `load_state` and `dump_state`, and say why a tool crashed. Only for a client that is not the agent. */
  readonly trusted: boolean;
  warn(message: string): void;
}

export interface World extends ToolOffer {
  /** Stops its servers. Never rejects. */
  close(): Promise<void>;
  /** Resolves when the calls that have been made so far have ended. */
  idle(): Promise<unknown>;
}

/** All that our client keeps of a server's message. */
const RESULT_BYTES = 16 * 2 ** 20;

/** A trusted client sends a whole world at once; anyone else sends one call's arguments. */
export const messageBytes = (trusted: boolean): number => (trusted ? 256 : 2) * 2 ** 20;

const loadInput = z.strictObject({ state: z.record(z.string(), z.array(z.custom<JsonObject>(isJsonObject))) });

/** The scenario's tools on a world of their own. */
export function openWorld(source: ToolSource, { trusted, warn }: ToolServerOptions): World {
  let own = source.open();
  let started: Promise<Backend> | undefined;
  let closed = false;

  /** Servers start when they are first needed, so a client that only says hello costs no process. */
  const reach = (): Backend | Promise<Backend> => {
    if (!source.start) return own;
    if (closed) throw new Error("The world was closed.");
    started ??= source.start();
    return started;
  };

  const loadState = (args: JsonObject): ToolOutput => {
    const input = loadInput.safeParse(args);
    if (!input.success) return invalidArguments("load_state", "It takes {state: {<table>: [rows]}}.");
    try {
      own = source.open(input.data.state);
      return { content: "OK" };
    } catch (error) {
      if (error instanceof InputError) return invalidArguments("load_state", error.message);
      throw error;
    }
  };

  const run = async (name: string, args: JsonObject, caller: Caller | undefined): Promise<ToolOutput> => {
    if (trusted && name === "load_state") return loadState(args);
    if (trusted && name === "dump_state") return { content: stringifyJson(own.store.tables()) };
    const backend = await reach();
    backend.relayTo?.(caller);
    const problem = backend.tools.some((tool) => tool.name === name) ? oversized(args) : undefined;
    return problem ? invalidArguments(name, problem) : backend.call(name, args);
  };

  const crashed = (what: string, error: unknown): never => {
    if (!closed) warn(source.start ? messageOf(error) : `${what} threw an exception that is not a ToolError`);
    const message = trusted ? messageOf(error) : `${what} failed.`;
    throw new ProtocolError(ProtocolErrorCode.InternalError, message, { [FAILURE_KEY]: "backend" });
  };

  // A call is a transaction on the world, so calls that arrive together take turns.
  let turn: Promise<unknown> = Promise.resolve();
  return {
    name: source.name,
    version: source.version,
    instructions: source.instructions,
    capabilities: { experimental: { [CAPABILITY]: {} } },
    calls: source.start && new ClientCalls(RESULT_BYTES),
    async tools() {
      try {
        return (await reach()).tools.map(listed);
      } catch (error) {
        return crashed("Listing the tools", error);
      }
    },
    call(name, args, caller) {
      const output = turn.then(() => run(name, args as JsonObject, caller));
      turn = output.catch(() => {});
      return output.then(wireResult, (error) => crashed(`The tool ${name}`, error));
    },
    idle: () => turn,
    async close() {
      closed = true;
      await (await started?.catch(() => undefined))?.close();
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
