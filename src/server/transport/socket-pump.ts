import type { Writable } from "node:stream";
import type { WebSocket } from "ws";
import type { Limits } from "../settings/index.js";
import { copyOutOfBlock } from "./text-frame.js";

/** Gives the reply to a payload as a complete WebSocket frame, or undefined to close the socket. It must not reject. */
export type FrameHandler = (frame: Buffer) => Promise<Buffer | undefined>;

/** With this much unsent, the next frame waits until the client has read its replies. */
const MAX_UNSENT_BYTES = 256 * 1024;

/** The number of heartbeats in `ping_seconds`. */
const HEARTBEATS = 4;

let currentIteration: Promise<void> | undefined;

/**
 * Resolves when the event loop has read every socket that was ready. Handling their frames together is faster: each
 * stage's code is still in the processor's cache, and the replies wake a reader once instead of once each. It is also
 * fair, since a socket that pipelines gets one frame per iteration of the loop, like any other.
 */
export function afterPendingReads(): Promise<void> {
  currentIteration ??= new Promise((resolve) =>
    setImmediate(() => {
      currentIteration = undefined;
      resolve();
    }),
  );
  return currentIteration;
}

/** Answers one socket's frames one at a time and in order. It buffers a bounded amount, whatever the client does. */
class SocketPump {
  private readonly waiting: Buffer[] = [];
  private running = false;
  private handling = false;
  private silentBeats = 0;
  /** The number of frames over `frame_bytes` that are waiting or being answered. */
  private oversized = 0;

  constructor(
    private readonly socket: WebSocket,
    /**
     * The TCP connection under the socket. Writing to it is safe because, without compression, `ws` writes each of its
     * own frames at once and whole.
     */
    private readonly raw: Writable,
    private readonly limits: Limits,
    private readonly handle: FrameHandler,
  ) {
    socket.on("message", (frame: Buffer) => {
      this.silentBeats = 0;
      this.waiting.push(frame);
      if (frame.length > limits.frame_bytes) this.oversized++;
      if (this.isFull()) socket.pause();
      if (!this.running) void this.pump();
    });
    socket.on("pong", () => {
      this.silentBeats = 0;
    });
  }

  /** Called at each heartbeat. Pings a silent client, and drops one that has been silent for too long. */
  beat(): void {
    // A pong can't be read while the server itself has stopped reading to finish a long step.
    if (this.handling && this.socket.isPaused) return;
    if (++this.silentBeats > HEARTBEATS) this.socket.terminate();
    else if (this.silentBeats > 1) this.socket.ping();
  }

  private isFull(): boolean {
    return this.oversized > 0 || this.waiting.length >= this.limits.unanswered_frames;
  }

  private async pump(): Promise<void> {
    const { socket, raw } = this;
    this.running = true;
    for (let frame = this.waiting.shift(); frame && socket.readyState === socket.OPEN; frame = this.waiting.shift()) {
      this.handling = true;
      await afterPendingReads();
      const reply = await this.handle(frame);
      this.handling = false;
      if (reply === undefined) socket.close(1000);
      else if (socket.readyState === socket.OPEN) {
        const bytes = raw.writableLength > 0 ? copyOutOfBlock(reply) : reply;
        if (raw.writableLength + bytes.length < MAX_UNSENT_BYTES) raw.write(bytes);
        else await new Promise((sent) => raw.write(bytes, sent));
      }
      if (frame.length > this.limits.frame_bytes) this.oversized--;
      if (socket.isPaused && !this.isFull()) socket.resume();
    }
    this.running = false;
  }
}

/** The pumps of all open sockets, with the one timer that drives their heartbeats. */
export class SocketPumps {
  private readonly pumps = new Set<SocketPump>();
  private readonly heartbeat: NodeJS.Timeout;

  constructor(private readonly limits: Limits) {
    const beat = (): void => {
      for (const pump of this.pumps) pump.beat();
    };
    this.heartbeat = setInterval(beat, (limits.ping_seconds * 1000) / HEARTBEATS).unref();
  }

  add(socket: WebSocket, raw: Writable, handle: FrameHandler): void {
    const pump = new SocketPump(socket, raw, this.limits, handle);
    this.pumps.add(pump);
    socket.on("close", () => this.pumps.delete(pump));
  }

  stop(): void {
    clearInterval(this.heartbeat);
  }
}
