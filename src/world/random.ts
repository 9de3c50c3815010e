const CODE_ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789";

/**
 * A seeded random source (sfc32). Frozen splits depend on its exact output, so it lives here and must never change.
 * Not for secrets.
 */
export class Random {
  private a = 0x9e3779b9;
  private b = 0x243f6a88;
  private c = 0xb7e15162;
  private d = 1;

  constructor(seed: string) {
    for (let at = 0; at < seed.length; at++) {
      this.a = Math.imul(this.a ^ seed.charCodeAt(at), 0x85ebca6b);
      this.next();
    }
    for (let round = 0; round < 12; round++) this.next();
  }

  /** From 0 up to, but not including, 1. */
  next(): number {
    const sum = (this.a + this.b + this.d) | 0;
    this.d = (this.d + 1) | 0;
    this.a = this.b ^ (this.b >>> 9);
    this.b = (this.c + (this.c << 3)) | 0;
    this.c = (((this.c << 21) | (this.c >>> 11)) + sum) | 0;
    return (sum >>> 0) / 2 ** 32;
  }

  /** A whole number from `min` to `max`, both included. */
  int(min: number, max: number): number {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<const Item>(items: readonly Item[]): Item {
    if (items.length === 0) throw new Error("There is nothing to pick from.");
    return items[this.int(0, items.length - 1)] as Item;
  }

  /** `count` different items, in random order. */
  sample<const Item>(items: readonly Item[], count: number): Item[] {
    if (count > items.length) throw new Error(`There are not ${count} items to sample.`);
    const pool = [...items];
    for (let at = 0; at < count; at++) {
      const other = this.int(at, pool.length - 1);
      [pool[at], pool[other]] = [pool[other] as Item, pool[at] as Item];
    }
    return pool.slice(0, count);
  }

  shuffle<const Item>(items: readonly Item[]): Item[] {
    return this.sample(items, items.length);
  }

  /** Capitals and digits that can't be mistaken for each other, for ids that can't be guessed. */
  code(length: number, alphabet = CODE_ALPHABET): string {
    let code = "";
    while (code.length < length) code += alphabet[this.int(0, alphabet.length - 1)];
    return code;
  }

  digits(length: number): string {
    return this.code(length, "0123456789");
  }
}
