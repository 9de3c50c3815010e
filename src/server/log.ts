import { write, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Logger, pino } from "pino";
import { escapeControls } from "../report/index.js";

const MAX_BACKLOG_BYTES = 2 ** 24;
const RETRY_MS = 20;
/** Each write wakes another thread, so lines are gathered for this long first. */
const GATHER_MS = 20;
const CLOSE_TIMEOUT_MS = 1000;
const NEWLINE = 10;

function countLines(bytes: Buffer): number {
  let lines = 0;
  for (let at = bytes.indexOf(NEWLINE); at !== -1; at = bytes.indexOf(NEWLINE, at + 1)) lines++;
  return lines;
}

/**
 * Writes log lines to a file descriptor, and never makes the server wait. Lines that a full disk or a closed pipe
 * refuses, and lines past the backlog of a stalled reader, are dropped and counted.
 */
export class LogWriter {
  lostLines = 0;
  private backlog: string[] = [];
  private backlogBytes = 0;
  private writing = false;
  /** Whether the last write ended inside a line. If the rest was lost, the next write must start with a newline. */
  private midLine = false;
  private reportedLines = 0;

  constructor(
    private readonly fd: number,
    /** Called when writing works again, with the number of lines lost since the last call. */
    private readonly onRecovered: (lostLines: number) => void = () => {},
  ) {}

  write(line: string): void {
    if (this.backlogBytes + line.length > MAX_BACKLOG_BYTES) {
      this.lostLines++;
      return;
    }
    this.backlog.push(escapeControls(line));
    this.backlogBytes += line.length;
    if (!this.writing) this.scheduleWrite();
  }

  /** Waits up to `CLOSE_TIMEOUT_MS` for the backlog to be written. */
  async close(): Promise<void> {
    for (let waited = 0; this.writing && waited < CLOSE_TIMEOUT_MS; waited += RETRY_MS) await sleep(RETRY_MS);
  }

  /** Makes one synchronous attempt to write the backlog, for a process that is exiting. */
  flushOnce(): void {
    try {
      if (this.backlog.length) writeSync(this.fd, this.backlog.splice(0).join(""));
    } catch {
      // There is nowhere left to report the failure.
    }
  }

  private scheduleWrite(): void {
    this.writing = this.backlog.length > 0;
    if (this.writing) setTimeout(() => this.sendBacklog(), GATHER_MS).unref();
  }

  private sendBacklog(): void {
    const lines = this.backlog;
    this.backlog = [];
    this.backlogBytes = 0;
    this.send(Buffer.from((this.midLine ? "\n" : "") + lines.join("")), lines.length);
  }

  private send(bytes: Buffer, lines: number): void {
    write(this.fd, bytes, (error, written) => {
      if (error?.code === "EAGAIN") return void setTimeout(() => this.send(bytes, lines), RETRY_MS).unref();
      if (error) this.lostLines += Math.min(lines, countLines(bytes));
      else {
        this.midLine = bytes[written - 1] !== NEWLINE;
        if (written < bytes.length) return this.send(bytes.subarray(written), lines);
        const lost = this.lostLines - this.reportedLines;
        this.reportedLines = this.lostLines;
        if (lost > 0) this.onRecovered(lost);
      }
      this.scheduleWrite();
    });
  }
}

export interface Logging {
  readonly log: Logger;
  readonly writer: LogWriter;
}

/** The server's log, as JSON lines on stderr. */
export function openLog(level: string): Logging {
  // Opening the stream also makes a pipe non-blocking. A write that blocked would keep the process from exiting.
  process.stderr.on("error", () => {});
  const writer = new LogWriter(process.stderr.fd, (lines) => log.warn({ lines }, "log lines were lost"));
  const log: Logger = pino({ level, base: null }, writer);
  process.on("exit", () => writer.flushOnce());
  return { log, writer };
}
