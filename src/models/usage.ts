import type { Usage } from "./model.js";

export const NO_USAGE: Usage = { requests: 0, input: 0, cachedInput: 0, output: 0, reasoning: 0, costUsd: 0 };

/** The usage of an agent whose model calls afterstate doesn't see. */
export const UNKNOWN_USAGE: Usage = {
  requests: 0,
  input: null,
  cachedInput: null,
  output: null,
  reasoning: null,
  costUsd: null,
};

const sum = (a: number | null, b: number | null): number | null => (a === null || b === null ? null : a + b);

/** A total with an unknown part is unknown. */
export function addUsage(a: Usage, b: Usage): Usage {
  return {
    requests: a.requests + b.requests,
    input: sum(a.input, b.input),
    cachedInput: sum(a.cachedInput, b.cachedInput),
    output: sum(a.output, b.output),
    reasoning: sum(a.reasoning, b.reasoning),
    costUsd: sum(a.costUsd, b.costUsd),
  };
}
