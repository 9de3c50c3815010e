import type { CallRequest } from "../episode/play.js";

/** For a batch past the limit, the one refused call that stands for it. */
export function tooManyCalls<Call extends CallRequest>(calls: readonly Call[], limit: number): Call | undefined {
  const [first] = calls;
  if (!first || calls.length <= limit) return undefined;
  const parseError = `This turn held ${calls.length} calls, and the limit is ${limit}. None of them was run.`;
  return { ...first, arguments: {}, parseError };
}
