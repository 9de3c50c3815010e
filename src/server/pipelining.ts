import type { Socket } from "node:net";
import type { FastifyInstance } from "fastify";
import type { Limits } from "./settings/index.js";

/**
 * Starts a pipelined HTTP request only when the reply before it has left, and stops reading a connection on which
 * too many wait. Node would run them all at once, and hold every reply for a client that never reads.
 */
export function answerInTurn(app: FastifyInstance, limits: Limits): void {
  const queues = new WeakMap<Socket, { waiting: number }>();
  const queueOf = (socket: Socket): { waiting: number } => {
    const known = queues.get(socket);
    if (known) return known;
    const queue = { waiting: 0 };
    queues.set(socket, queue);
    // Node resumes the connection after each request that it has parsed.
    socket.on("resume", () => queue.waiting >= limits.unanswered_frames && socket.pause());
    return queue;
  };

  app.addHook("onRequest", ({ raw: { socket } }, { raw: response }, done) => {
    // A response is given the socket when all earlier ones have been written.
    if (response.socket) return done();
    const queue = queueOf(socket);
    if (++queue.waiting >= limits.unanswered_frames) socket.pause();
    response.once("socket", () => {
      if (queue.waiting-- === limits.unanswered_frames) socket.resume();
      setImmediate(done);
    });
  });
}
