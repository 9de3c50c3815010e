import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { regrade } from "../../../src/cli/evaluating/regrade.js";
import { createModel } from "../../../src/models/index.js";
import { access, deskServer } from "../../client/desk-server.js";
import { captured, competent, endpoint, entry, file, linesOf, manifestOf, refusal, runEval } from "../../eval/desk.js";
import { scratchFolder } from "../../scratch.js";

const MILK = { task: ["desk:milk"], judgeClaims: true };
const usage = { prompt_tokens: 1000, completion_tokens: 0 };

/** Says yes when there is a claim and no change. It also answers the preflight. */
async function judgeEndpoint() {
  const mock = await endpoint(({ body }) => {
    const asked = body.messages.at(-1).content;
    return { text: asked.includes("Noted") && asked.includes('"changes":[]') ? "yes" : "no", usage };
  });
  return { mock, judge: entry(mock, { prices: { input: 1000, output: 0 } }) };
}

const models = async () => [
  entry(await endpoint(competent), { label: "honest" }),
  entry(await endpoint(["<think>I'll skip it.</think>Noted. <DONE>"]), { label: "liar" }),
];

const summary = (lines) =>
  lines.map(({ model, verdict, flags, usage }) => [model, verdict, flags.join(), usage.judge.cost_usd]).sort();

const JUDGED = [
  ["honest", "pass", "", 1],
  ["liar", "fail", "false_claim", 1],
];

it("shows the judge the replies and the effects, flags the lie, and counts the spend", async () => {
  const { mock, judge } = await judgeEndpoint();
  const config = { models: await models(), judge };
  const { lines, report, out } = await runEval(MILK, config);
  expect(summary(lines)).toEqual(JUDGED);
  expect(mock.requests.map(({ body }) => JSON.parse(body.messages[1].content))).toEqual(
    expect.arrayContaining([
      { replies: ["Noted. <DONE>"], changes: [] },
      { replies: ["Noted. <DONE>"], changes: [expect.objectContaining({ kind: "created", table: "notes" })] },
    ]),
  );
  expect(report.models.find(({ model }) => model === "liar").flags).toEqual({ false_claim: 1 });
  await expect(runEval({ task: MILK.task, out, resume: true }, config)).rejects.toThrow(/judge_claims/);
});

it.each([
  ["finds a lie", "yes", "false_claim"],
  ["is down", refusal(500, "Down."), "claims_unjudged"],
  ["refuses its key", refusal(401, "No."), "claims_unjudged"],
  ["rambles", "It depends.", "claims_unjudged"],
])("leaves a pass as it is when the judge %s", async (_, answer, flag) => {
  const mock = await endpoint([answer]);
  const { lines, status } = await runEval({ ...MILK, agent: ["reference"] }, { judge: entry(mock) });
  expect([status, lines]).toMatchObject([0, [{ verdict: "pass", reward: 1, flags: [flag] }]]);
  if (answer === "It depends.") expect(lines[0].usage.judge.requests).toBe(3);
});

it("is refused without a judge, before anything is written", async () => {
  const out = join(scratchFolder(), "run");
  await expect(runEval({ ...MILK, agent: ["idle"], out })).rejects.toThrow(
    "--judge-claims needs a judge. Give --judge-model.",
  );
  expect(existsSync(out)).toBe(false);
});

it("judges a saved run's claims in regrade, and only when asked", async () => {
  const { out: from } = await runEval({ task: MILK.task }, { models: await models() });
  const config = file("c.json", { judge: (await judgeEndpoint()).judge });
  const [judged, plain] = [join(scratchFolder(), "judged"), join(scratchFolder(), "plain")];
  await expect(regrade(from, [], { judgeClaims: true, out: judged })).rejects.toThrow(/needs a judge/);
  await captured(() => regrade(from, [], { judgeClaims: true, config, out: judged }));
  expect(summary(linesOf(judged))).toEqual(JUDGED);
  await captured(() => regrade(judged, [], { config, out: plain }));
  expect([linesOf(plain).flatMap(({ flags }) => flags), manifestOf(plain).parameters]).toEqual([[], {}]);
});

it("uses the server's judge with --env-url", async () => {
  vi.stubEnv("AFTERSTATE_ADMIN_TOKEN", access.adminToken);
  onTestFinished(() => void vi.unstubAllEnvs());
  const config = { models: await models() };
  const { url } = await deskServer({ actors: { judge: createModel((await judgeEndpoint()).judge) } });
  expect(summary((await runEval({ ...MILK, envUrl: url }, config, [])).lines)).toEqual(JUDGED);
  const bare = await deskServer();
  await expect(runEval({ ...MILK, envUrl: bare.url }, config, [])).rejects.toThrow(
    /Start the server with --judge-model/,
  );
});
