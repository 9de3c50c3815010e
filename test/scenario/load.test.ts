import { readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { computeFrozenFile } from "../../src/check/frozen.js";
import { checkScenario } from "../../src/check/index.js";
import { Episode } from "../../src/episode/index.js";
import { InputError } from "../../src/errors/index.js";
import { loadScenario } from "../../src/scenario/load.js";
import { allTables } from "../../src/scenario/tasks/state.js";
import { bikes, type Edits, edit } from "../scratch.js";

const TASK = "tasks/weekend.yaml";
const config = (...pair): Edits => ({ "scenario.yaml": [pair] });
const task = (...pair): Edits => ({ [TASK]: [pair] });
const server = (lines): Edits =>
  config("max_turns", `servers:\n  desk:\n    command: [desk]\n    snapshot: dump\n    ${lines}\nmax_turns`);
const original = (path) => readFileSync(join("templates/scenario", path), "utf8");
const stateIn = (file, content): Edits => ({
  "scenario.yaml": original("scenario.yaml").replace(/^state:[\s\S]*/m, `state_file: ${file}`),
  [file]: content,
});

test.each<[string, Edits, RegExp]>([
  [
    "a misspelt key",
    config("max_turns", "max_turn"),
    /^scenario.yaml:6: max_turn: Unknown key.*Did you mean "max_turns"/,
  ],
  [
    "a misspelt table option",
    config("ignore:", "ignored:"),
    /^scenario.yaml:19: tables.rentals.ignored: .*Did you mean "ignore"/,
  ],
  [
    "a misspelt table that a server owns",
    server("owns:\n      - bikes\n      - rider"),
    /^scenario.yaml:12: servers.desk.owns\[1\]: .*Did you mean "riders"/,
  ],
  [
    "a misspelt table in a setup call",
    server("owns: [bikes]\n    setup:\n      - { tool: load, arguments: { rows: $state.bike } }"),
    /^scenario.yaml:12: servers.desk.setup\[0\].arguments: .*Did you mean "bikes"/,
  ],
  ["a misspelt required key", task("request:", "reqest:"), /^tasks\/weekend.yaml:2: .*Did you mean "request"/],
  ["a misspelt kind of effect", task("created:", "create:"), /^tasks\/weekend.yaml:9: .*Did you mean "created"/],
  ["a misspelt table", task("rentals:", "rental:"), /^tasks\/weekend.yaml:10: .*Did you mean "rentals"/],
  ["a misspelt matcher", task("days: 2 }]", "days: { oneof: [2] } }]"), /^tasks\/weekend.yaml:10: .*one_of/],
  ["a misspelt reference", config("bike_id: bikes", "bike_id: bike"), /^scenario.yaml:18: .*Did you mean "bikes"/],
  [
    "a number for text",
    task("say: My rider number is R-7.", "say: 7"),
    /^tasks\/weekend.yaml:6: .*Put quotes around it/,
  ],
  ["one value for a list", config("[created_at]", "created_at"), /^scenario.yaml:19: .*\[a, b\]/],
  ["a key with no value", task("user:", "tags:\nuser:"), /^tasks\/weekend.yaml:3: tags: .*remove the key/],
  ["a time with no zone", config("09:00:00Z", "09:00:00"), /^scenario.yaml:7: now: .*2026-03-02T09:00:00Z/],
  ["a reserved name", config("name: bikes", "name: admin"), /^scenario.yaml:2: name: .*reserved/],
  ["a table with no key", config("riders: { key: id }", "riders: {}"), /^scenario.yaml:13: .*Add "key: id"/],
  ["a repeated row", config("id: B-2", "id: B-1"), /^scenario.yaml:26: .*Two rows have the key B-1/],
  ["a row with no key", config("id: B-2, ", ""), /^scenario.yaml:26: .*key field "id"/],
  ["a folder for a file", config("tools: tools.ts", "tools: tasks"), /^scenario.yaml:8: tools: There is no file/],
  ["a missing file", { "instructions.md": null }, /^scenario.yaml:5: instructions_file: There is no file/],
  ["an empty expectation", { [TASK]: "request: Hi\nexpect: {}" }, /^tasks\/weekend.yaml:2: .*write "unchanged"/],
  ["a task with no outcome", { [TASK]: "request: Hi" }, /^tasks\/weekend.yaml:1: A task needs "expect"/],
  ["an empty task", { [TASK]: "# soon\n" }, /^tasks\/weekend.yaml:1: The file is empty/],
  ["two tasks with one id", { "tasks/more/weekend.yml": original(TASK) }, /also defines bikes:weekend/],
  ["a task that Notepad saved", { "tasks/a.yaml.txt": original(TASK) }, /^tasks\/a.yaml.txt: Remove ".txt"/],
  ["a generated task's id", { "tasks/test-001.yaml": original(TASK) }, /^tasks\/test-001.yaml: .*Rename/],
  ["two scenario files", { "scenario.yml": "" }, /Keep one of them/],
  ["a syntax error in code", { "tools.ts": "\n\nexport default [;" }, /^tools.ts:3: /],
  ["code in UTF-16", { "tables.ts": Buffer.from("\uFEFFexport {};", "utf16le") }, /^tables.ts:1: .*Save code as UTF-8/],
  [
    "a misspelt key of a family",
    { "generators.ts": [["async solve(", "async solver("]] },
    /^generators.ts:\d+: .*Did you mean "solve"/,
  ],
  ["code that throws", { "tables.ts": '\nthrow new Error("no tables");' }, /^tables.ts:2: no tables/],
  ["a module with no default export", { "tools.ts": "export const a = 1;" }, /^tools.ts: .*list of defineTool/],
  ["a tool listed twice", { "tools.ts": [["[listBikes,", "[listBikes, listBikes,"]] }, /"list_bikes" twice/],
  ["a reserved tool", { "tools.ts": [['"list_bikes"', '"finish_task"']] }, /"finish_task" is reserved/],
  [
    "a row that is not JSON",
    stateIn("state.ts", "export default { riders: [{ id: 1, born: new Date(0) }] };"),
    /^state.ts: .*riders\[0\].*JSON/,
  ],
  [
    "__proto__ as a table",
    config("  bikes: { key", "  __proto__: { key: id }\n  bikes: { key"),
    /^scenario.yaml:14: .*__proto__/,
  ],
  [
    "__proto__ as a key field",
    config("riders: { key: id }", "riders: { key: __proto__ }"),
    /^scenario.yaml:\d+: .*__proto__/,
  ],
  [
    "an inherited name as an undeclared table",
    task("rentals:", "constructor:"),
    /^tasks\/weekend.yaml:10: .*no table "constructor"/,
  ],
])("%s is refused with its place and a fix", async (_, edits, words) => {
  const folder = bikes(edits);
  const error = await loadScenario(folder).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message.replaceAll(`${folder}/`, "")).toMatch(words);
  expect(error.message).not.toContain("\n");
});

