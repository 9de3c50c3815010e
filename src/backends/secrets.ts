import { isJsonObject, type Json } from "../world/index.js";

const SECRET_NAME = /PASS|PWD.|.PWD|SECRET|TOKEN|KEY|CREDENTIAL/i;
const BLOT = "***";

/** A shorter password, or one made of lower-case letters alone, may be a word that the data has too. */
const isDistinctive = (secret: string): boolean => secret.length >= (/^[a-z]+$/.test(secret) ? 16 : 8);

/** The password of an address such as `postgres://ann:password@host/db`, as written and decoded. */
export function passwordsIn(address: string): string[] {
  const written = [/^[\w+.-]+:\/\/[^:/]*:([^/]+)@/, /\bpassword=([^&\s]+)/].flatMap(
    (at) => at.exec(address)?.[1] ?? [],
  );
  return written.flatMap((password) => [password, new URLSearchParams(`p=${password}`).get("p") ?? password]);
}

/** What of a named value is secret: all of it, by its name, or else the password in it. */
export const secretsOf = (name: string, value: string): string[] =>
  SECRET_NAME.test(name) ? [value] : passwordsIn(value);

/** The passwords that one episode's servers were given. */
export class Secrets {
  private readonly known = new Set<string>();

  add(secrets: readonly string[] = []): void {
    for (const secret of secrets) if (secret) this.known.add(secret);
  }

  readonly addVariable = (name: string, value: string): void => {
    this.add(secretsOf(name, value));
  };

  /** A password that could be a plain word is blotted only where it stands as a password. */
  blot(text: string): string {
    let blotted = text;
    for (const secret of this.known) {
      const places = isDistinctive(secret) ? ["%"] : [":%@", "password=%", "password='%'", "Bearer %"];
      for (const place of blotted.includes(secret) ? places : []) {
        blotted = blotted.replaceAll(place.split("%").join(secret), place.replace("%", BLOT));
      }
    }
    return blotted;
  }

  isInBase64(encoded: string): boolean {
    if (this.known.size === 0) return false;
    const text = Buffer.from(encoded, "base64").toString();
    return this.blot(text) !== text;
  }

  /** Blots every text in a JSON value. */
  blotAll<Value>(value: Value): Value {
    if (this.known.size === 0) return value;
    if (typeof value === "string") return this.blot(value) as Value;
    if (Array.isArray(value)) return value.map((item: Json) => this.blotAll(item)) as Value;
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.blotAll(item)])) as Value;
  }
}
