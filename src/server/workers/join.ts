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
import type { AppName, Workers } from "./contract.js";
import { forwardToHolders, socketPath } from "./forward.js";

/** The system cuts a longer path of a socket short, which could put it outside the private folder. */
const MAX_SOCKET_PATH_BYTES = 103;

/** Hands each episode to the primary, which writes the run folder. */
export function primaryRecorder({ primary }: Workers): Recorder {
  const send = agentPromptSender();
  return {
    add(record, briefing, bodyJson) {
      const trial = clientTrial(record);
      const head = stringifyJson(trialHeadSchema.parse(trial));
      const body = bodyJson ?? Buffer.from(stringifyJson(trialBody(trial)));
      return primary.call("record", { head, body, briefing: briefing && send(briefing) });
    },
    close() {},
  };
}

/** Gives the function that serves a connection from the primary, and tells it when that one is no load any more. */
function connectionTaker({ server }: FastifyInstance, { primary }: Workers): (socket: Socket) => void {
  const loads = new WeakSet<Socket>();
  const unseen = new WeakSet<Socket>();
  const unload = (socket: Socket): void => void (loads.delete(socket) && primary.tell("unloaded", undefined));
  // A client that asks for /limits or /health, and then opens a socket, must not put all its sockets on one worker.
  server.on("request", ({ socket, method }) => unseen.delete(socket) && method === "GET" && unload(socket));
  return (socket) => {
    loads.add(socket);
    unseen.add(socket);
    socket.once("close", () => unload(socket));
    // As on a connection that an HTTP server accepts itself.
    socket.allowHalfOpen = true;
    server.emit("connection", socket);
  };
}

async function listenToWorkers(app: FastifyInstance, name: AppName, workers: Workers): Promise<void> {
  const path = socketPath(workers.folder, workers.number, name);
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) {
    const problem = "This path is too long for the sockets between workers. Set TMPDIR to a shorter one.";
    throw new InputError("cannot_listen", problem, { file: tmpdir() });
  }
  forwardToHolders(app, name, workers);
  await app.listen({ path, backlog: BACKLOG });
}

/** The server must have been built with these `workers`, and must not be listening. */
export async function joinWorkers(server: Server, scenarios: readonly Scenario[], workers: Workers): Promise<void> {
  const { app, agentApp, context } = server;
  const { agentAddress, counts, primary } = workers;
  if (agentAddress) context.agentUrls.listener = { address: () => agentAddress };
  if (agentApp) await listenToWorkers(agentApp, "agents", workers);
  await listenToWorkers(app, "server", workers);
  const takers = { server: connectionTaker(app, workers), agents: agentApp && connectionTaker(agentApp, workers) };
  counts.set("busy", 1);
  primary.offer({
    connection(name, socket) {
      if (socket) takers[name]?.(socket);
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
