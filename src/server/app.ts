import websocket from "@fastify/websocket";
import type { FastifyBaseLogger, FastifyInstance } from "fastify";
import { pino } from "pino";
import type { Actors } from "../actors/index.js";
import type { Recorder } from "../runs/index.js";
import { type Scenario, usesVerbatimArguments } from "../scenario/index.js";
import { type AccessRules, guardAccess } from "./access.js";
import { type AgentSettings, AgentUrls } from "./agent/agent-urls.js";
import { addAgentRoutes, agentApp } from "./agent/routes.js";
import { errorMapper, type MountContext, type Routes, type ServerContext } from "./context.js";
import { metricsRoute } from "./metrics/route.js";
import { baseUrlFinder, MOUNTS } from "./mounts.js";
import { addOpenApi } from "./openapi/document.js";
import { Readiness } from "./readiness.js";
import { Drain } from "./replicas/drain.js";
import { adminRoutes } from "./routes/admin.js";
import { episodeRoutes } from "./routes/episodes.js";
import { evaluatorRoutes } from "./routes/evaluator.js";
import { infoRoutes, playgroundRoutes } from "./routes/info.js";
import { socketRoutes } from "./routes/sockets.js";
import { taskRoutes } from "./routes/tasks.js";
import { recordEpisodes } from "./sessions/recording.js";
import { Sessions } from "./sessions/sessions.js";
import { DEFAULT_LIMITS, type Limits } from "./settings/index.js";
import { httpApp } from "./transport/http-app.js";
import { OVERSIZE_FACTOR } from "./transport/read-request.js";
import { SocketPumps } from "./transport/socket-pump.js";
import type { WorkerContext } from "./workers/contract.js";

export interface ServerOptions {
  /** The scenarios to serve. The first is the default. */
  readonly scenarios: readonly Scenario[];
  /** Default: the scripted user and no judge. */
  readonly actors?: Actors | undefined;
  readonly limits?: Partial<Limits> | undefined;
  /** Default: loopback, no tokens. */
  readonly access?: AccessRules | undefined;
  readonly agents?: AgentSettings | undefined;
  /**
   * This replica's name. Session ids and agent tokens start with it, so that a proxy can route by them. Default: none.
   */
  readonly replica?: string | undefined;
  /** The URLs of the other replicas, in which `/admin/episodes` also looks. Default: none. */
  readonly peers?: readonly string[] | undefined;
  /** Set when this server is one of several workers. Call `joinWorkers` then, instead of listening. */
  readonly workers?: WorkerContext | undefined;
  readonly recorder?: Recorder | undefined;
  /** Default: silent. */
  readonly log?: FastifyBaseLogger | undefined;
  /** How many lines the log has failed to write, for `/metrics`. */
  readonly lostLogLines?: (() => number) | undefined;
}

export interface Server {
  readonly app: FastifyInstance;
  /** The separate app that serves agent URLs when `agents.host` is set. It closes with `app`. */
  readonly agentApp: FastifyInstance | undefined;
  readonly context: ServerContext;
}

const ROUTES: readonly Routes[] = [infoRoutes, episodeRoutes, taskRoutes, socketRoutes];

/** Builds the environment server without listening. Closing the app releases every session, but not the scenarios. */
export async function buildServer(options: ServerOptions): Promise<Server> {
  const { scenarios, actors = {}, access = {}, agents = {}, recorder, log = pino({ level: "silent" }) } = options;
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const toRequestError = errorMapper(log);
  const { workers } = options;
  const origin = { replica: options.replica, worker: workers?.number };
  const agentUrls = new AgentUrls(agents.url, origin);
  const app = httpApp(limits, toRequestError);
  await app.register(websocket, {
    options: { maxPayload: limits.frame_bytes * OVERSIZE_FACTOR, clientTracking: true },
    errorHandler: (_, socket) => socket.terminate(),
    preClose(done) {
      // A client that never answers the closing handshake must not hold up the exit.
      for (const socket of this.websocketServer.clients) socket.terminate();
      done();
    },
  });
  // This must come after the WebSocket plugin, whose own hooks release the socket of a refused upgrade.
  guardAccess(app, agents.host ? access : agentUrls.withAgentHost(access));
  await addOpenApi(app, scenarios[0] as Scenario);

  const sessions = new Sessions(limits, actors, log, origin, workers);
  const readiness = new Readiness(actors);
  const context: ServerContext = {
    limits,
    sessions,
    agentUrls,
    pumps: new SocketPumps(limits),
    readiness,
    drain: new Drain(sessions, readiness, workers?.counts),
    workers,
    toRequestError,
    lostLogLines: options.lostLogLines ?? (() => 0),
  };
  sessions.onClosed.push((session) => agentUrls.revoke(session));
  const separateApp = agents.host
    ? await agentApp(agentUrls.grants, context, agentUrls.withAgentHost({ ...access, host: agents.host }))
    : undefined;
  if (separateApp) agentUrls.listener = separateApp.server;
  else await addAgentRoutes(app, agentUrls.grants, limits);
  const waitForRecording = recorder && recordEpisodes(context, recorder, log);
  app.addHook("onClose", async () => {
    await separateApp?.close();
    context.pumps.stop();
    await sessions.closeAll();
    await waitForRecording?.();
  });
  if (access.adminToken) {
    adminRoutes(app, context, { urls: options.peers ?? [], adminToken: access.adminToken });
    evaluatorRoutes(app, context, scenarios);
  }
  playgroundRoutes(app);
  metricsRoute(app, context, scenarios);
  const verbatim = scenarios.some(usesVerbatimArguments);
  for (const mount of MOUNTS) {
    const findBaseUrl = baseUrlFinder(mount, scenarios);
    const mountContext: MountContext = {
      ...context,
      mount,
      verbatim,
      baseUrlOf: (request) => findBaseUrl(request.params),
    };
    await app.register(
      async (scope) => {
        for (const routes of ROUTES) routes(scope, mountContext);
      },
      { prefix: mount.prefix },
    );
  }
  return { app, agentApp: separateApp, context };
}
