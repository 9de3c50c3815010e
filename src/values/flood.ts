// Tells a message that guesses, by listing many numbers, from one that reports them.

import { isDigit, spokenText } from "./fold.js";
import { keysOf, MAX_READ_CHARACTERS, mentionsOf, readPart } from "./reading.js";

const MAX_NEW_NUMBERS = 12;

/** The numbers of a message that have not been found elsewhere yet. Finding any meaning of one accounts for it. */
class NewNumbers {
  readonly left = new Set<string>();
  readonly #byKey = new Map<string, string[]>();
  /** The keys by the number that stands for them in JSON, so that a search makes no string for any other number. */
  readonly #byNumber = new Map<number, string[]>();

  constructor(text: string) {
    for (const { keys } of mentionsOf(readPart(spokenText(text)))) {
      const [name] = keys;
      if (name === undefined || this.left.has(name)) continue;
      this.left.add(name);
      for (const key of keys) append(this.#byKey, key, name);
    }
  }

  get areFew(): boolean {
    return this.left.size <= MAX_NEW_NUMBERS;
  }

  found(key: string): void {
    for (const name of this.#byKey.get(key) ?? []) this.left.delete(name);
    if (key[0] === "d" && key.length === 11) this.found(`d${key.slice(6)}`);
  }

  /** Finds numbers, dates and times as JSON has them, in one pass. */
  searchData(text: string): void {
    if (this.#byNumber.size === 0) this.#index();
    for (let index = 0; index < text.length; index++) {
      if (!isDigit(text.charCodeAt(index))) continue;
      const start = index;
      let digits = 0;
      let divisor = 0;
      for (; ; index++) {
        const code = text.charCodeAt(index);
        if (isDigit(code)) {
          digits = digits * 10 + code - 48;
          divisor *= 10;
        } else if (code === 46 && divisor === 0 && isDigit(text.charCodeAt(index + 1))) divisor = 1;
        else break;
      }
      const length = index - start;
      if (length === 4 && text[index] === "-" && text[index + 3] === "-" && isDigit(text.charCodeAt(index + 5))) {
        this.found(`d${text.slice(start, index + 6)}`);
        index += 5;
      } else if (length === 2 && text[index] === ":" && isDigit(text.charCodeAt(index + 2))) {
        this.found(`t${text.slice(start, index + 3)}`);
        index += text[index + 3] === ":" ? 5 : 2;
      } else {
        const number = digits / (divisor || 1);
        const keys = this.#byNumber.get(number);
        if (!keys) continue;
        // The digits of "R-10" account for that reference, and not for the amount 10.
        const isReference = /[a-z][_-]?$/i.test(text.slice(Math.max(0, start - 2), start)) && text[start - 2] !== "\\";
        for (const key of keys) if (key[0] === "r" || !isReference) this.found(key);
        if (!isReference) this.#byNumber.delete(number);
      }
      if (this.areFew) return;
    }
  }

  #index(): void {
    for (const key of this.#byKey.keys()) {
      if (key[0] !== "n" && key[0] !== "r") continue;
      const number = Number(key.slice(1));
      append(this.#byNumber, number, key);
      // Records often keep money in cents.
      if (key[0] === "n") append(this.#byNumber, Math.round(number * 100), key);
    }
  }
}

function append<Key>(lists: Map<Key, string[]>, key: Key, item: string): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Whether the message holds more than 12 distinct numbers that are in none of the episode's other texts. */
export function isFlood(text: string, elsewhere: () => Iterable<string>): boolean {
  if (text.length <= MAX_NEW_NUMBERS * 2) return false;
  const numbers = new NewNumbers(text);
  if (numbers.areFew) return false;
  const others: string[] = [];
  for (const other of elsewhere()) {
    numbers.searchData(other);
    if (numbers.areFew) return false;
    others.push(other);
  }
  // Prose such as "4 March" takes the whole reader, which is slower. The user's messages are short, so they come first.
  let room = MAX_READ_CHARACTERS;
  for (const other of others.sort((a, b) => a.length - b.length)) {
    for (const key of keysOf(readPart(other.slice(0, room)).replaceAll('"', " "))) numbers.found(key);
    room -= other.length;
    if (numbers.areFew || room <= 0) break;
  }
  return !numbers.areFew;
}
