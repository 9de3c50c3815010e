import { cpSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { regrade } from "../../../src/cli/evaluating/regrade.js";
import {
  captured,
  competent,
  DESK,
  endpoint,
  entry,
  file,
  linesOf,
  manifestOf,
  refusal,
  runEval,
} from "../../eval/desk.js";
import { scratchFolder } from "../../scratch.js";

function editableDesk() {
  const folder = join(scratchFolder(), "desk");
  cpSync(DESK, folder, { recursive: true });
  const milk = join(folder, "tasks/milk.yaml");
  return { folder, edit: (from, to) => writeFileSync(milk, readFileSync(milk, "utf8").replace(from, to)) };
}

async function runRegrade(dir, flags = {}, names = []) {
  const out = flags.out ?? join(scratchFolder(), "again");
  const result = await captured(() => regrade(dir, names, { json: true, ...flags, out }));
  return { ...result, out, lines: linesOf(out), model: JSON.parse(result.stdout).models[0] };
}

it("grades by a changed expectation with no agent calls, and keeps errors and spend on record", async () => {
  const { folder, edit } = editableDesk();
  const mock = await endpoint((request, index) => (index === 1 ? refusal(500, "Down.") : competent(request)));
  const config = { models: [entry(mock, { prices: { input: 1, output: 1 } })], eval: { concurrency: 1 } };
  const first = await runEval({ skipJudged: true }, config, [folder]);
  const requests = mock.requests.length;
  edit("[{ text: milk }]", "[{ text: oat milk }]");
  const { model, lines, out, stderr } = await runRegrade(first.out);
  expect(model).toMatchObject({
    scored: 3,
    passed: 2,
    errored_attempts: 1,
    usage: { agent: { requests: requests - 1 } },
  });
  expect(model.cost_usd).toBeCloseTo(first.report.models[0].cost_usd, 12);
  expect(lines.find(({ verdict }) => verdict === "fail").findings).toMatchObject([
    { kind: "wrong", expected: "oat milk" },
  ]);
  expect(stderr).toContain("1 verdict changed");
  expect([mock.requests.length, linesOf(first.out)]).toEqual([requests, first.lines]);
  expect(manifestOf(out).regraded_from.run_id).toBe(manifestOf(first.out).run_id);
  expect(manifestOf(out).scenarios[0].hash).not.toBe(manifestOf(first.out).scenarios[0].hash);
});

it("grades with another judge, and resumes after that judge's outage without counting anything twice", async () => {
  const config = { models: [entry(await endpoint(competent))], judge: entry(await endpoint(["yes"])) };
  const { out: from } = await runEval({ task: ["desk:polite"] }, config);
  await expect(runRegrade(from)).rejects.toThrow(/--judge-model.*was local\/mock/);
  let down = true;
  const strict = await endpoint(({ body }) => (down && body.messages.length > 1 ? refusal(500, "Down.") : "no"));
  const flags = { config: file("c.json", { judge: entry(strict) }), attempts: 1 };
  const broken = await runRegrade(from, flags);
  expect(broken).toMatchObject({ status: 1, model: { scored: 0, errors: 1 } });
  down = false;
  const mended = await runRegrade(from, { ...flags, out: broken.out, resume: true });
  expect(mended).toMatchObject({ status: 0, model: { scored: 1, passed: 0, usage: { agent: { requests: 2 } } } });
});

it("refuses its own folder, a task that asks something else now, and a scenario that the run brought along", async () => {
  const { folder, edit } = editableDesk();
  const { out } = await runEval({ agent: ["idle"], task: ["desk:milk"] }, undefined, [folder]);
  await expect(runRegrade(out, { out, resume: true })).rejects.toThrow(/another --out/);
  edit("Note milk", "Note bread");
  await expect(runRegrade(out)).rejects.toThrow(/desk:milk now asks for something else/);
  renameSync(folder, join(out, "desk"));
  file("sources.json", { desk: join(out, "desk") }, out);
  await expect(runRegrade(out)).rejects.toThrow(/Say where the scenario "desk" is/);
  expect((await runRegrade(out, {}, [DESK])).model.scored).toBe(1);
});
