import type { Duplex } from "node:stream";
import { ProtocolError, type Tool } from "@modelcontextprotocol/client";
import type { StageError } from "../../../errors/index.js";
import { childChannel, peerFailure, type Reply, type StdioTarget, streamChannel } from "../../../process/index.js";
import { isJsonObject, type JsonObject } from "../../../world/index.js";
import type { ToolSpec } from "../../backend.js";
import { SESSIONLESS_REVISION } from "../server-config.js";
import type { HttpTarget } from "./http-wire.js";
import { lineWire } from "./line-wire.js";
import { type CallListener, RunningCall, refuseUnasked } from "./running-call.js";
import { answeredError, explain, SdkClient, UNTIMED } from "./sdk-client.js";
import { type McpToolResult, toolResult } from "./tool-result.js";
import { type OpenWire, SendFailure, type Wire, type WireTransport } from "./wire.js";

export type { StdioTarget } from "../../../process/index.js";
export type { HttpTarget } from "./http-wire.js";
export type { CallListener } from "./running-call.js";
export type { McpToolResult } from "./tool-result.js";

export interface ConnectOptions {
  /** The server's name, for messages. */
  readonly name: string;
  /** How long any one request may take. */
  readonly timeoutMs: number;
  /** The only revision of MCP to speak. Default: negotiated. */
  readonly revision?: string | undefined;
  /** What `initialize` declares. Default: none. */
  readonly capabilities?: JsonObject | undefined;
  /** Gets counts and sizes, never the server's output. */
  warn(message: string): void;
}

/** For a call of the agent's. Such calls must not overlap each other or ours. */
export interface RelayedCall {
  readonly listener: CallListener;
  /** Further parameters of the request. A result may then be `input_required`. */
  readonly params?: JsonObject;
}

/** An initialised MCP connection. A dead, hung or unreachable server rejects with a backend `StageError`. */
export interface McpConnection {
  readonly capabilities: JsonObject;
  /** The revision of MCP that was agreed on. */
  readonly revision: string | undefined;
  /** Aborts with the failure, when the server is lost or the connection is closed. */
  readonly lost: AbortSignal;
  listTools(): Promise<ToolSpec[]>;
  /** Sends `args` as they are: see `unsendable` for an agent's. A reply past `maxBytes` (default 16 MiB) is cut. */
  callTool(name: string, args: JsonObject, maxBytes?: number, relayed?: RelayedCall): Promise<McpToolResult>;
  /** Never rejects; may be called twice, and during a call. */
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

/** Gives each failure to its owner: an answer of any kind resolves, and only silence or a lost wire rejects. */
class Connection implements McpConnection {
  readonly #wire: Wire;
  readonly #pending = new Set<{ readonly maxBytes: number; reject(error: StageError): void }>();
  readonly #schemas = new Map<string, JsonObject>();
  readonly #lost = new AbortController();
  #client!: SdkClient;
  /** Only while an agent's call runs does anyone hear what the server reports or asks. */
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
      isHeldByAgent: () => this.#call?.isHeld ?? false,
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
   * `initialize` comes first, and the 2026-07-28 revision only when that is refused. A session is what keeps episodes
   * apart at a shared address, and some older servers exit when their first message is any other.
   */
  async open(): Promise<this> {
    const { revision } = this.options;
    const { transport, sseTransport } = this.#wire;
    const first = await this.#shakeHands(transport(), revision);
    if (!first) return this;
    const reasons = [first.reason];
    if (first.mayBeOtherRevision && revision !== SESSIONLESS_REVISION) {
      if (!revision && !(await this.#shakeHands(transport(), SESSIONLESS_REVISION))) return this;
      if (sseTransport && !this.#failure) {
        const last = await this.#shakeHands(sseTransport(), revision);
        if (!last) return this;
        reasons.push(`With the older SSE transport, it ${last.reason.replace(/^at \S+ /, "")}`);
      }
    }
    // What became of a later attempt says less than the server's refusal of the first.
    const failure = first.lost ? this.#failure : this.#error(reasons.join(". "));
    await this.close();
    throw failure;
  }

  async listTools(): Promise<ToolSpec[]> {
    // Some servers fail on a request that has no params at all.
    const list = () => this.#client.listTools({}, { ...UNTIMED, cacheMode: "bypass" });
    const { tools } = await this.#timed("tools/list", list).catch((error) => {
      throw this.#fail(explain("tools/list", error));
    });
    const specs = new Map(tools.map((tool) => [tool.name, toolSpec(tool.name, tool as JsonObject)]));
    for (const { name, inputSchema } of specs.values()) this.#schemas.set(name, inputSchema);
    return [...specs.values()];
  }

