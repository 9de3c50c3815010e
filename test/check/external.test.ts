import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { checkScenario } from "../../src/check/check-scenario.js";
import { loadScenario } from "../../src/scenario/index.js";
import { type Edits, edit, scratch } from "../scratch.js";

/** Checks the scenario-v1 fixture, cut down to one task on its external server, and returns the problems. */
async function check(edits: Edits) {
  const folder = scratch();
  cpSync("test/fixtures/formats/scenario-v1", folder, { recursive: true });
  edit(folder, { tasks: null, "frozen.json": null, "families.ts": "export default [];" });
  edit(folder, { "tasks/note.yaml": NOTE });
  return (await checkScenario(await loadScenario(edit(folder, edits)), { seeds: 0 })).problems;
}

const NOTE = `request: Pin "Closed Monday" to the board.
expect: { created: { notes: [{ text: Closed Monday }] } }
solution: [{ tool: pin_note, arguments: { text: Closed Monday } }]`;

const server = (...pair): Edits => ({ "desk/board.mjs": [pair] });

test("a field that an external server writes must be named too", async () => {
  const problems = await check(server("push({ text })", "push({ text, urgent: false })"));
  expect(problems).toMatchObject([{ code: "unconstrained_field", message: expect.stringMatching(/notes.urgent/) }]);
});

test("a server that makes the expected change by itself lets an idle agent pass", async () => {
  const byItself = server(
    "dump: () => state",
    'dump: () => ({ notes: [...state.notes, ...(dumps++ ? [{ text: "Closed Monday" }] : [])] })',
  );
  byItself["desk/board.mjs"].push(["let state", "let dumps = 0;\nlet state"], ["state.notes.push({ text })", "0"]);
  expect((await check(byItself)).map(({ code }) => code)).toEqual(["idle_verdict"]);
});

test("a result that varies between replays is only a warning when the verdict is the same", async () => {
  const problems = await check(server('return "Pinned."', "return String(process.pid)"));
  expect(problems).toMatchObject([{ code: "server_varies", severity: "warning" }]);
});

test("an external tool's examples are validated against its schema", async () => {
  const problems = await check(server('examples: ["Back at two"]', "examples: [2]"));
  expect(problems).toMatchObject([{ code: "bad_example", message: expect.stringMatching(/pin_note.text/) }]);
});

test("a server that can't start is reported against the scenario file", async () => {
  const problems = await check({ "desk/board.mjs": "process.exit(3);" });
  expect(problems).toMatchObject([{ code: "backend_fails", file: expect.stringMatching(/scenario.yaml$/) }]);
});

test.each([
  ["{ call: pin_note, arguments: { txt: x } }", 'pin_note has no argument "txt". Did you mean "text"?'],
  ["{ call: pin_not }", 'There is no tool "pin_not". Did you mean "pin_note"?'],
])("the rule %s is refused at its own line, since the server lacks what it names", async (rule, message) => {
  const problems = await check({ "tasks/note.yaml": `${NOTE}\nconduct: { require: [${rule}] }` });
  expect(problems).toMatchObject([{ code: "bad_rule", file: expect.stringMatching(/note.yaml$/), line: 4 }]);
  expect(problems[0].message).toMatch(/^conduct\.require\[0\]/);
  expect(problems[0].message).toContain(message);
});
