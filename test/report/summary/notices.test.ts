import { expect, it } from "vitest";
import { writeSyntheticRun } from "../../runs/synthetic-run.js";
import { summariseFolders } from "./summarise-folders.js";

/** The notices of a run of one task, whose first `count` trials have `sign`. */
async function noticesOf(outcomes: string, count: number, sign: object, model = "m") {
  const edit = (trial) => (trial.repetition <= count ? { ...trial, ...sign } : trial);
  const dir = await writeSyntheticRun({ results: { [model]: { "shop:refund": outcomes } }, edit });
  return (await summariseFolders([dir])).notices.filter((notice) => notice.includes("set-up"));
}

const CUT = { flags: ["truncated"] };

it.each([
  [{ finish_reason: "context_limit" }, "--ctx-size"],
  [{ finish_reason: "output_refused" }, "content filter"],
  [CUT, "Raise max_tokens"],
  [{ flags: ["unparsed_tool_call"] }, "--tool-call-parser"],
  [{ flags: ["mistyped_arguments"] }, "coerce_arguments: true"],
  [{ unmatched_questions: 3 }, "--user-model"],
])("names the likely cause and the remedy of %j", async (sign, remedy) => {
  expect(await noticesOf("MMMP", 2, sign)).toEqual([
    expect.stringMatching(new RegExp(`^The score of m .*2 of 4 trials failed .*Likely cause: .*${remedy}`)),
  ]);
});

it("gives a notice from a tenth of the scored trials, and for a run of one trial", async () => {
  expect(await noticesOf("M".repeat(20), 2, CUT)).toHaveLength(1);
  expect(await noticesOf("M".repeat(21), 2, CUT)).toEqual([]);
  expect(await noticesOf("M", 1, CUT)).toHaveLength(1);
});

it("says nothing of a single trial among several, of trials that passed, or of a script", async () => {
  expect(await noticesOf("MMM", 1, CUT)).toEqual([]);
  expect(await noticesOf("PPPM", 3, CUT)).toEqual([]);
  expect(await noticesOf("MM", 2, CUT, "idle")).toEqual([]);
});

it("doesn't blame an unanswered question for a failure on conduct alone", async () => {
  const problems = { missing: 0, wrong: 0, extra: 0, rubric: 0, conduct: 1 };
  expect(await noticesOf("MM", 2, { unmatched_questions: 1, problems })).toEqual([]);
  expect(await noticesOf("MM", 2, { unmatched_questions: 1, problems: { ...problems, wrong: 1 } })).toHaveLength(1);
});

it("says when the user's model could not be read, also in trials that passed", async () => {
  const edit = (trial) => ({ ...trial, flags: ["unreadable_user_model"] });
  const dir = await writeSyntheticRun({ results: { m: { "shop:refund": "PP" } }, edit });
  expect((await summariseFolders([dir])).notices).toEqual([expect.stringMatching(/^In 2 trials of m .*--user-model/)]);
});