  async callTool(name: string, args: JsonObject, maxBytes?: number, relayed?: RelayedCall): Promise<McpToolResult> {
    // The SDK reads from it which arguments to repeat in headers. With no output schema, it judges no result.
    const toolDefinition = { name, inputSchema: this.#schemas.get(name) ?? { type: "object" } } as Tool;
    const running = relayed && new RunningCall(relayed.listener);
    const params = { name, arguments: args, ...running?.withProgressToken(relayed?.params) };
    const options = { ...UNTIMED, toolDefinition, allowInputRequired: relayed?.params !== undefined };
    const call = () => this.#client.callTool(params, options);
    this.#call = running;
    const answered = this.#timed("tools/call", call, maxBytes, running).finally(() => {
      this.#call = undefined;
      running?.end();
    });
    const reply = await answered.then(
      (result): Reply => ({ result: result as JsonObject }),
      (thrown): Reply => {
        const error = answeredError(thrown);
        if (error) return { error };
        throw this.#fail(explain("tools/call", thrown));
      },
    );
    return toolResult(reply);
  }

  readonly close = async (): Promise<void> => {
    this.#fail("was closed");
    await this.#closing;
  };

  /** Undefined when the handshake worked. */
  async #shakeHands(transport: WireTransport, revision: string | undefined): Promise<FailedHandshake | undefined> {
    const method = revision === SESSIONLESS_REVISION ? "server/discover" : "initialize";
    this.#transport = transport;
    this.#client = new SdkClient(revision, this.options.capabilities, this.#warn);
    transport.onreport = (method, params) => this.#call?.report(method, params);
    this.#client.fallbackRequestHandler = ({ method, params = {} }, { mcpReq }) =>
      this.#call?.ask({ method, params: params as JsonObject }, mcpReq.signal) ?? refuseUnasked();
    try {
      return await this.#timed(method, () => this.#client.connect(transport, UNTIMED)).then(() => undefined);
    } catch (error) {
      const refused = error instanceof ProtocolError;
      const { lastError } = transport;
      return {
        reason: lastError && !refused ? `refused ${method}: ${lastError}` : explain(method, error),
        lost: error === this.#failure,
        mayBeOtherRevision: refused || (error instanceof SendFailure && error.mayBeOtherRevision),
      };
    }
  }

  #timed<Result>(
    method: string,
    ask: () => Promise<Result>,
    maxBytes = MAX_MESSAGE_BYTES,
    call?: RunningCall,
  ): Promise<Result> {
    if (this.#failure) return Promise.reject(this.#failure);
    const { timeoutMs } = this.options;
    const expire = (): void => {
      const moreMs = call?.extend() ?? 0;
      if (moreMs > 0) timer = setTimeout(expire, moreMs);
      // An agent must not get an episode masked by leaving a question unanswered. A dead server fails the next request.
      else if (call?.refusal) this.#transport?.giveUpCall(call.refusal);
      else this.#fail(`did not answer ${method} within ${timeoutMs} ms`);
    };
    let timer = setTimeout(expire, timeoutMs);
    return new Promise<Result>((resolve, reject) => {
      const pending = { maxBytes, reject };
      this.#pending.add(pending);
      ask()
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
