import type { Duplex } from "node:stream";
import { ProtocolError, type Tool } from "@modelcontextprotocol/client";
import type { StageError } from "../../../errors/index.js";
import { childChannel, peerFailure, type RpcReply, type StdioTarget, streamChannel } from "../../../process/index.js";
import { isJsonObject, type JsonObject } from "../../../world/index.js";
import type { ToolSpec } from "../../backend.js";
import { SESSIONLESS_REVISION } from "../constants.js";
import type { HttpTarget } from "./http-wire.js";
import { lineWire } from "./line-wire.js";
import { type CallListener, RunningCall, refuseOutsideCall } from "./running-call.js";
import { answeredError, explainFailure, NO_SDK_TIMEOUT, SdkClient } from "./sdk-client.js";
import { type McpToolResult, toolResult } from "./tool-result.js";
import { type OpenWire, SendFailure, type Wire, type WireTransport } from "./wire.js";

export interface ConnectOptions {
  /** The server's name, for messages. */
  readonly name: string;
  /** How long any one request may take. */
  readonly timeoutMs: number;
  /** The only revision of MCP to speak. Default: negotiated. */
  readonly revision?: string | undefined;
  /** The client capabilities to declare in `initialize`. Default: none. */
  readonly capabilities?: JsonObject | undefined;
  /** The message holds counts and sizes, and never the server's output. */
  warn(message: string): void;
}

/** Options for a call that the agent made. Such a call must not overlap with any other on the connection. */
export interface RelayedCall {
  readonly listener: CallListener;
  /** More parameters for the request. When they are given, the result may be `input_required`. */
  readonly params?: JsonObject;
}

/** An initialised MCP connection. A dead, hung or unreachable server rejects with a backend `StageError`. */
export interface McpConnection {
  readonly capabilities: JsonObject;
  /** The revision of MCP that was agreed on. */
  readonly revision: string | undefined;
  /** Aborts, with the failure as its reason, when the server is lost or the connection is closed. */
  readonly lost: AbortSignal;
  listTools(): Promise<ToolSpec[]>;
  /**
   * Sends `args` unchecked, so check an agent's with `whyUnsendable` first. A reply larger than `maxBytes` (default 16
   * MiB) is cut.
   */
  callTool(name: string, args: JsonObject, maxBytes?: number, relayed?: RelayedCall): Promise<McpToolResult>;
  /** Never rejects, and may be called twice or during a call. */
  close(): Promise<void>;
}

const MAX_MESSAGE_BYTES = 16 * 2 ** 20;

/** Starts a server as a child. Closing ends its whole process tree. */
export function connectStdio(target: StdioTarget, options: ConnectOptions): Promise<McpConnection> {
  return new Connection(lineWire(childChannel(target)), options).open();
}

/** Connects over Streamable HTTP, or else over HTTP with SSE. Closing terminates the session. */
export async function connectHttp(target: HttpTarget, options: ConnectOptions): Promise<McpConnection> {
  const { httpWire } = await import("./http-wire.js");
  const takesQuestions = Object.keys(options.capabilities ?? {}).length > 0;
  return new Connection(httpWire(target, takesQuestions), options).open();
}

/** Speaks lines of JSON over a stream. Closing destroys the stream. */
export function connectStream(stream: Duplex, options: ConnectOptions): Promise<McpConnection> {
  return new Connection(lineWire(streamChannel(stream)), options).open();
}

/**
 * Any answer to a tool call resolves, even an error, since that is for the agent to read. Only a timeout or a lost
 * server rejects.
 */
class Connection implements McpConnection {
  readonly #wire: Wire;
  readonly #pending = new Set<{ readonly maxBytes: number; reject(error: StageError): void }>();
  readonly #schemas = new Map<string, JsonObject>();
  readonly #lost = new AbortController();
  #client!: SdkClient;
  /**
   * The agent's call in progress. Outside one, the server's progress and logs are dropped and its questions are
   * refused.
   */
  #call: RunningCall | undefined;
  #transport: WireTransport | undefined;
  #failure: StageError | undefined;
  #closing: Promise<void> | undefined;

  constructor(
    open: OpenWire,
    private readonly options: ConnectOptions,
  ) {
    this.#wire = open({
      lost: (reason) => this.#fail(reason),
      isWaitingOnAgent: () => this.#call?.isWaitingOnAgent ?? false,
      maxBytes: () => Math.max(MAX_MESSAGE_BYTES, ...Array.from(this.#pending, (each) => each.maxBytes)),
      warn: this.#warn,
    });
  }

