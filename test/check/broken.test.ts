import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkScenario } from "../../src/check/check-scenario.js";
import { SEVERITIES } from "../../src/check/problem.js";
import { loadScenario } from "../../src/scenario/index.js";
import { bikes, type Edits } from "../scratch.js";

const TASK = "tasks/weekend.yaml";
const RENTAL = "{ rider_id: R-7, bike_id: B-3, days: 2 }]";
const RENT = "    world.table(riders).require(input.rider_id);";
const SOLVE = "    const bike = agent.pick(";
const EXPECT = `expect:
  created:
    rentals: [${RENTAL}
  updated:
    bikes: [{ id: B-3, status: out }]
`;
const RENT_CALL = "  - { tool: rent_bike, arguments: { rider_id: R-7, bike_id: B-3, days: 2 } }\n";
const LOOKUP = ', async () => (await agent.call<Rental[]>("list_rentals", { rider_id }))[0]';

const task = (...pair): Edits => ({ [TASK]: [pair] });
const tools = (...pair): Edits => ({ "tools.ts": [pair] });
const family = (...pair): Edits => ({ "generators.ts": [pair] });
const check = async (folder, seeds = 3) => checkScenario(await loadScenario(folder), { seeds });

/**
 * Each case has a description, the edits that break the scenario, and the expected problem's code, file and message.
 */
const BROKEN: [string, Edits, string, string, RegExp][] = [
  [
    "a field that only an optional argument fills",
    tools("days: z.int()", "tip: z.number().optional(), days: z.int()"),
    "optional_field",
    TASK,
    /rentals.tip/,
  ],
  [
    "an option that does nothing",
    { "scenario.yaml": [["riders: { key: id", 'riders: { ignore: ["*"], key: id']] },
    "idle_option",
    "scenario.yaml",
    /^tables.riders.ignore: .*"ignore: true"/,
  ],
  [
    "a wrong expectation",
    task(RENTAL, RENTAL.replace("2", "3")),
    "solution_fails",
    TASK,
    /rentals.days .* expected 3, found 2/,
  ],
  [
    "an amount in another spelling",
    task(RENTAL, RENTAL.replace("2", '"2.0"')),
    "solution_fails",
    TASK,
    /add "decimal: \[days\]" to the table rentals/,
  ],
  ["a solution that stops short", task(RENT_CALL, ""), "solution_fails", TASK, /missing created row of rentals/],
  ["a refused call", task(RENT_CALL, RENT_CALL.replace("B-3", "B-2")), "solution_breaks", TASK, /B-2 is out/],
  [
    "a refused call where the solution is the expectation",
    {
      [TASK]: [
        [EXPECT, ""],
        ["kind: city", "kind: tandem"],
      ],
    },
    "solution_breaks",
    TASK,
    /^solution\[1\] \(list_bikes\) fails/,
  ],
  [
    "a solution that changes nothing and no expectation",
    {
      [TASK]: [
        [EXPECT, ""],
        [RENT_CALL, ""],
      ],
    },
    "solution_breaks",
    TASK,
    /expect: unchanged/,
  ],
  ["no solution", { [TASK]: `request: A bike.\n${EXPECT}` }, "no_solution", TASK, /Add a "solution"/],
  [
    "an unchanged task whose solution writes",
    task(EXPECT, "expect: unchanged\n"),
    "unchanged_writes",
    TASK,
    /extra created row/,
  ],
  ["no turn for the last reply", task("user:", "max_turns: 2\nuser:"), "turn_limit", TASK, /2 turns/],
  ["an unnamed field", task(RENTAL, "{ rider_id: R-7, bike_id: B-3 }]"), "unconstrained_field", TASK, /rentals.days/],
  [
    "an unnamed null",
    tools("...input, created_at", "...input, coupon: null, created_at"),
    "unconstrained_field",
    TASK,
    /rentals.coupon.*Expect null/,
  ],
  [
    "a matcher that takes anything",
    task(RENTAL, "{ rider_id: R-7, bike_id: B-3, days: { min: -9e15, max: 9e15 } }]"),
    "damage_passes",
    TASK,
    /rentals.days/,
  ],
  [
    "a solver that swallows a refusal",
    family(SOLVE, `    await agent.call("nope").catch(() => {});\n${SOLVE}`),
    "failing_call",
    "generators.ts",
    /nope/,
  ],
  [
    "a solver that throws",
    family(SOLVE, `    throw new Error("lost");\n${SOLVE}`),
    "solution_breaks",
    "generators.ts",
    /lost/,
  ],
  ["a write with no lookup", family(LOOKUP, ""), "fault_recovery", "generators.ts", /Give that call a lookup/],
  ["a blind retry", family(LOOKUP, ", async () => undefined"), "fault_recovery", "generators.ts", /timeout.*is out/],
  [
    "a generator that throws",
    family("const days =", 'throw new Error("no days");\nconst days ='),
    "generator_fails",
    "generators.ts",
    /family rent, making test-000: no days/,
  ],
  [
    "a generator that rejects every draw",
    family("if (!cheapest ||", "if (true ||"),
    "generator_fails",
    "generators.ts",
    /200 draws/,
  ],
  [
    "a generator with ambient randomness",
    family("random.digits(5)", "String(Math.random()).slice(2)"),
    "replay_differs",
    "generators.ts",
    /the task or its state/,
  ],
  [
    "a tool that reads the real clock",
    tools("clock.now", "new Date().toISOString()"),
    "replay_differs",
    TASK,
    /result of rent_bike/,
  ],
  [
    "a tool that remembers other episodes",
    {
      "tools.ts": [
        ["clock.now", "String(count++)"],
        ["const listBikes", "let count = 0;\nconst listBikes"],
      ],
    },
    "replay_differs",
    TASK,
    /result of rent_bike/,
  ],
  [
    "a tool that trusts an id",
    tools("(bikes).require(input.bike_id)", "(bikes).get(input.bike_id)"),
    "tool_throws",
    "tools.ts",
    /rent_bike failed.*arguments were/,
  ],
  [
    "a tool that breaks only behind real ids",
    tools(
      "    world.table(bikes).update",
      '    if (input.days > 20 && bike.kind === "cargo") null.x;\n    world.table(bikes).update',
    ),
    "tool_throws",
    "tools.ts",
    /"days":(2\d|30)/,
  ],
  [
    "a read that writes",
    tools(
      "    return world.table(rentals).where",
      '    world.table(riders).update(rider_id, { name: "x" });\n    return world.table(rentals).where',
    ),
    "tool_throws",
    "tools.ts",
    /readOnly/,
  ],
  [
    "an example that the tool refuses",
    tools(".max(30)", ".max(30).meta({ examples: [3, 31] })"),
    "bad_example",
    "tools.ts",
    /31 of rent_bike.days/,
  ],
  [
    "a training task that is a test task",
    {
      "tasks/a.yaml": "request: Hi\nexpect: unchanged",
      "tasks/b.yaml": "request: Hi\nexpect: unchanged\nsplit: train",
    },
    "frozen_in_training",
    "tasks/b.yaml",
    /bikes:a/,
  ],
  [
    "a value that nothing tells",
    {
      ...tools(RENT, ""),
      [TASK]: [
        [RENTAL, RENTAL.replace("R-7", "R-99")],
        [RENT_CALL, RENT_CALL.replace("R-7", "R-99")],
      ],
    },
    "unlearnable_value",
    TASK,
    /"R-99"/,
  ],
  [
    "an answer in the params",
    family("params: { kind, days }", "params: { kind, days, bike: cheapest.id }"),
    "param_not_in_request",
    "generators.ts",
    /bike = "B-/,
  ],
  [
    "a question with no fact",
    family(SOLVE, `    await agent.ask("What colour is your helmet?");\n${SOLVE}`),
    "unanswered_question",
    "generators.ts",
    /no fact/,
  ],
  [
    "a rubric",
    task("expect:\n", "expect:\n  rubrics: [Does it name the price?]\n"),
    "rubrics_unchecked",
    TASK,
    /judge/,
  ],
];

