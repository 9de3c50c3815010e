import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonText, markConstant, shortJsonBytes } from "../../src/world/json-encoder.js";

const jsonBytes = (value: object) => shortJsonBytes(value) ?? Buffer.from(JSON.stringify(value));

const anyUnits = fc.array(fc.nat(0xffff)).map((codes) => String.fromCharCode(...codes));
const values = [
  anyUnits,
  fc.string(),
  fc.double(),
  fc.boolean(),
  fc.constantFrom(null, undefined, -0, () => 1, Symbol("s")),
];
const anything = fc.anything({
  values,
  key: fc.oneof(fc.string(), anyUnits),
  withBoxedValues: false,
  withDate: true,
  withMap: true,
  withNullPrototype: true,
  withSparseArray: true,
});

test("writes what JSON.stringify writes, whatever the value", () => {
  const property = fc.property(anything, fc.jsonValue(), (value, json) => {
    const shared = markConstant([json]);
    expect(jsonText(value)).toBe(JSON.stringify(value));
    expect(jsonBytes({ value, shared, again: shared }).toString("hex")).toBe(
      Buffer.from(JSON.stringify({ value, shared, again: shared })).toString("hex"),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test.each(["x", '"', "é", "€", "\u0001", "😀"])(
  "writes the same JSON when a value of %j nearly fills or overflows its buffer",
  (unit) => {
    for (const pad of [0, 1, 2, 3]) {
      const filler = markConstant(["y".repeat(2 ** 17 - 40 - pad)]);
      for (let count = 0; count < 45; count++) {
        const value = [filler, { [unit.repeat(count % 3)]: unit.repeat(count), n: 12345, list: [true] }];
        expect(jsonText(value) === JSON.stringify(value)).toBe(true);
      }
    }
  },
);

test("honours toJSON, writes a bigint as a number, and throws on a value that holds itself", () => {
  expect(jsonText({ a: { toJSON: () => 1 } })).toBe('{"a":1}');
  const loop: unknown[] = [];
  loop.push(loop);
  expect(jsonText({ n: 2n ** 63n })).toBe('{"n":9223372036854775808}');
  expect(() => jsonText(loop)).toThrow();
});
