import { type Frame, FrameBuffer, splitLines } from "../../process/frames.js";

/** Where a stream of server-sent events left off, and when to ask for the rest. */
export interface Cursor {
  lastEventId?: string;
  retryMs?: number;
}

/** Reports the data of each server-sent event in `body`, in bounded memory. */
export async function readEvents(
  body: AsyncIterable<Buffer>,
  cursor: Cursor,
  maxBytes: () => number,
  onData: (data: Frame) => void,
): Promise<void> {
  const data = new FrameBuffer(maxBytes);
  let oversized: Frame | undefined;
  const read = splitLines(maxBytes, (line) => {
    const text = line.text.endsWith("\r") ? line.text.slice(0, -1) : line.text;
    if (text === "") {
      const gathered = data.take();
      onData(oversized ?? gathered);
      oversized = undefined;
    } else if (text.startsWith("data:")) {
      if (line.tail === undefined) data.push(Buffer.from(`${text.slice("data:".length)}\n`));
      else oversized = line;
    } else if (text.startsWith("id:")) cursor.lastEventId = text.slice("id:".length).trim();
    else if (/^retry: ?\d+$/.test(text)) cursor.retryMs = Number(text.slice("retry:".length));
  });
  for await (const chunk of body) read(chunk);
}