test("a broken or circular link under tasks/ is an error that names it", async () => {
  for (const target of ["nowhere.yaml", "."]) {
    const folder = bikes();
    symlinkSync(target, join(folder, "tasks/link.yaml"));
    await expect(loadScenario(folder)).rejects.toMatchObject({
      name: "InputError",
      message: expect.stringMatching(/link.yaml/),
    });
  }
});

async function contents(folder) {
  const scenario = await loadScenario(folder);
  const { hash, instructions } = scenario;
  return { hash, instructions, tools: await scenario.listTools(), frozen: await computeFrozenFile(scenario) };
}

const FILES = readdirSync("templates/scenario", { recursive: true }).filter((path) =>
  statSync(join("templates/scenario", path)).isFile(),
);
const DATA = FILES.filter((path) => !path.endsWith(".ts"));
const resaved = (save, files = FILES): Edits => Object.fromEntries(files.map((path) => [path, save(original(path))]));
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

test.each<[string, Edits, string?]>([
  ["a BOM", resaved((text) => `\uFEFF${text}`)],
  ["CRLF", resaved((text) => text.replaceAll("\n", "\r\n"))],
  ["UTF-16", resaved(utf16, DATA)],
  ["big-endian UTF-16", resaved((text) => utf16(text).swap16(), DATA)],
  [
    ".yml endings",
    {
      "scenario.yaml": null,
      [TASK]: null,
      "scenario.yml": original("scenario.yaml"),
      "tasks/weekend.yml": original(TASK),
    },
  ],
  [
    "editors' temporary files",
    { "tasks/.weekend.yaml.swp": "x", "tasks/weekend.yaml~": "x", "tasks/._weekend.yaml": "x" },
  ],
  ["spaces and accents in its path", {}, "città delle bici #1 (100%)"],
])("a scenario with %s loads the same", async (_, edits, name) => {
  expect(await contents(bikes(edits, name))).toEqual(await contents("templates/scenario"));
});

