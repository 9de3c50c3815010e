import { isJsonObject, type Json } from "../world/index.js";

const SECRET_NAME = /PASS|PWD.|.PWD|SECRET|TOKEN|KEY|CREDENTIAL/i;
const REDACTED = "***";

/**
 * Whether a password is unlikely to occur by chance. A short one, or one of only lower-case letters, may be a word in
 * the data too.
 */
const isDistinctive = (secret: string): boolean => secret.length >= (/^[a-z]+$/.test(secret) ? 16 : 8);

/** The passwords in a URL such as `postgres://ann:password@host/db`, both as written and percent-decoded. */
export function passwordsIn(address: string): string[] {
  const written = [/^[\w+.-]+:\/\/[^:/]*:([^/]+)@/, /\bpassword=([^&\s]+)/].flatMap(
    (pattern) => pattern.exec(address)?.[1] ?? [],
  );
  return written.flatMap((password) => [password, new URLSearchParams(`p=${password}`).get("p") ?? password]);
}

/** The secrets in a variable: the whole value if the name suggests a secret, and otherwise any password inside it. */
export const secretsOf = (name: string, value: string): string[] =>
  SECRET_NAME.test(name) ? [value] : passwordsIn(value);

/** Collects the passwords that one episode's servers were given, and redacts them from text. */
export class Secrets {
  private readonly known = new Set<string>();

  add(secrets: readonly string[] = []): void {
    for (const secret of secrets) if (secret) this.known.add(secret);
  }

  readonly addVariable = (name: string, value: string): void => {
    this.add(secretsOf(name, value));
  };

  /**
   * Replaces each password with `***`. One that could be a plain word is replaced only where it is used as a password,
   * as in a URL.
   */
  redact(text: string): string {
    let redacted = text;
    for (const secret of this.known) {
      const templates = isDistinctive(secret) ? ["%"] : [":%@", "password=%", "password='%'", "Bearer %"];
      for (const template of redacted.includes(secret) ? templates : []) {
        redacted = redacted.replaceAll(template.split("%").join(secret), template.replace("%", REDACTED));
      }
    }
    return redacted;
  }

  isInBase64(encoded: string): boolean {
    if (this.known.size === 0) return false;
    const text = Buffer.from(encoded, "base64").toString();
    return this.redact(text) !== text;
  }

  /** Redacts every string value in a JSON value. */
  redactAll<Value>(value: Value): Value {
    if (this.known.size === 0) return value;
    if (typeof value === "string") return this.redact(value) as Value;
    if (Array.isArray(value)) return value.map((item: Json) => this.redactAll(item)) as Value;
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.redactAll(item)])) as Value;
  }
}