  get capabilities(): JsonObject {
    return (this.#client.getServerCapabilities() ?? {}) as JsonObject;
  }

  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  get revision(): string | undefined {
    return this.#client.getNegotiatedProtocolVersion();
  }

  /**
   * Tries `initialize` first, and the sessionless 2026-07-28 revision only if that is refused. Sessions are what keep
   * episodes apart at a shared URL, and some older servers exit if their first message is anything else.
   */
  async open(): Promise<this> {
    const { revision } = this.options;
    const { transport, sseTransport } = this.#wire;
    const first = await this.#handshake(transport(), revision);
    if (!first) return this;
    const reasons = [first.reason];
    if (first.mayBeOtherRevision && revision !== SESSIONLESS_REVISION) {
      if (!revision && !(await this.#handshake(transport(), SESSIONLESS_REVISION))) return this;
      if (sseTransport && !this.#failure) {
        const last = await this.#handshake(sseTransport(), revision);
        if (!last) return this;
        reasons.push(`With the older SSE transport, it ${last.reason.replace(/^at \S+ /, "")}`);
      }
    }
    // Report the first attempt's reason, which says more than a failure during a later attempt.
    const failure = first.lost ? this.#failure : this.#error(reasons.join(". "));
    await this.close();
    throw failure;
  }

  async listTools(): Promise<ToolSpec[]> {
    // Some servers fail on a request that has no params at all.
    const list = () => this.#client.listTools({}, { ...NO_SDK_TIMEOUT, cacheMode: "bypass" });
    const { tools } = await this.#withTimeout("tools/list", list).catch((error) => {
      throw this.#fail(explainFailure("tools/list", error));
    });
    const specs = new Map(tools.map((tool) => [tool.name, toolSpec(tool.name, tool as JsonObject)]));
    for (const { name, inputSchema } of specs.values()) this.#schemas.set(name, inputSchema);
    return [...specs.values()];
  }

  async callTool(name: string, args: JsonObject, maxBytes?: number, relayed?: RelayedCall): Promise<McpToolResult> {
    // The SDK uses the definition to choose which arguments to repeat in headers. It has no output schema, so the SDK
    // validates no result.
    const toolDefinition = { name, inputSchema: this.#schemas.get(name) ?? { type: "object" } } as Tool;
    const running = relayed && new RunningCall(relayed.listener);
    const params = { name, arguments: args, ...running?.withProgressToken(relayed?.params) };
    const options = { ...NO_SDK_TIMEOUT, toolDefinition, allowInputRequired: relayed?.params !== undefined };
    const call = () => this.#client.callTool(params, options);
    this.#call = running;
    const answered = this.#withTimeout("tools/call", call, maxBytes, running).finally(() => {
      this.#call = undefined;
      running?.end();
    });
    const reply = await answered.then(
      (result): RpcReply => ({ result: result as JsonObject }),
      (thrown): RpcReply => {
        const error = answeredError(thrown);
        if (error) return { error };
        throw this.#fail(explainFailure("tools/call", thrown));
      },
    );
    return toolResult(reply);
  }

  readonly close = async (): Promise<void> => {
    this.#fail("was closed");
    await this.#closing;
  };

  /** Returns why the handshake failed, or undefined if it worked. */
  async #handshake(transport: WireTransport, revision: string | undefined): Promise<FailedHandshake | undefined> {
    const method = revision === SESSIONLESS_REVISION ? "server/discover" : "initialize";
    this.#transport = transport;
    this.#client = new SdkClient(revision, this.options.capabilities, this.#warn);
    transport.onreport = (method, params) => this.#call?.report(method, params);
    this.#client.fallbackRequestHandler = ({ method, params = {} }, { mcpReq }) =>
      this.#call?.ask({ method, params: params as JsonObject }, mcpReq.signal) ?? refuseOutsideCall();
    try {
      return await this.#withTimeout(method, () => this.#client.connect(transport, NO_SDK_TIMEOUT)).then(
        () => undefined,
      );
    } catch (error) {
      const refused = error instanceof ProtocolError;
      const { lastError } = transport;
      return {
        reason: lastError && !refused ? `refused ${method}: ${lastError}` : explainFailure(method, error),
        lost: error === this.#failure,
        mayBeOtherRevision: refused || (error instanceof SendFailure && error.mayBeOtherRevision),
      };
    }
  }

  #withTimeout<Result>(
    method: string,
    send: () => Promise<Result>,
    maxBytes = MAX_MESSAGE_BYTES,
    call?: RunningCall,
  ): Promise<Result> {
    if (this.#failure) return Promise.reject(this.#failure);
    const { timeoutMs } = this.options;
    const expire = (): void => {
      const moreMs = call?.extend() ?? 0;
      if (moreMs > 0) timer = setTimeout(expire, moreMs);
      // An agent must not be able to cause a system error by leaving a question unanswered, so this call ends with a
      // tool error. If the server really is dead, the next request fails.
      else if (call?.refusal) this.#transport?.abandonCall(call.refusal);
      else this.#fail(`did not answer ${method} within ${timeoutMs} ms`);
    };
    let timer = setTimeout(expire, timeoutMs);
    return new Promise<Result>((resolve, reject) => {
      const pending = { maxBytes, reject };
      this.#pending.add(pending);
      send()
        .finally(() => this.#pending.delete(pending))
        .then(resolve, reject);
    }).finally(() => clearTimeout(timer));
  }

  readonly #warn = (message: string): void => this.options.warn(`MCP server "${this.options.name}" ${message}`);

  #error(reason: string): StageError {
    return peerFailure(`MCP server "${this.options.name}" ${reason}`, this.#wire.stderrTail?.());
  }

  /** After a failure the server's state is unknown, so it is stopped and never used again. */
  #fail(reason: string): StageError {
    if (this.#failure) return this.#failure;
    this.#failure = this.#error(reason);
    this.#lost.abort(this.#failure);
    for (const { reject } of this.#pending) reject(this.#failure);
    void this.#transport?.close();
    this.#closing = this.#wire.close();
    return this.#failure;
  }
}

interface FailedHandshake {
  readonly reason: string;
  /** The server exited or hung, and the connection has already failed for that. */
  readonly lost: boolean;
  readonly mayBeOtherRevision: boolean;
}

function toolSpec(name: string, { description, inputSchema, annotations }: JsonObject): ToolSpec {
  const readOnly = isJsonObject(annotations) ? annotations.readOnlyHint : undefined;
  return {
    name,
    description: typeof description === "string" ? description : "",
    inputSchema: isJsonObject(inputSchema) ? inputSchema : { type: "object" },
    ...(typeof readOnly === "boolean" && { readOnly }),
  };
}
