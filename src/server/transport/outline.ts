// A bounded, lossy JSON reader for requests that `readJson` refuses. It recovers enough of one to answer the agent.
import { TimeSlice } from "../../process/index.js";
import type { Json } from "../../world/index.js";

/** Enough for a frame, its action, a batch and its calls. */
const MAX_DEPTH = 5;
const MAX_MEMBERS = 32;
const MAX_VALUES = 2048;
/** A long string keeps this many bytes from each end. */
const STRING_END_BYTES = 2048;
const MAX_LITERAL_BYTES = 512;
/** How many bytes are scanned between two checks of the time slice. */
const BYTES_PER_SCAN = 2 ** 18;

const [QUOTE, BACKSLASH, COMMA, COLON] = [34, 92, 44, 58];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];

/** Parses the outer levels of a request, and skips the rest without building it. */
class Outliner {
  private at = 0;
  private valuesLeft = MAX_VALUES;
  private readonly slice = new TimeSlice();

  constructor(private readonly bytes: Buffer) {}

  async read(): Promise<Json> {
    const value = await this.readValue(0);
    if (this.peek() !== undefined) throw new SyntaxError("Text follows the value.");
    return value;
  }

  private async readValue(depth: number): Promise<Json> {
    const first = this.peek();
    this.valuesLeft--;
    if (first === QUOTE) return this.readString();
    if (first !== OPEN_ARRAY && first !== OPEN_OBJECT) return this.readLiteral();
    this.at++;
    if (depth < MAX_DEPTH && this.valuesLeft > 0)
      return first === OPEN_OBJECT ? this.readObject(depth) : this.readArray(depth);
    await this.skip(1);
    return {};
  }

  private async readObject(depth: number): Promise<Json> {
    const members: [string, Json][] = [];
    while (await this.hasMore(CLOSE_OBJECT, members.length, members.length < MAX_MEMBERS)) {
      if (this.peek() !== QUOTE) throw new SyntaxError("A key is missing.");
      const key = await this.readString();
      this.expect(COLON);
      members.push([key, await this.readValue(key === "arguments" ? MAX_DEPTH : depth + 1)]);
    }
    return Object.fromEntries(members);
  }

  private async readArray(depth: number): Promise<Json> {
    const items: Json[] = [];
    while (await this.hasMore(CLOSE_ARRAY, items.length, this.valuesLeft > 1))
      items.push(await this.readValue(depth + 1));
    return items;
  }

  /** Moves to the next item of an array or object. Returns false, past its end, if there is none or none is wanted. */
  private async hasMore(closer: number, count: number, wanted: boolean): Promise<boolean> {
    if (this.peek() === closer) this.at++;
    else if (!wanted) await this.skip(1);
    else {
      if (count > 0) this.expect(COMMA);
      return true;
    }
    return false;
  }

  private async readString(): Promise<string> {
    const { bytes } = this;
    const start = this.at;
    await this.skip(0);
    if (this.at - start <= 2 * STRING_END_BYTES) return JSON.parse(bytes.toString("utf8", start, this.at));
    // A cut may fall inside an escape sequence, so each end is shortened until it parses.
    const head = bytes.toString("utf8", start, start + STRING_END_BYTES);
    const tail = bytes.toString("utf8", this.at - STRING_END_BYTES, this.at);
    const parseCut = (cut: (by: number) => string, by = 0): string => {
      try {
        return JSON.parse(cut(by));
      } catch (error) {
        if (by > 6) throw error;
        return parseCut(cut, by + 1);
      }
    };
    return `${parseCut((by) => `${head.slice(0, head.length - by)}"`)} […] ${parseCut((by) => `"${tail.slice(by)}`)}`;
  }

  /** A number or a literal. Python's `json.dumps` also writes `NaN` and `Infinity`, which are read as null. */
  private readLiteral(): Json {
    const [word = ""] = /^[\w.+-]*/.exec(this.bytes.toString("latin1", this.at, this.at + MAX_LITERAL_BYTES)) ?? [];
    this.at += word.length;
    return /^(NaN|-?Infinity)$/.test(word) ? null : JSON.parse(word);
  }

  /** Moves past `open` closing brackets or, when `open` is 0, past the string that starts here. */
  private async skip(open: number): Promise<void> {
    const place = { at: this.at, open, inString: false };
    while (!scan(this.bytes, place)) {
      if (place.at >= this.bytes.length) throw new SyntaxError("The request ends too early.");
      if (this.slice.isOver) await this.slice.next();
    }
    this.at = place.at;
    if (this.slice.isOver) await this.slice.next();
  }

  private peek(): number | undefined {
    const { bytes } = this;
    while ((bytes[this.at] ?? QUOTE) <= 32) this.at++;
    return bytes[this.at];
  }

  private expect(byte: number): void {
    if (this.peek() !== byte) throw new SyntaxError("A separator is missing.");
    this.at++;
  }
}

/** Advances `place` by at most `BYTES_PER_SCAN`. Returns true when it is outside every bracket and string. */
function scan(bytes: Buffer, place: { at: number; open: number; inString: boolean }): boolean {
  let { at, open, inString } = place;
  const end = Math.min(bytes.length, at + BYTES_PER_SCAN);
  do {
    const byte = bytes[at++];
    if (byte === QUOTE) inString = !inString;
    else if (inString) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) open++;
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) open--;
  } while (at < end && (inString || open > 0));
  Object.assign(place, { at, open, inString });
  return !inString && open === 0;
}

/**
 * The outer levels of a request that can't be parsed because it is too large, too deep, or holds `NaN`. Arguments and
 * deep values become `{}`, and long arrays and strings are cut. Undefined when even those levels are not JSON.
 */
export function outlineOf(bytes: Buffer): Promise<Json | undefined> {
  return new Outliner(bytes).read().catch(() => undefined);
}
