// People keep scenarios and runs for years. If these fail, mend the code and leave the fixtures as they are.
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkScenario } from "../../../src/check/index.js";
import { regrade } from "../../../src/cli/evaluating/regrade.js";
import { scanTrials, type Trial } from "../../../src/runs/index.js";
import { captured, linesOf } from "../../eval/desk.js";
import { scratchFolder } from "../../scratch.js";
import { FERRY, ferry } from "./ferry.js";

const RUN = "test/fixtures/formats/run-1-conduct";

test("a scenario with conduct in the first format opens, checks and still has the tasks that it froze", async () => {
  const report = await checkScenario(ferry, { seeds: 0 });
  expect(report).toMatchObject({ ok: true, frozen: "frozen", tasks: 2, passed: { reference: 2 }, problems: [] });
});

test("a run with conduct in the first format opens whole, and regrade finds the same in it", async () => {
  const trials: Trial[] = [];
  for await (const { trial } of scanTrials(RUN)) trials.push(trial);
  expect(trials).toEqual(linesOf(RUN).map(({ body_crc32, ...line }) => line));
  expect(trials.map(({ verdict, problems }) => `${verdict} ${problems.conduct}`)).toEqual([
    "pass 0",
    "fail 6",
    "pass 0",
  ]);
  expect([trials[2]?.lost_results?.length, trials[2]?.user_notes?.[0]?.answers]).toEqual([
    2,
    [{ offer: "island", consent: true }],
  ]);

  const out = join(scratchFolder(), "again");
  await captured(() => regrade(RUN, [FERRY], { out, concurrency: 1 }));
  const graded = (lines: Trial[]) =>
    lines.map(({ verdict, findings }) => [verdict, findings.map((finding) => ({ ...finding, reason: undefined }))]);
  expect(graded(linesOf(out))).toEqual(graded(trials));
});
