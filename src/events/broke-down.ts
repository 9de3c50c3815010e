/** Whether the agent crashed or ran out of time, which is never a pass. */
export const crashedOrTimedOut = (finishReason: string): boolean =>
  finishReason === "agent_crash" || finishReason === "agent_timeout";
