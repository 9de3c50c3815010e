// Agent programs and services, with the listener on which they reach their episodes.
import { InputError } from "../../errors/index.js";
import {
  type Agent,
  emitWarning,
  type OpenAgentUrl,
  outsideAgent,
  type ProgramConfig,
  type ProgramEntry,
  type ProgramHost,
  parseOption,
  programSchema,
} from "../../eval/index.js";
import { isLoopback, newSecretId } from "../access.js";
import { listen } from "../listen.js";
import { DEFAULT_LIMITS, type Limits, type ListenerOptions } from "../settings/index.js";
import { publicBase } from "./agent-urls.js";
import { type AgentGrant, agentPath } from "./grant.js";

/** Serves agent URLs on a port of their own. It listens when first needed, and doesn't keep the process alive. */
export class AgentListener {
  private readonly grants = new Map<string, AgentGrant>();
  private readonly publicUrl: string | undefined;
  private base: Promise<string> | undefined;

  constructor(
    private readonly options: ListenerOptions = {},
    private readonly limits: Limits = DEFAULT_LIMITS,
  ) {
    const { host, url } = options;
    this.publicUrl = url ? publicBase(url) : undefined;
    if (!url && (host === "0.0.0.0" || host === "::")) {
      const advice = "Give --agent-url too, such as http://eval:8001.";
      throw new InputError("bad_flag", `With --agent-host ${host}, the service can't be told where to call. ${advice}`);
    }
  }

  /** Listens, if it doesn't yet, and gives what the URLs start with. Throws `InputError` if it can't listen. */
  open(): Promise<string> {
    this.base ??= this.start();
    return this.base;
  }

  readonly openAgentUrl: OpenAgentUrl = async (grant) => {
    const token = newSecretId();
    const url = (await this.open()) + agentPath(token);
    this.grants.set(token, grant);
    return { url, close: () => this.grants.delete(token) };
  };

  private async start(): Promise<string> {
    const { limits, publicUrl } = this;
    const host = this.options.host || "127.0.0.1";
    const [{ pino }, { agentApp }, { errorMapper }] = await Promise.all([
      import("pino"),
      import("./routes.js"),
      import("../context.js"),
    ]);
    const allowedHosts = publicUrl && isLoopback(host) ? [new URL(publicUrl).hostname] : [];
    const toRequestError = errorMapper(pino({ base: null }, process.stderr));
    const app = await agentApp(this.grants, { limits, toRequestError }, { host, allowedHosts });
    const localUrl = await listen(app, host, this.options.port ?? 0, "--agent-");
    app.server.unref().on("connection", (socket) => socket.unref());
    return publicUrl ?? localUrl;
  }
}

/**
 * The agent for a program or service that reaches its episodes through `listener`. Its preflight opens the listener.
 */
export function agentWithListener(
  listener: AgentListener,
  entry: ProgramEntry,
  host: Omit<ProgramHost, "openAgentUrl">,
): Agent {
  const agent = outsideAgent(entry, { ...host, openAgentUrl: listener.openAgentUrl });
  return { ...agent, preflight: async () => void (await Promise.all([listener.open(), agent.preflight?.()])) };
}

export interface ProgramOptions extends Pick<ProgramHost, "describedOnly"> {
  /** For a service on another machine. Default: a free port on loopback. */
  readonly listen?: ListenerOptions | undefined;
  /** Default: `process.emitWarning`. */
  readonly onWarning?: ((message: string) => void) | undefined;
}

/** Listeners by their address. They are never closed, so a second run on the same port reuses the first run's. */
const listeners = new Map<string, AgentListener>();

/** An agent for `evaluate` from an entry of a config's `programs`: a command to run, or a service's endpoint. */
export function programAgent(config: ProgramConfig, options: ProgramOptions = {}): Agent {
  const { label, model, ...rest } = parseOption("programAgent", programSchema, config);
  const { host, port, url } = options.listen ?? {};
  const address = JSON.stringify([host, port, url]);
  const listener = listeners.get(address) ?? new AgentListener(options.listen);
  listeners.set(address, listener);
  const entry = {
    ...rest,
    label: label ?? (rest.command ? "program" : "service"),
    model: typeof model === "string" ? { model } : model,
  };
  return agentWithListener(listener, entry, {
    warn: options.onWarning ?? emitWarning,
    describedOnly: options.describedOnly,
  });
}
