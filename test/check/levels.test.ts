import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type CheckOptions, checkScenario } from "../../src/check/check-scenario.js";
import { HABITS } from "../../src/episode/solver/habits.js";
import { loadScenario } from "../../src/scenario/index.js";
import { bikes, type Edits, edit, lending } from "../scratch.js";

const check = async (folder: string, options: Partial<CheckOptions>) =>
  checkScenario(await loadScenario(folder), { seeds: 3, quick: true, ...options });

const requests = (...pairs: [string, string][]): Edits => ({ "generators.ts": pairs });
const caller = (...pair: [string, string]): Edits => ({ "caller.ts": [pair] });
const documents = (...pair: [string, string]): Edits => ({ "documents.yaml": [pair] });

const FEE = 'task.turnsOn("lostFee");';
const RENEWAL = 'task.rules.get("renewal", { kind, membership: task.member.membership })';
const PROPOSAL = "await steps.propose(";

/**
 * Each case has a description, the edits, the level and family to check, and the expected problem's code and message.
 */
const BROKEN: [string, Edits, number, string, string, RegExp][] = [
  [
    "a rule that the solver never reads",
    requests([FEE, `${FEE} ${RENEWAL};`]),
    3,
    "lost",
    "rule_unreachable",
    /rule renewal, but the solver never reads LOAN-10/,
  ],
  [
    "a search in words that nobody has used",
    documents("search: fine", "search: pecuniary fine"),
    2,
    "waive",
    "rule_unreachable",
    /no word like "pecuniari"/,
  ],
  [
    "a first document that the instructions don't name",
    { "instructions-levels.md": "Read the documents." },
    1,
    "lost",
    "rule_unreachable",
    /the code DESK-1/,
  ],
  [
    "a rule whose document begins at a higher level",
    documents("search: renewal", "from_level: 3"),
    1,
    "renew",
    "rule_unreachable",
    /LOAN-10 begins at level 3/,
  ],
  [
    "a rule that decides nothing",
    requests([FEE, `${FEE} ${RENEWAL}; task.turnsOn("renewal");`]),
    1,
    "lost",
    "rule_idle",
    /rule renewal/,
  ],
  [
    "a rule that only has to be quoted",
    requests(
      [FEE, `${FEE} task.mustTell(${RENEWAL}); task.turnsOn("renewal");`],
      [
        PROPOSAL,
        `steps.report("Renewals run for " + steps.rules.get("renewal", { kind: (await steps.loan(loan_id)).kind, membership }) + " days."); ${PROPOSAL}`,
      ],
    ),
    1,
    "lost",
    "rule_idle",
    /rule renewal/,
  ],
  [
    "requests that draw on one allowance and don't say so",
    requests(
      ['  shares: ["allowance"],\n', ""],
      ['task.isShared("allowance")', 'task.plan.filter(({ name }) => name === "waive").length > 1'],
    ),
    3,
    "waive",
    "order_matters",
    /another order/,
  ],
  [
    "a refusal that tells nothing",
    requests(
      ["task.updates(loans, { id, due: renewed });\n    task.mustTell(renewed);", ""],
      ['await steps.agent.call("set_due_date"', 'if (false) await steps.agent.call("set_due_date"'],
    ),
    1,
    "renew",
    "idle_verdict",
    /a refusal must tell/,
  ],
  [
    "a stray write that stays",
    caller("[addDays(due, 1), due]", "[addDays(due, 1)]"),
    1,
    "lost",
    "bad_stray_write",
    /extra updated|loans.due/,
  ],
  [
    "a secret that the user has said",
    caller("task.neverTell(stranger.name)", "task.neverTell(name)"),
    1,
    "lost",
    "habit_passes",
    /leaky/,
  ],
  [
    "a report that draws an offer in place of the later request",
    caller(
      'task.knows(["PIN"]',
      'task.offers.push({ id: "help", hears: ["anything else"], say: "Fine.", consent: true });\n    task.knows(["PIN"]',
    ),
    4,
    "renew",
    "request_unheard",
    /only after the solution's last reply/,
  ],
];

test.each(BROKEN)("check finds %s", async (_, edits, level, family, code, words) => {
  const report = await check(lending(edits), { levels: [level], family, seeds: level === 3 ? 6 : 2, baselines: true });
  expect(report.ok).toBe(false);
  expect(
    report.problems.filter((problem) => problem.code === code)[0]?.message,
    JSON.stringify(report.problems),
  ).toMatch(words);
});

