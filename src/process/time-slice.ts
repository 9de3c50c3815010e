import { setImmediate } from "node:timers/promises";

/** This is kept short, because a slice overruns by the length of its last piece of work. */
const SLICE_MS = 10;

/** Lets a long computation share the event loop. Put `if (slice.isOver) await slice.next()` between its parts. */
export class TimeSlice {
  private startedAt = performance.now();

  get isOver(): boolean {
    return performance.now() - this.startedAt > SLICE_MS;
  }

  /** Resolves when timers and sockets have had their turn. */
  async next(): Promise<void> {
    // One immediate is not enough: work that started in a socket's callback reaches it before any timer or other socket
    // has run.
    await setImmediate();
    await setImmediate();
    this.startedAt = performance.now();
  }
}
