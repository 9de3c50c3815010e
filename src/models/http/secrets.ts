import { isJsonObject, type Json } from "../../world/index.js";

const HIDDEN = "[hidden]";

/** Hiding anything shorter would garble the message around it, and protect nothing. */
const MIN_SECRET_LENGTH = 4;
/** `hideExact` ignores shorter secrets. */
const MIN_KEY_LENGTH = 8;

/** The forms of common keys. Providers echo a refused key partly masked, so it doesn't equal the one that was sent. */
const KEY_PATTERNS = /\b(?:sk-[\w*.-]{6,}|AIza[\w*-]{10,}|eyJ[\w.-]{20,})/g;

const SECRET_FIELD = /(?:key|secret|token|password|authorization|credentials?)$/i;

/** The secrets that are sent to one endpoint. Text from outside must pass through `hide` before it is shown. */
export class EndpointSecrets {
  readonly #values = new Set<string>();

  /** Registers a secret, along with its JSON-escaped and URL-encoded forms. */
  add(secret: string): void {
    if (secret.length < MIN_SECRET_LENGTH || this.#values.has(secret)) return;
    const escaped = JSON.stringify(secret).slice(1, -1);
    const inUrl = new URLSearchParams({ s: secret }).toString().slice(2);
    for (const form of [secret, escaped, escaped.replaceAll("/", "\\/"), inUrl]) this.#values.add(form);
  }

  /** Hides every registered secret, and anything that looks like a key. */
  hide(text: string): string {
    const longestFirst = [...this.#values].sort((a, b) => b.length - a.length);
    return longestFirst.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text).replace(KEY_PATTERNS, HIDDEN);
  }

  /**
   * A stricter match than `hide`, for text that must otherwise stay intact, such as a model's reply. It skips
   * placeholder keys that are ordinary words, like "none" or "anything", and text that only looks like a key.
   */
  hideExact(text: string): string {
    const keys = [...this.#values].filter((secret) => secret.length >= MIN_KEY_LENGTH && /[^a-z ]/i.test(secret));
    return keys.sort((a, b) => b.length - a.length).reduce((rest, key) => rest.replaceAll(key, HIDDEN), text);
  }

  /** Copies a value, hiding known secrets and fields named like credentials. Those fields become secrets too. */
  redactFields(value: Json | undefined, field = ""): Json | undefined {
    if (Array.isArray(value)) return value.map((item: Json) => this.redactFields(item, field) ?? null);
    if (isJsonObject(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.redactFields(item, key)]));
    }
    if (typeof value !== "string") return value;
    if (!SECRET_FIELD.test(field)) return this.hide(value);
    this.add(value);
    return HIDDEN;
  }
}
