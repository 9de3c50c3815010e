import type { Fork, ResetRequest, Result, SessionState } from "../protocol/index.js";
import { ClientError, type ClientOptions, ServerAddress } from "./address.js";
import { Connection } from "./connection.js";
import { FRAME_LIMITS, type FrameLimits } from "./fit-calls.js";

export interface SessionOptions extends ClientOptions {
  /** The server's limits, where they are not the default ones. */
  readonly limits?: Partial<FrameLimits> | undefined;
  /** Attach to this session, which then outlives the client. Default: a session that ends with the client. */
  readonly sessionId?: string | undefined;
}

/** One session on a server, in either dialect. It connects with its first request. Failures are `ClientError`s. */
export abstract class SessionClient<Action, Observation> {
  protected readonly limits: FrameLimits;
  private readonly address: ServerAddress;
  private connection: Promise<Connection> | undefined;
  private isFork = false;

  constructor(
    url: string,
    private readonly options: SessionOptions = {},
  ) {
    this.address = new ServerAddress(url, options);
    this.limits = { ...FRAME_LIMITS, ...options.limits };
  }

  /**
   * Starts an episode, and drops the previous one. Reconnects if the server has closed the socket, as a draining one
   * does.
   */
  reset(request: ResetRequest = {}): Promise<Result<Observation>> {
    const { sessionId } = this.options;
    this.connection = this.connection?.then((old) => (old.isOpen ? old : Connection.open(this.address, sessionId)));
    return this.exchange("reset", request);
  }

  /** Sends an action as it is. */
  step(action: Action): Promise<Result<Observation>> {
    return this.exchange("step", action);
  }

  state(): Promise<SessionState> {
    return this.exchange("state");
  }

  /** A client for an independent copy of the running episode. It must be closed too. */
  async fork(): Promise<this> {
    const { session_id: sessionId } = await this.exchange<Fork>("fork");
    const Client = this.constructor as new (url: string, options: SessionOptions) => this;
    const copy = new Client(this.address.base, { ...this.options, sessionId });
    copy.isFork = true;
    return copy;
  }

  /**
   * An MCP URL at which an agent can play the running episode, and do nothing else. It stops working when the episode
   * ends.
   */
  async agentUrl(): Promise<string> {
    return (await this.exchange<{ url: string }>("agent")).url;
  }

  /** Drops an unfinished episode without a verdict. Never throws; may be called twice. */
  async close(): Promise<void> {
    const opened = this.connection;
    this.connection = Promise.reject(new ClientError("SESSION_ERROR", "This client has been closed."));
    this.connection.catch(() => {});
    await (await opened?.catch(() => undefined))?.close();
    if (!this.isFork) return;
    this.isFork = false;
    const headers = { "x-session-id": this.options.sessionId ?? "" };
    // If this request fails, the server still releases the session once it has been idle.
    await this.address.request(`${this.address.base}/close`, {}, { headers }).catch(() => {});
  }

  private async exchange<Data>(type: string, data?: unknown): Promise<Data> {
    this.connection ??= Connection.open(this.address, this.options.sessionId);
    return (await this.connection).exchange({ type, data });
  }
}
