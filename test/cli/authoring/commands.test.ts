import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { init } from "../../../src/cli/authoring/init.js";
import { list } from "../../../src/cli/authoring/list.js";
import { builtinNames, loadScenario } from "../../../src/scenario/index.js";
import { bikes, edit, scratch } from "../../scratch.js";
import { afterstateIn } from "../run-cli.js";

async function printed(action) {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  write.mockClear();
  await action();
  return write.mock.calls.map(([text]) => text).join("");
}

test.each([
  ["Città Bici", "citta-bici"],
  ["2026", "2026"],
  ["tools", "my-tools"],
  ["自転車", "my-scenario"],
])("init in a folder called %s names the scenario %s", async (folder, name) => {
  const home = join(scratch(), "new", folder);
  await printed(() => init(home, {}));
  expect((await loadScenario(home)).name).toBe(name);
});

test.each(["tools.ts", "scenario.yml", "tasks"])("init writes nothing when %s already exists", (path) => {
  const folder = scratch({ [path]: "mine" });
  expect(() => init(folder, {})).toThrow(expect.objectContaining({ name: "InputError" }));
  expect(readdirSync(folder)).toEqual([path]);
  expect(readFileSync(join(folder, path), "utf8")).toBe("mine");
});

test("init --editor restores the schemas that the files point to, and changes nothing else", async () => {
  const folder = scratch({ "notes.md": "mine" });
  await printed(() => init(folder, {}));
  const { hash } = await loadScenario(edit(folder, { ".afterstate": null, "tsconfig.json": "{}" }));
  await printed(() => init(folder, { editor: true }));
  for (const file of ["scenario.yaml", "tasks/weekend.yaml"]) {
    const [, schema] = /\$schema=(.*)/.exec(readFileSync(join(folder, file), "utf8"));
    expect(JSON.parse(readFileSync(join(folder, file, "..", schema), "utf8")).title).toMatch(/^afterstate/);
  }
  expect((await loadScenario(folder)).hash).toBe(hash);
});

test("list gives a scenario's splits and the tasks that have an id, and nothing of their answers", async () => {
  const folder = bikes({
    "tasks/practice.yaml": "request: Hi\ndescription: A greeting.\nsplit: train\ntags: [easy, en]\nexpect: unchanged",
  });
  const [listing] = JSON.parse(await printed(() => list(folder, { json: true })));
  expect(listing.splits).toEqual({
    train: { tasks: null, endless: true },
    validation: { tasks: 10, endless: false },
    test: { tasks: 21, endless: false },
  });
  expect(listing.tasks).toHaveLength(32);
  expect(listing.tasks[0]).toEqual({
    uid: "bikes:practice",
    split: "train",
    tags: ["easy", "en"],
    description: "A greeting.",
  });
  expect((await printed(() => list(folder, { tag: ["easy"] }))).match(/bikes:\S+/g)).toEqual(["bikes:practice"]);
  expect((await printed(() => list(folder, { split: "validation" }))).match(/bikes:\S+/g)).toHaveLength(10);
});

test("list with no name gives every built-in", () => {
  const { status, stdout } = afterstateIn(".", "list", "--json");
  expect([status, JSON.parse(stdout).map(({ name }) => name)]).toEqual([0, builtinNames()]);
});

test("check reports on every scenario as JSON, and exits with 1 when one fails", () => {
  const broken = bikes({ "generators.ts": [["days: Math.min(days, MAX_DAYS) }]", "days }]"]] });
  const { status, stdout } = afterstateIn(".", "check", broken, "templates/scenario", "--seeds", "0", "--json");
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject([
    { ok: false, problems: [{ code: "solution_fails", file: join(broken, "generators.ts"), family: "rent" }] },
    { ok: true, tasks: 31 },
  ]);
});

test("a file that can't be read as a scenario makes check exit with 2", () => {
  const { status, stderr } = afterstateIn(bikes({ "scenario.yaml": [["now:", "nov:"]] }), "check", ".");
  expect([status, stderr]).toEqual([2, 'afterstate: scenario.yaml:7: nov: Unknown key "nov". Did you mean "now"?\n']);
});
