// Who may use the server: the checks of Host, Origin and tokens, and the secret ids that give access to one session or
// episode.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import type { FastifyInstance } from "fastify";
import { InputError } from "../errors/index.js";

declare module "fastify" {
  interface FastifyContextConfig {
    /** Who may call the route. `anyone` also covers routes that check a token of their own. Default: `harness`. */
    access?: "anyone" | "harness" | "operator";
    /**
     * Accepts any IP address in `Host`. Probes and scrapers call a pod by its address, which can't be listed in
     * advance.
     */
    byAddress?: boolean;
  }
}

export interface AccessRules {
  /** The address that the server binds. Default: loopback. */
  readonly host?: string | undefined;
  /** The harness's bearer token. Without one, whoever reaches the server may use it. */
  readonly token?: string | undefined;
  /** The operator's bearer token, which is accepted on every route. */
  readonly adminToken?: string | undefined;
  /** Accept an address other than loopback without a token. */
  readonly allowAnonymous?: boolean | undefined;
  /** Names accepted in `Host` besides loopback's. If there are none, a server that is not on loopback accepts any. */
  readonly allowedHosts?: readonly string[] | undefined;
  /** Origins accepted besides the server's own. */
  readonly allowedOrigins?: readonly string[] | undefined;
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

/** A browser can't add a bearer token to a page's address, so the token also counts as a Basic password. */
function presentedToken(authorization = ""): string {
  const [, scheme = "", value = ""] = /^(\S+) +(.+)$/.exec(authorization) ?? [];
  if (scheme.toLowerCase() === "bearer") return value;
  return scheme.toLowerCase() === "basic"
    ? Buffer.from(value, "base64")
        .toString()
        .replace(/^[^:]*:/, "")
    : "";
}

function hostAllowed(header: string, { host = "127.0.0.1", allowedHosts = [] }: AccessRules): boolean {
  const name = header.replace(/:\d+$/, "").toLowerCase();
  if (isLoopback(name) || (!isLoopback(host) && allowedHosts.length === 0)) return true;
  return allowedHosts.some((allowed) => [name, header.toLowerCase()].includes(allowed.toLowerCase()));
}

/** In a DNS rebinding attack `Host` holds the attacker's name, so a request with an IP address there is not one. */
const isIpAddress = (header: string): boolean => isIP(header.replace(/:\d+$/, "").replace(/^\[(.*)\]$/, "$1")) !== 0;

function originAllowed({ origin, host = "" }: IncomingHttpHeaders, { allowedOrigins = [] }: AccessRules): boolean {
  if (origin === undefined || allowedOrigins.some((allowed) => allowed.replace(/\/$/, "") === origin)) return true;
  return origin.toLowerCase().replace(/^https?:\/\//, "") === host.toLowerCase();
}

/** Checks `Host`, `Origin` and the token on every request, WebSocket upgrades too. */
export function guardAccess(app: FastifyInstance, rules: AccessRules): void {
  const { host = "127.0.0.1", token, adminToken, allowAnonymous } = rules;
  if (!isLoopback(host) && !token && !allowAnonymous) {
    throw new InputError(
      "open_server",
      `Anyone who can reach ${host} could use this server. Set AFTERSTATE_TOKEN, or pass --allow-anonymous.`,
    );
  }
  if (token && token === adminToken) {
    throw new InputError(
      "same_tokens",
      "AFTERSTATE_TOKEN equals AFTERSTATE_ADMIN_TOKEN, so a harness could read the answers. Change one.",
    );
  }
  const digests = (...tokens: (string | undefined)[]): Buffer[] =>
    tokens.flatMap((each) => (each ? [digest(each)] : []));
  const accepted = { operator: digests(adminToken), harness: digests(token, adminToken) };

  app.addHook("onRequest", (request, reply, done) => {
    const { headers } = request;
    const refuse = (status: number, detail: string): void => void reply.code(status).send({ detail });
    const { access = "harness", byAddress } = request.routeOptions.config;
    const { host: hostHeader = "localhost" } = headers;
    if (!originAllowed(headers, rules)) return refuse(403, "This Origin is not allowed. See --allowed-origins.");
    if (!hostAllowed(hostHeader, rules) && !(byAddress && isIpAddress(hostHeader)))
      return refuse(403, "This Host is not allowed. See --allowed-hosts.");
    if (access === "anyone" || (access === "harness" && !token)) return done();
    const presented = digest(presentedToken(headers.authorization));
    if (accepted[access].some((each) => timingSafeEqual(each, presented))) return done();
    reply.header("www-authenticate", headers.accept?.includes("text/html") ? 'Basic realm="afterstate"' : "Bearer");
    refuse(
      401,
      `Send the ${access === "operator" ? "admin token" : "server's token"} as "Authorization: Bearer <token>".`,
    );
  });
}

/** The replica and worker that create an id. The id names them, so that requests can be routed back there. */
export interface IdOrigin {
  readonly replica?: string | undefined;
  readonly worker?: number | undefined;
}

/** Creates a session id or an agent token. It is unguessable and safe in a URL, and whoever has it may use it. */
export function newSecretId({ replica, worker }: IdOrigin = {}): string {
  const secret = `${worker ? `w${worker}-` : ""}${randomBytes(24).toString("base64url")}`;
  // A proxy picks the replica by the part before the dot.
  return replica ? `${replica}.${secret}` : secret;
}

/** The number of the worker that created an id, or undefined if no worker did. */
export function workerOfId(id: string): number | undefined {
  const [, worker] = /^(?:[a-z\d-]+\.)?w(\d{1,9})-/.exec(id) ?? [];
  return worker === undefined ? undefined : Number(worker);
}
