import type { AddressInfo, Server } from "node:net";
import type { FastifyRequest } from "fastify";
import { InputError } from "../../errors/index.js";
import { type AccessRules, type IdOrigin, isLoopback, newSecretId } from "../access.js";
import { callOnSession } from "../dialects/tool.js";
import { infrastructureFailure, invalidRequest, NO_EPISODE, sessionGone } from "../request-error.js";
import type { Session } from "../sessions/session.js";
import { type AgentGrant, agentPath, isRunning } from "./grant.js";

export interface AgentSettings {
  /** The address of a separate app that serves only agent URLs. Default: the server's own app serves them. */
  readonly host?: string | undefined;
  /** What agent URLs start with, behind a proxy or in a container. Default: the host name that the harness used. */
  readonly url?: string | undefined;
}

/** Validates `--agent-url`, and returns it without a trailing slash. */
export function publicBase(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (parsed && /^https?:$/.test(parsed.protocol) && parsed.href === parsed.origin + parsed.pathname)
    return parsed.href.replace(/\/+$/, "");
  throw new InputError("bad_url", "Write --agent-url like http://env:8001, without credentials or query.");
}

/** Gives out agent URLs: at most one for each session, for its running episode. */
export class AgentUrls {
  readonly grants = new Map<string, AgentGrant>();
  /** Set when agent URLs are served on a port of their own. */
  listener: Pick<Server, "address"> | undefined;
  private readonly tokens = new Map<Session, string>();
  private readonly base: string | undefined;

  constructor(
    url: string | undefined,
    private readonly origin: IdOrigin = {},
  ) {
    this.base = url ? publicBase(url) : undefined;
  }

  /** Returns `rules`, extended to accept the host name that agent URLs use. */
  withAgentHost(rules: AccessRules): AccessRules {
    const { host = "127.0.0.1", allowedHosts = [] } = rules;
    const acceptsAny = !isLoopback(host) && allowedHosts.length === 0;
    return !this.base || acceptsAny
      ? rules
      : { ...rules, allowedHosts: [...allowedHosts, new URL(this.base).hostname] };
  }

  /** Gives the URL of the session's running episode, which is the same each time. `request` is the harness's. */
  issue(session: Session, request: FastifyRequest): Promise<{ url: string }> {
    return session.run(() => ({ url: this.baseFor(request) + agentPath(this.tokenFor(session)) }));
  }

  revoke(session: Session): void {
    this.grants.delete(this.tokens.get(session) ?? "");
    this.tokens.delete(session);
  }

  private tokenFor(session: Session): string {
    const { episode } = session;
    if (!episode) throw invalidRequest(NO_EPISODE, 400);
    if (episode.ending?.verdict === "system_error") throw infrastructureFailure(episode.ending.stage);
    if (!isRunning(episode)) throw invalidRequest("The episode is over, so an agent has nothing to do. Reset first.");
    const existing = this.tokens.get(session);
    if (existing && this.grants.get(existing)?.episode === episode) return existing;
    this.revoke(session);
    const token = newSecretId(this.origin);
    this.tokens.set(session, token);
    this.grants.set(token, {
      episode,
      call: (name, args, caller) =>
        session.run(async () => {
          // The call may have waited behind a reset.
          if (session.episode !== episode) throw sessionGone();
          episode.relayTo?.(caller);
          try {
            return await callOnSession(session, name, args);
          } finally {
            episode.relayTo?.(undefined);
            session.verdictUnread = !isRunning(episode);
          }
        }),
    });
    return token;
  }

  private baseFor({ host, hostname, headers }: FastifyRequest): string {
    if (this.base) return this.base;
    if (!this.listener) return `${headers["x-forwarded-proto"] === "https" ? "https" : "http"}://${host}`;
    const { address, family, port } = this.listener.address() as AddressInfo;
    if (address === "0.0.0.0" || address === "::") return `http://${hostname}:${port}`;
    return `http://${family === "IPv6" ? `[${address}]` : address}:${port}`;
  }
}
