import { objectOf } from "../world/index.js";
import type { RequestFailure } from "./http/failure.js";
import { isClaude, type ModelName } from "./providers.js";

/** The limit for a model other than Claude, when the server lists none. */
export const FALLBACK_MAX_TOKENS = 8192;

/** The limit of the larger Claude models. A smaller one refuses it at no cost, and its error names its own limit. */
const CLAUDE_MAX_TOKENS = 128_000;

const OVER_MAXIMUM = /max_tokens: \d+ > (\d+), which is the maximum/;
const OVER_CONTEXT = /`max_tokens` exceed context limit: (\d+) \+ \d+ > (\d+)/;

/** The `max_tokens` to send when the config has none. The Messages API needs one, and thinking counts against it. */
export interface OutputLimit {
  current(): Promise<number>;
  /** A lower limit to retry with, if the failure says that the one `sent` was too high. */
  lowerAfter(failure: RequestFailure, sent: number): number | undefined;
}

/** `fetchModelEntry` reads the model's entry in the Models API, which only Anthropic's own endpoint has. */
export function outputLimitOf(model: ModelName, fetchModelEntry: () => Promise<unknown>): OutputLimit {
  let cached: Promise<number> | undefined;

  async function lookUp(): Promise<number> {
    const entry = model.provider === "anthropic" ? await fetchModelEntry().catch(() => undefined) : undefined;
    const listed = objectOf(entry).max_tokens;
    if (typeof listed === "number" && Number.isSafeInteger(listed) && listed > 0) return listed;
    return isClaude(model) ? CLAUDE_MAX_TOKENS : FALLBACK_MAX_TOKENS;
  }

  return {
    current() {
      cached ??= lookUp();
      return cached;
    },
    lowerAfter({ message }, sent) {
      const maximum = Number(OVER_MAXIMUM.exec(message)?.[1]);
      if (maximum > 0 && maximum < sent) {
        cached = Promise.resolve(maximum);
        return maximum;
      }
      // Older models count the limit against the context. A limit that we chose must not end the conversation early.
      const [, input, context] = OVER_CONTEXT.exec(message) ?? [];
      const room = Number(context) - Number(input);
      return room > 0 && room < sent ? room : undefined;
    },
  };
}
