import { spawn } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkScenario } from "../../src/check/check-scenario.js";
import { chosenTasks } from "../../src/check/chosen-tasks.js";
import { loadScenario } from "../../src/scenario/index.js";
import { clinic, startsIn, TABLES } from "../authoring/clinic.js";
import { MAIN } from "../cli/run-cli.js";
import { bikes, edit, lending } from "../scratch.js";

const register = (name: string, fields = "") => `request: Register ${name}.
user: {}
expect: { created: { patients: [{ name: ${name}${fields} }] } }
solution: [{ tool: list_patients }, { tool: add_patient, arguments: { name: ${name} } }]`;

const BOOK = `request: Register Cy, and book room 2.
solution:
  - { tool: add_patient, arguments: { name: Cy }, as: p }
  - { tool: book, arguments: { patient_id: $p.id, room: 2 } }`;

async function check(folder: string, options = {}) {
  const scenario = await loadScenario(folder);
  return checkScenario(scenario, { seeds: 0, ...options }).finally(() => scenario.close());
}

test("each further task starts the server once more with --quick, and twice more in a full check", async () => {
  const starts = async (names: string[], quick: boolean) => {
    const folder = clinic([], Object.fromEntries(names.map((name) => [`tasks/${name}.yaml`, register(name)])));
    expect((await check(folder, { quick })).problems).toEqual([]);
    return startsIn(folder);
  };
  expect((await starts(["Bo", "Cy"], true)) - (await starts(["Bo"], true))).toBe(1);
  expect((await starts(["Bo", "Cy"], false)) - (await starts(["Bo"], false))).toBe(2);
});

test("a read that is sent again after a timeout still reaches the server", async () => {
  const task = "request: Who is there?\nexpect: { updated: { patients: [{ id: 1, looked_up: 1 }] } }";
  const folder = clinic(["counting"], { "tasks/look.yaml": `${task}\nsolution: [{ tool: list_patients }]` });
  expect((await check(folder)).problems).toMatchObject([{ code: "fault_recovery" }]);
});

test.each([
  ["a timestamp that two episodes may share", ["stamps"], register("Cy"), TABLES, 'patients "ignore: [created_at]"'],
  ["a part of a JSON column", ["meta"], BOOK, TABLES, 'patients "ignore: [meta.request_id]"'],
  ["a key", ["uuid"], register("Cy"), "  visits: {}", 'Add "patients: { key: id, generated: true }" under "tables"'],
])("check gives the line to add for %s", async (_, quirks, task, tables, line) => {
  const { problems } = await check(clinic(quirks, { "tasks/t.yaml": task }, tables), { quick: true });
  expect(problems).toMatchObject([{ code: "column_varies", message: expect.stringContaining(line) }]);
});

test("the lines that check suggests for keys and references fix the scenario", async () => {
  const folder = clinic(["uuid"], { "tasks/t.yaml": BOOK }, "  patients: { key: id }\n  visits: { key: id }");
  const { problems } = await check(folder, { quick: true });
  const lines = problems.flatMap(
    ({ message }) => /Give the table (\w+) "(.*)"/.exec(message)?.slice(1).join(": { ") ?? [],
  );
  expect(lines).toHaveLength(2);
  const fixed = clinic(["uuid"], { "tasks/t.yaml": BOOK }, lines.map((line) => `  ${line} }`).join("\n"));
  expect((await check(fixed)).problems).toEqual([]);
});

test("a column with today's date gets a warning, unless the expectation has a matcher for it", async () => {
  const task = register("Cy", ", created_at: { any: true }, joined: TODAY").replace("TODAY", "{ min: 2020-01-01 }");
  const folder = clinic(["stamps", "days"], { "tasks/t.yaml": task });
  expect((await check(folder, { quick: true })).problems).toEqual([]);
  const { problems } = await check(clinic(["days"], { "tasks/t.yaml": BOOK }), { quick: true });
  expect(problems).toContainEqual(expect.objectContaining({ code: "real_date", severity: "warning" }));
});

test.each([
  ["two at once", "", 2],
  ["one at a time on an exclusive server", "exclusive: true, ", 1],
])("tasks are played %s", async (_, key, expectedPeak) => {
  const folder = clinic([], { "tasks/a.yaml": register("Bo"), "tasks/b.yaml": register("Cy") });
  const scenario = await loadScenario(edit(folder, { "scenario.yaml": [["setup:", `${key}setup:`]] }));
  await scenario.listTools();
  const open = scenario.openBackend.bind(scenario);
  const live = [0];
  vi.spyOn(scenario, "openBackend").mockImplementation(async (...opening) => {
    live.push(live.at(-1) + 1);
    const backend = await open(...opening);
    return { ...backend, close: () => Promise.resolve(backend.close()).then(() => void live.push(live.at(-1) - 1)) };
  });
  const { ok } = await checkScenario(scenario, { seeds: 0, quick: true, concurrency: 4 });
  expect([ok, Math.max(...live)]).toEqual([true, expectedPeak]);
});

test("--task takes an id, a UID of any level or a file, and proves nothing else", async () => {
  const folder = bikes({ "tasks/broken.yaml": "request: Hi\nexpect: { deleted: { bikes: [B-1] } }" });
  const scenarios = [await loadScenario(folder), await loadScenario(lending())];
  const names = ["train-7", join(folder, "tasks/weekend.yaml"), "tasks/weekend.yaml", "lending:l1-test-000"];
  const [first, second] = chosenTasks(scenarios, names);
  expect(first).toEqual(["bikes:train-7", "bikes:weekend"]);
  expect(await checkScenario(scenarios[0], { seeds: 100, tasks: first, quick: true })).toMatchObject({
    ok: true,
    tasks: 2,
  });
  const { levels } = await checkScenario(scenarios[1], { seeds: 100, tasks: second.slice(-1), quick: true });
  expect(levels).toMatchObject({ 1: { tasks: 1 } });
  expect(() => chosenTasks(scenarios, ["wekend"])).toThrow(/Nearest: bikes:weekend/);
});

test("--watch rechecks only a changed task, survives a file that doesn't load, and rechecks all when a tool changes", async () => {
  const folder = bikes({ "generators.ts": "export default [];", "tasks/hi.yaml": "request: Hi\nexpect: unchanged" });
  const child = spawn(process.execPath, [MAIN, "check", ".", "--watch", "--quick"], { cwd: folder });
  onTestFinished(() => void child.kill());
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const shows = async (pattern: RegExp) => {
    await vi.waitFor(
      () => expect([pattern.test(output), output]).toEqual([true, expect.stringContaining("Watching")]),
      50_000,
    );
    output = "";
  };
  await shows(/: ok[\s\S]*all +2 /);
  edit(folder, { "tasks/hi.yaml": "request: [" });
  await shows(/tasks\/hi.yaml:1: /);
  edit(folder, { "tasks/hi.yaml": "request: Hi\nexpect: { deleted: { bikes: [B-1] } }" });
  await shows(/all +1 [\s\S]*no_solution/);
  edit(folder, { "tools.ts": [['name: "list_bikes"', 'name: "all_bikes"']] });
  await shows(/all +2 [\s\S]*list_bikes/);
  edit(folder, { "../more.jsonl": "{", "scenario.yaml": [["tables:", "tasks_from: ../more.jsonl\ntables:"]] });
  await shows(/more.jsonl:1: /);
  edit(folder, { "../more.jsonl": '{"request": "Ho", "expect": "unchanged"}' });
  await shows(/all +3 /);
});
