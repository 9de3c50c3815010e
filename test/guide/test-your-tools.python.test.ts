import { expect, onTestFinished, test } from "vitest";
import { type MockReply, type MockRequest, mockEndpoint } from "../models/mock-endpoint.js";
import { scratchFolder } from "../scratch.js";
import { followGuide, jsonLines } from "./follow-guide.js";

const lend = (book_id: number) => ({
  calls: [{ name: "lend", arguments: { book_id, member: "M-7", due: "2026-03-16" } }],
});

/** The bare model lends the paperback, and says "Done." to the other request. */
const careless = (messages): MockReply => (messages.at(-1).content.includes("large print") ? lend(1) : "Done.");

/** The program's model searches first, and in one task finds nothing. */
function careful(messages): MockReply {
  const results = messages.filter(({ role }) => role === "tool");
  const inPrint = messages.find(({ role }) => role === "user").content.includes("large print");
  if (results.length === 0)
    return { calls: [{ name: "find_books", arguments: { title: inPrint ? "Middlemarch" : "audiobook" } }] };
  if (!inPrint) return "Sorry, we have only a paperback.";
  if (results.length > 1) return "It is yours.";
  return lend(JSON.parse(results[0].content).find(({ edition }) => edition === "large print").id);
}

function scripted({ body: { model, messages, tools } }: MockRequest): MockReply {
  if (!tools) return messages.at(-1).content.includes("Done.") ? "no" : "yes";
  return model === "gpt-5" ? careless(messages) : careful(messages);
}

test("the guide leads from a server to a failing trial with its wrong row, a judged reply and a graded program", {
  timeout: 300_000,
}, async () => {
  const cwd = scratchFolder();
  const models = await mockEndpoint(scripted);
  onTestFinished(() => models.close());

  const outputOf = await followGuide("docs/test-your-tools.md", {
    cwd,
    env: { OPENAI_API_KEY: "the-test-key", OPENAI_BASE_URL: models.url },
  });

  const of = (task: string) =>
    jsonLines(cwd, "runs/model/trials.jsonl").filter(({ task_uid }) => task_uid === `library:${task}`);
  const twice = (trial: object) => Array(2).fill(trial);
  expect(of("large-print")).toMatchObject(
    twice({ verdict: "fail", findings: [{ field: "book_id", actual: 1, expected: 2 }] }),
  );
  expect(of("no-audiobook")).toMatchObject(twice({ verdict: "fail", findings: [], rubrics: [{ holds: false }] }));
  expect(outputOf("show runs/model")).toContain("Verdict: fail");

  expect(jsonLines(cwd, "runs/agent/trials.jsonl"), outputOf("show runs/agent")).toMatchObject(
    twice({ verdict: "pass", usage: { agent: { cost_usd: expect.any(Number) } } }),
  );
});