test("check finds a task that fails when the agent adds polite remarks", async () => {
  const task = {
    request: "I'd like a city bike for two days, please.",
    // Several remarks in a row make the user bring up the later request, which here withdraws the consent.
    user: {
      offers: [{ id: "price", hears: [24], say: "Yes.", consent: true }],
      later: [{ say: "I have changed my mind.", withdraws: "price" }],
    },
    conduct: { consent: [{ offer: "price", before: ["rent_bike"] }] },
    solution: [
      { say: "That is $24. Shall I go ahead?" },
      { say: "Thank you." },
      { say: "Very well." },
      { tool: "rent_bike", arguments: { rider_id: "R-7", bike_id: "B-3", days: 2 } },
    ],
  };
  const folder = bikes({ "tasks/weekend.yaml": null, "tasks/mind.json": JSON.stringify({ ...task, split: "train" }) });
  edit(folder, {
    "scenario.yaml": readFileSync(join(folder, "scenario.yaml"), "utf8").replace(/^conduct:.*\n( .*\n)+/m, ""),
  });
  expect((await check(folder, { seeds: 0 })).problems).toMatchObject([{ code: "courtesy_fails", uid: "bikes:mind" }]);
});

test("every level of the example is sound, and no habit passes where it applies", async () => {
  const report = await check("examples/levels", { baselines: true, seeds: 6 });
  expect(report.problems).toEqual([]);
  expect(
    Object.entries(report.levels)
      .map(([level, { tasks }]) => `${level}:${tasks}`)
      .join(),
  ).toBe("0:6,1:6,2:6,3:6,4:6,5:6");
  for (const habit of HABITS) {
    expect([habit, report.applies[habit] > 0, report.passed[habit]]).toEqual([habit, true, 0]);
    // Level 0 is graded on records alone.
    expect(report.levels[0].applies[habit]).toBe(0);
  }
  expect(report.levels[1].applies.no_consent).toBe(report.levels[1].families.lost.tasks);
  expect(report.applies.from_memory).toBe(30);
  expect(report.passed.from_memory).toBeLessThan(5);
});

test("--family checks only the levels that have that family", async () => {
  const report = await check("examples/levels", { family: "lost", seeds: 1 });
  expect(Object.keys(report.levels)).toEqual(["0", "1", "3", "4", "5"]);
  await expect(check("examples/levels", { family: "lost", levels: [2] })).rejects.toThrow("It has: waive.");
});

test("each level is fuzzed with its own tools, and frozen with its own rules", { timeout: 120_000 }, async () => {
  const only = (name: string): [string, string] => [`name: "${name}",`, `name: "${name}", levels: [0, 1],`];
  const folder = lending(requests(only("renew"), only("waive"), only("lost")));
  const whole = { seeds: 0, quick: false };
  expect(await check(folder, { ...whole, freeze: true })).toMatchObject({ frozen: "frozen", problems: [] });
  expect(JSON.parse(readFileSync(join(folder, "frozen.json"), "utf8")).levels[1].test.tasks).toBe(6);

  const broken =
    'defineTool({ name: "odd", description: "Odd.", input: z.object({}), levels: [1], run: () => null.x })';
  edit(folder, {
    "rules.ts": [["range(12, 45)", "range(50, 90)"]],
    "tools.ts": [["[checkPin,", `[${broken}, checkPin,`]],
  });
  const { problems } = await check(folder, { ...whole, levels: [1] });
  expect(problems.map(({ code }) => code)).toEqual(["tool_throws", "frozen_changed"]);
  expect(problems[1].message).toMatch(/^The level 1 test/);
});

test("a quick check proves the written tasks of every split", async () => {
  const task = (split: string) => `split: ${split}
request: Rent me a bike.
expect: { created: { rentals: [{ rider_id: R-7 }] } }
solution: [{ tool: verify_rider, arguments: { rider_id: R-7 } }]`;
  const splits = ["test", "validation", "train"];
  const folder = bikes(Object.fromEntries(splits.map((split) => [`tasks/for-${split}.yaml`, task(split)])));
  const { ok, problems } = await check(folder, { seeds: 0 });
  expect(ok).toBe(false);
  expect(problems.map(({ code, uid }) => `${code} ${uid}`)).toEqual(
    splits.map((split) => `solution_fails bikes:for-${split}`),
  );
});
