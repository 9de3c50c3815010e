import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkArguments } from "../../src/backends/arguments/check.js";
import { readYaml, yamlText } from "../../src/files/index.js";
import { inWorkerThread } from "../../src/process/index.js";
import { argumentsField, fillForm, inputValueOf } from "../../src/web/form-fields.js";
import {
  baseSnapshot,
  canonicalJson,
  numberFrom,
  parseJson,
  stringifyJson,
  WHOLE_ROW,
  World,
  WorldState,
} from "../../src/world/index.js";
import { writeFolder } from "../scratch.js";
import { ADA, AMOUNT, BOB, paying } from "./bank.js";

const read = (text: string) => readYaml(join(writeFolder({ "file.yaml": text }), "file.yaml")).value;

test("YAML keeps a long fraction, and a long integer as text or, with a tag, as a number", () => {
  expect(stringifyJson(read(`[${AMOUNT}, ${ADA}, !!int ${ADA}, !!int -${BOB}, !!float 1.5e400, 1., .5]`))).toBe(
    `[${AMOUNT},"${ADA}",${ADA},-${BOB},15e399,1,0.5]`,
  );
});

test("YAML that is written reads back as the same value", () => {
  const number = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,24})?(e-?\d{1,3})?$/);
  const text = fc.oneof(fc.string(), number, fc.constantFrom("<<", "007", "12E345", "+39", "a #1", "a\n b\n", "null"));
  const leaf = fc.oneof(number.map(numberFrom), text, fc.boolean(), fc.constant(null));
  const key = text.filter((each) => each !== "__proto__");
  const value = fc.array(fc.dictionary(key, fc.oneof(leaf, fc.array(leaf, { maxLength: 3 }))));
  fc.assert(fc.property(value, (rows) => void expect(canonicalJson(read(yamlText(rows)))).toBe(canonicalJson(rows))));
});

test.each([
  [`{"type":"integer","exclusiveMaximum":9223372036854775808}`, "9223372036854775807", undefined],
  [`{"type":"integer","maximum":9223372036854775807}`, "9223372036854775808", "a/b: must be <= 9223372036854775807"],
  [`{"minimum":${BOB},"exclusiveMinimum":true}`, BOB, `must be > ${BOB}`],
  [`{"exclusiveMinimum":0.99999999999999999999}`, "1", undefined],
  [`{"enum":[${ADA}]}`, ADA, undefined],
  [`{"enum":[${ADA}]}`, BOB, `allowed values ([${ADA}])`],
  [`{"oneOf":[{"const":${ADA}},{"const":${BOB}}]}`, BOB, undefined],
  [`{"uniqueItems":true,"items":{"type":"integer"}}`, `[${ADA},${BOB}]`, undefined],
  [`{"uniqueItems":true}`, `[${ADA},${ADA}.0]`, "duplicate"],
  [`{"multipleOf":10}`, BOB, undefined],
  [`{"multipleOf":10}`, ADA, "multiple of 10"],
  [`{"type":"object"}`, ADA, "must be object"],
  [`{"type":"string","maxLength":9223372036854775807}`, ADA, "must be string"],
  [`{"items":{"$ref":"#/$defs/id"}}`, `[${ADA},${BOB}]`, `.1: must be <= ${ADA}`],
  [`{"propertyNames":{"enum":["id"]}}`, `{"id":${ADA}}`, undefined],
])("the schema %s says of %s: %s", (schema, value, problem) => {
  const whole = `{"properties":{"a/b":${schema}},"$defs":{"id":{"maximum":${ADA},"not":{"$ref":"#/$defs/no"}},"no":{"const":1}}}`;
  const found = checkArguments(parseJson(whole), parseJson(`{"a/b":${value}}`), 60_000);
  expect(found?.replace("~1", "/")).toEqual(problem && expect.stringContaining(problem));
});

test("another thread gets and gives exact numbers", async () => {
  const rows = [{ id: numberFrom(ADA), note: BOB }];
  expect(await inWorkerThread("world/exact-number.js", stringifyJson, rows)).toBe(`[{"id":${ADA},"note":"${BOB}"}]`);
  expect(await inWorkerThread("world/exact-number.js", parseJson, `[${ADA}]`)).toStrictEqual([numberFrom(ADA)]);
});

test("a world finds rows by a long key and by a long field", () => {
  const rows = [ADA, BOB].map((id) => ({ id: numberFrom(id), payee: numberFrom(id) }));
  const store = new WorldState(baseSnapshot({ accounts: { ...WHOLE_ROW, key: ["id"] } }, { accounts: rows }));
  const accounts = new World(store).table("accounts");
  expect(accounts.where({ payee: numberFrom(BOB) })).toStrictEqual([rows[1]]);
  accounts.update(numberFrom(ADA), { payee: numberFrom(BOB) });
  expect(accounts.where({ payee: numberFrom(BOB) })).toHaveLength(2);
  expect(stringifyJson(store.effects().map(({ key }) => key))).toBe(`[${ADA}]`);
});

test("the playground's form keeps what is typed", () => {
  const form = argumentsField({ properties: { account: { type: "integer" }, amount: {} } });
  expect(stringifyJson(inputValueOf(form, fillForm(form, parseJson(paying(ADA)))))).toBe(paying(ADA));
});
