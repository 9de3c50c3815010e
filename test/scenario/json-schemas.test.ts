import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { readYaml } from "../../src/files/index.js";
import { jsonSchemas } from "../../src/scenario/json-schemas.js";

const validator = (name) =>
  new Ajv({ strict: false, validateFormats: false }).compile(JSON.parse(readFileSync(`schemas/${name}`, "utf8")));

// `npx vitest run test/scenario/json-schemas.test.ts --update` writes them again.
test.each(Object.entries(jsonSchemas()))("schemas/%s is what the loader's own schema gives", async (name, text) => {
  await expect(text).toMatchFileSnapshot(`../../schemas/${name}`);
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
