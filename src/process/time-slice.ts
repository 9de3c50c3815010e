import { setImmediate } from "node:timers/promises";

/** Short, since the piece of work that follows the last look at the clock comes on top. */
const SLICE_MS = 10;

/** Lets a long piece of work share the event loop: `if (slice.isOver) await slice.next()` between its parts. */
export class TimeSlice {
  private began = performance.now();

  get isOver(): boolean {
    return performance.now() - this.began > SLICE_MS;
  }

  /** Resolves when timers and sockets have had their turn. */
  async next(): Promise<void> {
    // Work that began with a socket's data reaches the first immediate before any timer or other socket.
    await setImmediate();
    await setImmediate();
    this.began = performance.now();
  }
}
