import { expect, onTestFinished, test } from "vitest";
import { checkScenario } from "../../../src/check/index.js";
import { loadScenario } from "../../../src/scenario/load.js";
import { bank } from "../../numbers/bank.js";

const STORE = "snapshot: false\n    env: { FOLDER: $store.docs.path }\nstores: { docs: { kind: files } }";

test.each([
  [
    "a snapshot that lacks the table",
    "snapshot: dump",
    "snapshot: { tool: dump, field: accounts, table: accounts }",
    "only what dump returns is graded",
  ],
  ["a server with no snapshot", "snapshot: dump", "snapshot: false", "The server bank has no snapshot"],
  ["a store that the server doesn't use", "snapshot: dump", STORE, "must write under $store.docs.path"],
  [
    "ignored fields",
    "generated: true }",
    "generated: true, ignore: true }",
    "It writes to payments, but only what is ignored",
  ],
])(
  "a write that is hidden by %s is reported with its cause, instead of expecting no change",
  async (_, old, replacement, cause) => {
    const scenario = await loadScenario(
      bank(undefined, { "scenario.yaml": [[old, replacement]], "tasks/written.yaml": null }),
    );
    onTestFinished(() => scenario.close());
    const refusal = await scenario.expectationOf(scenario.catalog.get("bank:derived")).catch((error) => error.message);
    expect(refusal).toContain("no change of the solution is graded.");
    expect(refusal).toContain(cause);
  },
);

test("check gives the same cause for a task that has an expectation", async () => {
  const edits = { "scenario.yaml": [["snapshot: dump", "snapshot: false"]], "tasks/derived.yaml": null };
  const scenario = await loadScenario(bank(undefined, edits));
  onTestFinished(() => scenario.close());
  const { problems } = await checkScenario(scenario, { seeds: 0, quick: true });
  expect(problems).toMatchObject([
    { message: expect.stringMatching(/missing created row.* It calls pay, .*has no snapshot/) },
  ]);
});
