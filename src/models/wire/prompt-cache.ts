import { isClaude } from "../providers.js";
import type { Target } from "./wire-format.js";

/** Put on a block, it has Anthropic cache the prompt up to there. Bedrock and Vertex refuse one for the whole request. */
export const CACHE_MARK = { cache_control: { type: "ephemeral" } } as const;

/** Claude caches only what is marked, and an agent sends its whole conversation again with every turn. */
export function marksPrompts(target: Target): boolean {
  const { provider, traits, config } = target;
  // A config that asks for caching in its own way may want another lifetime, and the two must not be mixed.
  if (config.extra_body?.cache_control !== undefined) return false;
  const ownHost = (config.api ?? traits.api) === "messages" && traits.api === "messages";
  return (
    config.prompt_cache ?? (ownHost || (isClaude(target) && (config.api === "messages" || provider === "openrouter")))
  );
}
