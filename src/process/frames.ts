// Splits a byte stream into messages, using a bounded amount of memory however long a message is.
/** The text of one message. If the message exceeds the size limit, only its start and its end are kept. */
export interface Frame {
  readonly text: string;
  /** The message's last bytes. It is set only when the message was cut, and `text` is then its start. */
  readonly tail?: string | undefined;
  readonly bytes: number;
}

const HEAD_BYTES = 4 * 2 ** 20;
const TAIL_BYTES = 512;
const NEWLINE = 0x0a;

/** Gathers one frame from chunks, in bounded memory. */
export class FrameBuffer {
  #chunks: Buffer[] = [];
  #tail: Buffer | undefined;
  #bytes = 0;

  constructor(private readonly maxBytes: () => number) {}

  push(chunk: Buffer): void {
    this.#bytes += chunk.length;
    if (this.#tail) {
      this.#tail = Buffer.concat([this.#tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
      return;
    }
    this.#chunks.push(chunk);
    if (this.#bytes <= this.maxBytes()) return;
    const whole = Buffer.concat(this.#chunks);
    this.#chunks = [Buffer.from(whole.subarray(0, HEAD_BYTES))];
    this.#tail = Buffer.from(whole.subarray(-TAIL_BYTES));
  }

  take(): Frame {
    const frame = { text: Buffer.concat(this.#chunks).toString(), tail: this.#tail?.toString(), bytes: this.#bytes };
    this.#chunks = [];
    this.#tail = undefined;
    this.#bytes = 0;
    return frame;
  }
}

/** Returns a function that takes a stream's chunks and calls `onLine` with each line, without its line feed. */
export function splitLines(maxBytes: () => number, onLine: (line: Frame) => void): (chunk: Buffer) => void {
  const line = new FrameBuffer(maxBytes);
  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      line.push(chunk.subarray(start, end));
      start = end + 1;
      onLine(line.take());
    }
    if (start < chunk.length) line.push(chunk.subarray(start));
  };
}
