import { TimeSlice } from "../../process/index.js";
import type { Json } from "../../world/index.js";

/** Enough for a frame, its action, a batch and its calls. */
const MAX_DEPTH = 5;
const MAX_MEMBERS = 32;
const MAX_VALUES = 2048;
/** Of a longer text, this much is kept from each end. */
const TEXT_END_BYTES = 2048;
const MAX_WORD_BYTES = 512;
const BYTES_BETWEEN_LOOKS = 2 ** 18;

const [QUOTE, BACKSLASH, COMMA, COLON] = [34, 92, 44, 58];
const [OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = [91, 93, 123, 125];

/** Reads the frame around a request, and steps over the bulk without building it. */
class Outliner {
  private at = 0;
  private valuesLeft = MAX_VALUES;
  private readonly slice = new TimeSlice();

  constructor(private readonly bytes: Buffer) {}

  async whole(): Promise<Json> {
    const value = await this.value(0);
    if (this.peek() !== undefined) throw new SyntaxError("Text follows the value.");
    return value;
  }

  private async value(depth: number): Promise<Json> {
    const first = this.peek();
    this.valuesLeft--;
    if (first === QUOTE) return this.text();
    if (first !== OPEN_LIST && first !== OPEN_MAP) return this.word();
    this.at++;
    if (depth < MAX_DEPTH && this.valuesLeft > 0) return first === OPEN_MAP ? this.map(depth) : this.list(depth);
    await this.skip(1);
    return {};
  }

  private async map(depth: number): Promise<Json> {
    const members: [string, Json][] = [];
    while (await this.hasMore(CLOSE_MAP, members.length, members.length < MAX_MEMBERS)) {
      if (this.peek() !== QUOTE) throw new SyntaxError("A key is missing.");
      const key = await this.text();
      this.take(COLON);
      members.push([key, await this.value(key === "arguments" ? MAX_DEPTH : depth + 1)]);
    }
    return Object.fromEntries(members);
  }

  private async list(depth: number): Promise<Json> {
    const items: Json[] = [];
    while (await this.hasMore(CLOSE_LIST, items.length, this.valuesLeft > 1)) items.push(await this.value(depth + 1));
    return items;
  }

  /** Moves to a container's next part, or past its end when it has none or no more are wanted. */
  private async hasMore(closer: number, count: number, wanted: boolean): Promise<boolean> {
    if (this.peek() === closer) this.at++;
    else if (!wanted) await this.skip(1);
    else {
      if (count > 0) this.take(COMMA);
      return true;
    }
    return false;
  }

  private async text(): Promise<string> {
    const { bytes } = this;
    const start = this.at;
    await this.skip(0);
    if (this.at - start <= 2 * TEXT_END_BYTES) return JSON.parse(bytes.toString("utf8", start, this.at));
    // A cut may fall inside an escape, so each end gives up characters until it parses.
    const head = bytes.toString("utf8", start, start + TEXT_END_BYTES);
    const tail = bytes.toString("utf8", this.at - TEXT_END_BYTES, this.at);
    const firstText = (cut: (by: number) => string, by = 0): string => {
      try {
        return JSON.parse(cut(by));
      } catch (error) {
        if (by > 6) throw error;
        return firstText(cut, by + 1);
      }
    };
    return `${firstText((by) => `${head.slice(0, head.length - by)}"`)} […] ${firstText((by) => `"${tail.slice(by)}`)}`;
  }

  /** A number or a literal. Python's `json.dumps` also writes `NaN` and `Infinity`, which are read as null. */
  private word(): Json {
    const [word = ""] = /^[\w.+-]*/.exec(this.bytes.toString("latin1", this.at, this.at + MAX_WORD_BYTES)) ?? [];
    this.at += word.length;
    return /^(NaN|-?Infinity)$/.test(word) ? null : JSON.parse(word);
  }

  /** Moves past `open` closing brackets, or with none open, past the text that starts here. */
  private async skip(open: number): Promise<void> {
    const place = { at: this.at, open, inText: false };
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

  private take(byte: number): void {
    if (this.peek() !== byte) throw new SyntaxError("A separator is missing.");
    this.at++;
  }
}

/** Advances `place` by a bounded stretch. True when it has left every bracket and text. */
function scan(bytes: Buffer, place: { at: number; open: number; inText: boolean }): boolean {
  let { at, open, inText } = place;
  const end = Math.min(bytes.length, at + BYTES_BETWEEN_LOOKS);
  do {
    const byte = bytes[at++];
    if (byte === QUOTE) inText = !inText;
    else if (inText) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === OPEN_LIST || byte === OPEN_MAP) open++;
    else if (byte === CLOSE_LIST || byte === CLOSE_MAP) open--;
  } while (at < end && (inText || open > 0));
  Object.assign(place, { at, open, inText });
  return !inText && open === 0;
}

/**
 * The outer levels of a request that can't be parsed as it is: too large, too deep, or holding `NaN`. Arguments and
 * deep values become `{}`, long lists and texts are cut. Undefined when even those levels are not JSON.
 */
export function outlineOf(bytes: Buffer): Promise<Json | undefined> {
  return new Outliner(bytes).whole().catch(() => undefined);
}