test.each(BROKEN)("check finds %s", async (_, edits, code, file, words) => {
  const folder = bikes(edits);
  const report = await check(folder);
  const problem = report.problems.find((each) => each.code === code && each.file === join(folder, file));
  expect(problem?.message, JSON.stringify(report.problems)).toMatch(words);
  expect(report.ok).toBe(SEVERITIES[code] === "warning");
});

test("the unbroken scenario has no problem, and its figures add up", async () => {
  const report = await checkScenario(await loadScenario(bikes()), { seeds: 40, baselines: true });
  expect(report).toMatchObject({ ok: true, problems: [], tasks: 71, unchanged: 0, tools: 4, frozen: "not_frozen" });
  expect(report.families.rent).toMatchObject({ tasks: 70, calls: { min: 3, max: 3 }, passed: { reference: 70 } });
  expect(report.passed.first_hit).toBeLessThan(report.passed.obedient);
  expect(report.passed.obedient).toBeLessThan(report.passed.reference);
  expect(report.random_calls.accepted).toBeGreaterThan(report.random_calls.calls / 2);
});

test("one flaw in many seeds is one problem, with its family, first task and count", async () => {
  const { problems } = await check(bikes(family(LOOKUP, "")), 5);
  expect(problems).toMatchObject([{ family: "rent", uid: "bikes:test-000", count: 35 }]);
});

test("a tool's crash is reported with its line number", async () => {
  const { problems } = await check(bikes(tools("(bikes).require(input.bike_id)", "(bikes).get(input.bike_id)")));
  const source = readFileSync("templates/scenario/tools.ts", "utf8").split("\n");
  const line = source.findIndex((text) => text.includes("if (bike.status")) + 1;
  expect(problems).toMatchObject([{ code: "tool_throws", line }]);
});

test("a draw whose id is already taken is retried, and a generator whose id is always taken is an error", async () => {
  const clashing = (when) =>
    bikes({
      ...family("const days =", `if (${when}) world.table({ name: "riders" }).insert(rider);\nconst days =`),
      "scenario.yaml": [["validation: 10, test: 20", "validation: 0, test: 0"]],
    });
  expect((await check(clashing("random.chance(0.05)"), 100)).problems).toEqual([]);
  expect((await check(clashing("true"), 1)).problems).toMatchObject([
    { code: "generator_fails", message: expect.stringMatching(/exists already/) },
  ]);
});

test("a fault that only some training seeds meet is found with --seeds", async () => {
  const rare = family("const days =", 'if (rider.id.endsWith("00")) throw new Error("rare");\nconst days =');
  const folder = bikes({ ...rare, "scenario.yaml": [["validation: 10, test: 20", "validation: 0, test: 0"]] });
  expect((await check(folder, 0)).ok).toBe(true);
  expect((await check(folder, 400)).problems).toMatchObject([
    { code: "generator_fails", message: expect.stringMatching(/train-\d+: rare/) },
  ]);
});

test("any_of, bounds and {any: true} are not reported as gaps in the expectation", async () => {
  const either = `expect:
  any_of:
    - unchanged
    - created: { rentals: [{ rider_id: { any: true }, bike_id: { one_of: [B-1, B-3] }, days: { min: 1 } }] }
      updated: { bikes: [{ id: B-3, status: out }] }
`;
  expect((await check(bikes(task(EXPECT, either)))).problems).toEqual([]);
});
