// Detects a flood: a message that lists many numbers as guesses, rather than reporting ones that the agent was given.

import { isDigit, spokenText } from "./fold.js";
import { foldReadPart, keysOf, MAX_READ_CHARACTERS, mentionsOf } from "./reading.js";

const MAX_NEW_NUMBERS = 12;

/**
 * The numbers of a message that have not been found elsewhere yet. Finding any one of a number's keys accounts for it.
 */
class NewNumbers {
  readonly remaining = new Set<string>();
  readonly #byKey = new Map<string, string[]>();
  /**
   * The keys, indexed by their numeric value, so that searching data builds no string for a number that doesn't matter.
   */
  readonly #byNumber = new Map<number, string[]>();

  constructor(text: string) {
    for (const { keys } of mentionsOf(foldReadPart(spokenText(text)))) {
      const [name] = keys;
      if (name === undefined || this.remaining.has(name)) continue;
      this.remaining.add(name);
      for (const key of keys) append(this.#byKey, key, name);
    }
  }

  get areFew(): boolean {
    return this.remaining.size <= MAX_NEW_NUMBERS;
  }

  markFound(key: string): void {
    for (const name of this.#byKey.get(key) ?? []) this.remaining.delete(name);
    if (key[0] === "d" && key.length === 11) this.markFound(`d${key.slice(6)}`);
  }

  /** Searches a text in one pass for numbers, dates and times in the forms that JSON data uses. */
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
        this.markFound(`d${text.slice(start, index + 6)}`);
        index += 5;
      } else if (length === 2 && text[index] === ":" && isDigit(text.charCodeAt(index + 2))) {
        this.markFound(`t${text.slice(start, index + 3)}`);
        index += text[index + 3] === ":" ? 5 : 2;
      } else {
        const number = digits / (divisor || 1);
        const keys = this.#byNumber.get(number);
        if (!keys) continue;
        // The digits of "R-10" account for that reference, and not for the amount 10.
        const isReference = /[a-z][_-]?$/i.test(text.slice(Math.max(0, start - 2), start)) && text[start - 2] !== "\\";
        for (const key of keys) if (key[0] === "r" || !isReference) this.markFound(key);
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
  // Prose such as "4 March" needs the full scanner, which is slower, so only a limited amount of text is scanned. Short
  // texts go first, so that the user's messages are among them.
  let charactersLeft = MAX_READ_CHARACTERS;
  for (const other of others.sort((a, b) => a.length - b.length)) {
    for (const key of keysOf(foldReadPart(other.slice(0, charactersLeft)).replaceAll('"', " "))) numbers.markFound(key);
    charactersLeft -= other.length;
    if (numbers.areFew || charactersLeft <= 0) break;
  }
  return !numbers.areFew;
}
