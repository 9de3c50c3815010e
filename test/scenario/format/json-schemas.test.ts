import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { z } from "zod";
import { jsonFileText, readYaml } from "../../../src/files/index.js";
import { scenarioFileSchema } from "../../../src/scenario/format/scenario-file.js";
import { taskFileSchema } from "../../../src/scenario/format/task-file.js";

const validator = (name) =>
  new Ajv({ strict: false, validateFormats: false }).compile(JSON.parse(readFileSync(`schemas/${name}`, "utf8")));

// `npx vitest run test/scenario/format/json-schemas.test.ts --update` rewrites the files.
test.each([
  ["scenario", scenarioFileSchema],
  ["task", taskFileSchema],
])("schemas/%s.schema.json matches the schema that the loader uses", async (name, schema) => {
  // YAML editors support draft 7 best.
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: "input", target: "draft-7" });
  const text = jsonFileText({ $schema, title: `afterstate ${name}`, ...rest });
  await expect(text).toMatchFileSnapshot(`../../../schemas/${name}.schema.json`);
});

test("an editor accepts every scenario and task file that ships", () => {
  const files = ["scenarios", "examples", "templates", "test/fixtures/formats/scenario-v1"]
    .flatMap((root) => readdirSync(root, { recursive: true }).map((path) => `${root}/${path}`))
    .filter((file) => /(scenario|tasks\/.*)\.(ya?ml|json)$/.test(file));
  const [scenario, task] = [validator("scenario.schema.json"), validator("task.schema.json")];
  expect(files.length).toBeGreaterThan(10);
  expect(files.filter((file) => !(file.includes("/tasks/") ? task : scenario)(readYaml(file).value))).toEqual([]);
});

test("an editor marks a misspelt key", () => {
  expect(validator("scenario.schema.json")({ name: "a", version: 1, max_turn: 3 })).toBe(false);
  expect(validator("task.schema.json")({ request: "Hi", expect: { create: {} } })).toBe(false);
});
