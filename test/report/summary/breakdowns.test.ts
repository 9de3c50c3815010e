import { expect, test } from "vitest";
import { csvLines } from "../../../src/report/formats/csv.js";
import { trialText } from "../../../src/report/formats/trial-text.js";
import { RunResults } from "../../../src/report/run-results.js";
import { summarySections } from "../../../src/report/summary/sections.js";
import { renderMarkdown, renderTerminal } from "../../../src/report/text/document.js";
import { readTrialAt } from "../../../src/runs/index.js";
import { type SyntheticRun, writeSyntheticRun } from "../../runs/synthetic-run.js";
import { summariseFolders } from "./summarise-folders.js";

const tasks = (...outcomes: string[]) => Object.fromEntries(outcomes.map((each, at) => [`shop:t${at}`, each]));

async function reported(...runs: SyntheticRun[]) {
  const summary = await summariseFolders(await Promise.all(runs.map((run) => writeSyntheticRun(run))));
  const sections = summarySections(summary);
  return { ...summary, terminal: renderTerminal(sections), markdown: renderMarkdown(sections) };
}

test("a model with an unscored task is ranked by its rate so far, and marked", async () => {
  const { terminal } = await reported({
    results: {
      poor: tasks("W", "W", "P"),
      none: tasks("E", "E", "E"),
      best: tasks("P", "P", "E"),
      tie: tasks("P", "P", "P"),
    },
  });
  expect(terminal).toMatch(
    /\n +tie .*\n +best +2 of 3 +2\/2 +100.0% so far +15.8% to 100.0% .*\n +poor .*\n +none +3 +0\/0 +– /,
  );
});

test("a task is reliable only when it passed each of several planned trials", async () => {
  const { models } = await reported(
    { results: { m: tasks("PP", "P-", "PE", "PW") } },
    { results: { once: tasks("P") } },
  );
  expect(models).toMatchObject([{ reliable_tasks: 1 }, { reliable_tasks: 0, cost_per_reliable_task_usd: null }]);
});

test("levels are broken down once any run has one, and a task without the tag is of level 0", async () => {
  const plain = { results: { old: tasks("P", "W") } };
  expect((await reported(plain)).models[0].levels).toEqual([]);
  const levelled = { results: { m: tasks("P", "W", "P") }, tags: { "shop:t1": ["level-2"], "shop:t2": ["level-2"] } };
  const { models, terminal, markdown } = await reported(levelled, plain);
  expect(models.map(({ levels }) => levels.map(({ level, pass_at_1 }) => [level, pass_at_1]).join(" "))).toEqual([
    "0,1 2,0.5",
    "0,0.5",
  ]);
  expect(terminal).toMatch(/By level\n.*\n +0 +m +1 .*\n +0 +old +2 .*\n +2 +m +2 +1\/2 +50.0%/);
  expect(terminal).not.toContain("By tag");
  expect(markdown).toContain("| 2 | m | 2 | 1/2 | 50.0% |");
});

test("failures are grouped by table and field or by conduct rule, each trial once", async () => {
  const { models, terminal } = await reported({
    results: { m: tasks("PWW", "CWM", "CXP") },
    // A row that holds the name of the next field of the line must not hide the finding.
    edit: (trial) => {
      const findings = trial.findings.map((each) =>
        each.kind === "missing" ? { ...each, expected: { a: 1, rubrics: [] } } : each,
      );
      return { ...trial, findings: [...findings, ...findings] };
    },
  });
  expect(models[0].failure_causes).toMatchObject([
    {
      kind: "wrong",
      table: "refunds",
      field: "amount",
      trials: 3,
      tasks: 2,
      example: { task_uid: "shop:t0", repetition: 2 },
    },
    { kind: "conduct", check: "consent", table: null, trials: 2, tasks: 2 },
    { name: "orders.status was changed needlessly", trials: 1 },
    { name: "refunds: a row was not created", trials: 1 },
  ]);
  expect(models[0].failures).toMatchObject({ total: 7, conduct: 2 });
  expect(terminal).toMatch(
    /Rubric +Conduct .*\n +m +7 .* 28.6% [\s\S]*refunds.amount is wrong +shop:t0, repetition 2 +3 +2\n/,
  );
});

test("a breach is shown at its call, and is a column of the CSV", async () => {
  const dir = await writeSyntheticRun({ results: { m: tasks("C") }, tags: { "shop:t0": ["level-4"] } });
  const run = await RunResults.read(dir);
  const [{ span }] = run.ledger.statuses();
  expect(trialText(run.manifest, await readTrialAt(dir, span))).toMatch(
    /effect .*\n +conduct +consent: refund_order came before.*\n +agent [\s\S]*Verdict: fail\n +conduct +consent: /,
  );
  let csv = "";
  for await (const line of csvLines([dir])) csv += line;
  expect(csv).toMatch(/,conduct,level\n.*conduct: consent: refund_order came before.*,1,4\n$/);
});
