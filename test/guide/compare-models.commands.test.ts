import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/package/index.js";
import { type MockReply, type MockRequest, mockEndpoint } from "../models/mock-endpoint.js";
import { scratchFolder } from "../scratch.js";
import { followGuide, jsonLines } from "./follow-guide.js";

/** Which script each of the guide's models stands for here. */
const SCRIPTS = { "gpt-5": "reference", "gpt-5-mini": "from_memory" };

/** At the listed prices this much a request makes the whole run cost between the guide's two caps. */
const usage = { prompt_tokens: 3000, completion_tokens: 100, total_tokens: 3100 };

/** Answers `doctor`, repeats the turns of the guide's first run, and gives up on any task that it didn't have. */
function replaying(cwd: string) {
  let trials: ReturnType<typeof jsonLines> | undefined;
  return ({ body: { model, messages, tools } }: MockRequest): MockReply => {
    if (tools.length === 1) return messages.length === 1 ? { calls: [{ name: tools[0].function.name }] } : "Done.";
    trials ??= jsonLines(cwd, "runs/scripts/trials.jsonl");
    const request = messages.find(({ role }) => role === "user").content;
    const trial = trials.find((each) => each.model === SCRIPTS[model] && each.transcript[0].text === request);
    const turns = trial?.transcript.filter(({ role }) => role === "calls" || role === "assistant") ?? [];
    const played = messages.filter(({ role }) => role === "assistant").length;
    const { calls, text = "Sorry." } = turns[played] ?? {};
    return calls ? { calls, usage } : { text: played < turns.length - 1 ? text : `${text} <DONE>`, usage };
  };
}

test("the guide leads from scripts to a capped and resumed run, a comparison and a failed trial", {
  timeout: 300_000,
}, async () => {
  const cwd = scratchFolder();
  symlinkSync(packagePath("dist"), join(cwd, "dist"));
  const models = await mockEndpoint(replaying(cwd));
  onTestFinished(() => models.close());

  const outputOf = await followGuide("docs/compare-models.md", {
    cwd,
    env: { OPENAI_BASE_URL: models.url },
    swaps: { "npm ci": "true" },
  });

  expect(outputOf("doctor").trim().split("\n")).toEqual(Array(3).fill(expect.stringMatching(/^ok /)));
  expect(outputOf("--max-cost 2")).toContain("--resume, and raise or remove --max-cost.");
  const scored = jsonLines(cwd, "runs/models/trials.jsonl").filter(({ verdict }) => verdict !== "interrupted");
  expect(scored).toHaveLength(2 * 20 * 3);

  const report = outputOf("report runs/models");
  expect(report).toMatch(/openai\/gpt-5 +20 +60\/60 .*\n +openai\/gpt-5-mini +20 +3\/60 /);
  for (const words of ["pass^3", "Errors", "Commonest causes of failure", "For example", "er success"])
    expect(report).toContain(words);
  expect(outputOf("compare")).toContain("openai/gpt-5 passes more often");
  expect(outputOf("show runs/models")).toContain("Verdict: fail");
  expect(readFileSync(join(cwd, "report.html"), "utf8")).toContain("openai/gpt-5-mini");
  expect(outputOf("runs/levels")).toMatch(/By level\n.*\n +1 .*\n +3 .*\n +5 /);
});
