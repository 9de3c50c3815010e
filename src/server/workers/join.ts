// Makes a built server one of a primary's workers.
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import type { FastifyInstance } from "fastify";
import { InputError } from "../../errors/index.js";
import { agentPromptSender, clientTrial, type Recorder, trialBody, trialHeadSchema } from "../../runs/index.js";
import type { Scenario } from "../../scenario/index.js";
import { stringifyJson } from "../../world/index.js";
import type { Server } from "../app.js";
import { BACKLOG } from "../listen.js";
import type { AppName, WorkerContext } from "./contract.js";
import { forwardToHolders, socketPath } from "./forward.js";

/** The system truncates a longer Unix socket path, which could put the socket outside the private folder. */
const MAX_SOCKET_PATH_BYTES = 103;

/** A recorder that hands each episode to the primary, which writes the run folder. */
export function primaryRecorder({ primary }: WorkerContext): Recorder {
  const send = agentPromptSender();
  return {
    add(record, prompt, bodyJson) {
      const trial = clientTrial(record);
      const head = stringifyJson(trialHeadSchema.parse(trial));
      const body = bodyJson ?? Buffer.from(stringifyJson(trialBody(trial)));
      return primary.call("record", { head, body, prompt: prompt && send(prompt) });
    },
    close() {},
  };
}

/**
 * Returns a function that serves a connection from the primary, and tells the primary when it stops counting as load.
 */
function connectionHandler({ server }: FastifyInstance, { primary }: WorkerContext): (socket: Socket) => void {
  const counted = new WeakSet<Socket>();
  const beforeFirstRequest = new WeakSet<Socket>();
  const release = (socket: Socket): void =>
    void (counted.delete(socket) && primary.notify("releaseConnection", undefined));
  // A connection that starts with a plain GET, not a WebSocket upgrade, is not counted. Otherwise a client that fetches
  // /limits or /health before each WebSocket would put all its WebSockets on one worker.
  server.on(
    "request",
    ({ socket, method }) => beforeFirstRequest.delete(socket) && method === "GET" && release(socket),
  );
  return (socket) => {
    counted.add(socket);
    beforeFirstRequest.add(socket);
    socket.once("close", () => release(socket));
    // An HTTP server sets this on the connections that it accepts itself.
    socket.allowHalfOpen = true;
    server.emit("connection", socket);
  };
}

async function listenToWorkers(app: FastifyInstance, name: AppName, workers: WorkerContext): Promise<void> {
  const path = socketPath(workers.folder, workers.number, name);
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) {
    const problem = "This path is too long for the sockets between workers. Set TMPDIR to a shorter one.";
    throw new InputError("cannot_listen", problem, { file: tmpdir() });
  }
  forwardToHolders(app, name, workers);
  await app.listen({ path, backlog: BACKLOG });
}

/**
 * Starts serving the primary's connections and calls. The server must have been built with these `workers`, and must
 * not be listening.
 */
export async function joinWorkers(
  server: Server,
  scenarios: readonly Scenario[],
  workers: WorkerContext,
): Promise<void> {
  const { app, agentApp, context } = server;
  const { agentAddress, counts, primary } = workers;
  if (agentAddress) context.agentUrls.listener = { address: () => agentAddress };
  if (agentApp) await listenToWorkers(agentApp, "agents", workers);
  await listenToWorkers(app, "server", workers);
  const handlers = {
    server: connectionHandler(app, workers),
    agents: agentApp && connectionHandler(agentApp, workers),
  };
  counts.set("busy", 1);
  primary.handle({
    connection(name, socket) {
      if (socket) handlers[name]?.(socket);
      return socket !== undefined;
    },
    ping() {},
    readiness: (names) => context.readiness.report(scenarios.filter(({ name }) => names.includes(name))),
    evict: () => context.sessions.evictOne(),
    drain(times) {
      workers.ignoreSignals();
      return context.drain.run(times);
    },
  });
}