test.each(["2026-03-02 09:00:00Z", "2026-03-02T10:00+0100", "2026-03-02 03:30:00 -05:30"])(
  "%s is read as the same instant",
  async (now) => {
    const scenario = await loadScenario(bikes(config("2026-03-02T09:00:00Z", now)));
    expect(scenario.parts.tools.clock.now).toBe("2026-03-02T09:00:00Z");
  },
);

test("a second load sees what was edited since the first", async () => {
  const folder = bikes();
  const before = await contents(folder);
  const after = await contents(edit(folder, { "tables.ts": [['"electric"', '"tandem"']] }));
  expect(JSON.stringify(after.tools)).toContain("tandem");
  expect(after.hash).not.toBe(before.hash);
});

test("a task's rows are merged by key, keep their zeros and leave the base alone", async () => {
  const scenario = await loadScenario(bikes(task("user:", "state: { riders: [{ id: R-7, zip: 02134 }] }\nuser:")));
  const { state } = scenario.catalog.get("bikes:weekend");
  expect(allTables(state).riders).toEqual([{ id: "R-7", name: "Ada Example", zip: "02134" }]);
  expect(allTables(scenario.parts.state).riders).toEqual([{ id: "R-7", name: "Ada Example" }]);
});

test("names from Object.prototype work as ordinary tables and fields", async () => {
  const folder = bikes({
    "generators.ts": null,
    "scenario.yaml":
      "name: odd\nversion: 1\ntools: tools.ts\ntables: { constructor: { key: toString }, valueOf: { key: id } }\nstate: { constructor: [{ toString: a }] }",
    "tools.ts": `import { defineTool, z } from "afterstate";
      const run = (_, { world }) => world.table("constructor").update("a", { hasOwnProperty: 1 });
      export default [defineTool({ name: "constructor", description: "Sets.", input: z.object({}), run })];`,
    [TASK]:
      "request: Set it.\nexpect: { updated: { constructor: [{ toString: a, hasOwnProperty: 1 }] } }\nsolution: [{ tool: constructor }]",
  });
  expect(await checkScenario(await loadScenario(folder), { seeds: 0 })).toMatchObject({ tasks: 1, problems: [] });
});

test("a failing solution is the task's error, and never makes doing nothing the target", async () => {
  const solution =
    "request: Rent B-2.\nsolution: [{ tool: rent_bike, arguments: { rider_id: R-7, bike_id: B-2, days: 1 } }]";
  const scenario = await loadScenario(bikes({ [TASK]: solution }));
  const episode = await Episode.start(scenario, scenario.catalog.get("bikes:weekend"), { id: "e" });
  expect(episode.record).toMatchObject({
    verdict: "system_error",
    stage: "task",
    error: expect.stringMatching(/weekend.yaml: solution\[0\]/),
  });
});

test("an unknown scenario gets a suggestion", async () => {
  await expect(loadScenario("travle")).rejects.toThrow('Did you mean "travel"?');
});

test("a task without expect fails an agent that fills an optional field which the solution leaves out", async () => {
  const rent = { rider_id: "R-7", bike_id: "B-1", days: 2 };
  const scenario = await loadScenario(
    bikes({
      "tools.ts": [["days: z.int()", "tip: z.number().optional(), days: z.int()"]],
      [TASK]: JSON.stringify({ request: "Rent.", solution: [{ tool: "rent_bike", arguments: rent }] }),
    }),
  );
  const findings = async (args) => {
    const episode = await Episode.start(scenario, scenario.catalog.get("bikes:weekend"), { id: "e" });
    await episode.call([{ name: "verify_rider", arguments: { rider_id: "R-7" } }]);
    await episode.call([{ name: "rent_bike", arguments: args }]);
    await episode.finish("done");
    return episode.record?.findings;
  };
  expect(await findings(rent)).toEqual([]);
  expect(await findings({ ...rent, tip: 50 })).toMatchObject([{ kind: "wrong", field: "tip", expected: null }]);
});
