import type { Backend } from "../../src/backends/index.js";
import {
  DEFAULT_TURN_POLICY,
  type EpisodeRules,
  type EpisodeSetup,
  type Scenario,
  type Task,
} from "../../src/scenario/index.js";

/** Every tool answers with its own name, and `broken` refuses. */
export const callStub: Backend["call"] = (name) =>
  name === "broken" ? { content: "refused", error: "execution_error" } : { content: name };

/** One task that always passes, played with the given setup. */
export function stubScenario(setup: Partial<EpisodeSetup>, rules: Partial<EpisodeRules> = {}): Scenario {
  const task: Task = { uid: "stub:test/only", split: "test", tags: [], needsJudge: false };
  return {
    name: "stub",
    version: "1",
    description: "",
    hash: "0",
    instructions: "Help.",
    rules: {
      turns: DEFAULT_TURN_POLICY,
      contextOverflow: "graded",
      closingLine: true,
      evaluationOnly: false,
      ...rules,
    },
    provenance: {},
    usesProcesses: false,
    catalog: { splits: ["test"], size: () => 1, endless: () => false, uidAt: () => task.uid, get: () => task },
    listTools: async () => [],
    open: () => ({
      request: "Hello.",
      systemInstructions: "Help.",
      backend: { tools: [], call: callStub, effects: () => [], close() {} },
      userTurns: 10,
      ...setup,
    }),
    grade: () => ({ passed: true, findings: [], rubrics: [], progress: 1, expected: null }),
    solve: async () => undefined,
    async probe() {},
    async close() {},
  };
}
