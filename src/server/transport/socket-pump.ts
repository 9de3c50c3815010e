import type { Writable } from "node:stream";
import type { WebSocket } from "ws";
import type { Limits } from "../settings/index.js";
import { outOfBlock } from "./text-frame.js";

/** The reply to a payload as a whole frame, or undefined to close the socket without one. Must not reject. */
export type FrameHandler = (frame: Buffer) => Promise<Buffer | undefined>;

/** Unsent bytes past which the next frame waits for the client to read. */
const MAX_UNSENT = 256 * 1024;

/** A socket is pinged this many times within its limit. */
const PINGS = 4;

let turn: Promise<void> | undefined;

/**
 * Resolves when the event loop has read every socket that was ready. Frames that are answered together go through each
 * stage while its code is in the processor's cache, and their replies wake a reader once, not once each. A socket that
 * pipelines gets one frame a turn like any other.
 */
export function endOfTurn(): Promise<void> {
  turn ??= new Promise((resolve) =>
    setImmediate(() => {
      turn = undefined;
      resolve();
    }),
  );
  return turn;
}

/** Answers one socket's frames one at a time, in order, holding a bounded amount for it whatever it does. */
export class SocketPump {
  private readonly waiting: Buffer[] = [];
  private running = false;
  private handling = false;
  private silence = 0;
  /** Frames over the limit that wait or are being answered. */
  private oversized = 0;

  constructor(
    private readonly socket: WebSocket,
    /** The connection under it. `ws` writes its own frames there at once and whole, as long as nothing is compressed. */
    private readonly raw: Writable,
    private readonly limits: Limits,
    private readonly handle: FrameHandler,
  ) {
    socket.on("message", (frame: Buffer) => {
      this.silence = 0;
      this.waiting.push(frame);
      if (frame.length > limits.frame_bytes) this.oversized++;
      if (this.isFull()) socket.pause();
      if (!this.running) void this.pump();
    });
    socket.on("pong", () => {
      this.silence = 0;
    });
  }

  /** Called at each heartbeat. */
  beat(): void {
    // A pong can't be read while the server itself has stopped reading to finish a long step.
    if (this.handling && this.socket.isPaused) return;
    if (++this.silence > PINGS) this.socket.terminate();
    else if (this.silence > 1) this.socket.ping();
  }

  private isFull(): boolean {
    return this.oversized > 0 || this.waiting.length >= this.limits.unanswered_frames;
  }

  private async pump(): Promise<void> {
    const { socket, raw } = this;
    this.running = true;
    for (let frame = this.waiting.shift(); frame && socket.readyState === socket.OPEN; frame = this.waiting.shift()) {
      this.handling = true;
      await endOfTurn();
      const reply = await this.handle(frame);
      this.handling = false;
      if (reply === undefined) socket.close(1000);
      else if (socket.readyState === socket.OPEN) {
        const bytes = raw.writableLength > 0 ? outOfBlock(reply) : reply;
        if (raw.writableLength + bytes.length < MAX_UNSENT) raw.write(bytes);
        else await new Promise((sent) => raw.write(bytes, sent));
      }
      if (frame.length > this.limits.frame_bytes) this.oversized--;
      if (socket.isPaused && !this.isFull()) socket.resume();
    }
    this.running = false;
  }
}

/** Pumps sockets, and drops those that miss their pings. */
export class SocketPumps {
  private readonly pumps = new Set<SocketPump>();
  private readonly heartbeat: NodeJS.Timeout;

  constructor(private readonly limits: Limits) {
    const beat = (): void => {
      for (const pump of this.pumps) pump.beat();
    };
    this.heartbeat = setInterval(beat, (limits.ping_seconds * 1000) / PINGS).unref();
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
