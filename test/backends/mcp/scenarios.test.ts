import { join } from "node:path";
import { expect, test } from "vitest";
import { loadScenario } from "../../../src/scenario/index.js";
import { writeFolder } from "../../scratch.js";
import { play, ROOT } from "./scenario-helpers.js";
import { folder, UNRULY } from "./unruly.js";

const hire = ["create_entities", { entities: [{ name: "Tess Example", entityType: "person", observations: [] }] }];
const memberOf = (from, to) => ({ relations: [{ from, to, relationType: "member_of" }] });
const joinBilling = ["create_relations", memberOf("Tess Example", "Billing")];
const misfile = ["create_entities", { entities: [{ name: "Tess Example", entityType: "team", observations: [] }] }];
const forget = [
  "delete_observations",
  { deletions: [{ entityName: "Ines Example", observations: ["Speaks Portuguese"] }] },
];

test.each([
  ["the right writes in either order pass", [["read_graph", {}], joinBilling, hire], []],
  ["a write left out gives a `missing` finding", [hire], ["missing relations"]],
  ["a wrong field gives a `wrong` finding", [misfile, joinBilling], ["wrong entities"]],
  ["a further change gives an `extra` finding", [hire, joinBilling, forget], ["extra entities"]],
])("over the unmodified memory server, %s", async (_, calls, findings) => {
  const memory = await loadScenario(join(ROOT, "examples/memory"));
  expect(await play(memory, "new-hire", calls)).toEqual({ passed: findings.length === 0, findings });
});

test("over the memory server, an expectation is taken from the solution", async () => {
  const memory = await loadScenario(join(ROOT, "examples/memory"));
  const arrive = ["create_relations", memberOf("Omar Example", "Billing")];
  const leave = ["delete_relations", memberOf("Omar Example", "Search")];
  expect((await play(memory, "change-team", [arrive, leave])).passed).toBe(true);
  expect((await play(memory, "change-team", [arrive])).findings).toEqual(["missing relations"]);
});

test("several servers in one scenario are graded together", async () => {
  const servers = {
    desk: {
      command: [UNRULY[0], join(folder, UNRULY[1])],
      setup: "load_state",
      snapshot: "dump_state",
      owns: ["notes"],
    },
    graph: {
      command: [process.execPath, join(ROOT, "node_modules/@modelcontextprotocol/server-memory/dist/index.js")],
      env: { MEMORY_FILE_PATH: "$scratch/graph.jsonl" },
      snapshot: "read_graph",
      owns: ["entities"],
    },
  };
  const scenario = await loadScenario(
    writeFolder({
      "scenario.yaml": {
        name: "pair",
        version: 1,
        description: "Two servers.",
        servers,
        tables: { notes: { key: "id" }, entities: { key: "name" } },
        state: { notes: [{ id: 1 }] },
      },
      "tasks/both.yaml": {
        request: "Add Tess, and note it.",
        expect: { created: { notes: [{ id: 2 }], entities: hire[1].entities } },
      },
    }),
  );
  expect(await play(scenario, "both", [hire, ["add_note", { id: 2 }]])).toEqual({ passed: true, findings: [] });
  expect((await play(scenario, "both", [hire, joinBilling])).findings.sort()).toEqual([
    "extra relations",
    "missing notes",
  ]);
});
