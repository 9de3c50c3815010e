import fc from "fast-check";
import { expect, test } from "vitest";
import { diffTables } from "../../src/world/diff-tables.js";
import { isExactNumber, numberFrom, parseJson, stringifyJson } from "../../src/world/exact-number.js";
import { WHOLE_ROW } from "../../src/world/table-spec.js";

test("a number that a double holds stays a plain number", () => {
  fc.assert(
    fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (double) => {
      expect(numberFrom(String(double))).toBe(double + 0);
    }),
  );
  expect([numberFrom("12.50"), numberFrom(7n), numberFrom("1e3"), numberFrom("x")]).toEqual([12.5, 7, 1000, undefined]);
});

test("any other number is written with the digits that it came with", () => {
  fc.assert(
    fc.property(fc.bigInt({ min: -(2n ** 64n), max: 2n ** 64n }), (id) => {
      expect(stringifyJson({ id: numberFrom(id), note: "exact:1" })).toBe(`{"id":${id},"note":"exact:1"}`);
    }),
  );
  expect(stringifyJson([numberFrom("0.1234567890123456789010"), numberFrom("1e999")])).toBe(
    "[0.123456789012345678901,1e999]",
  );
  expect(isExactNumber(numberFrom("9007199254740993"))).toBe(true);
});

test("a change in the last digit of a 64-bit id is an effect", () => {
  const payments = (payee) => ({ payments: [{ id: 1, payee: numberFrom(payee) }] });
  const specs = { payments: { ...WHOLE_ROW, key: ["id"] } };
  expect(diffTables(payments("9007199254740993"), payments("9007199254740992"), specs)).toHaveLength(1);
  expect(diffTables(payments("9007199254740993"), payments("9007199254740993.0"), specs)).toEqual([]);
});

const numberText = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,24})?([eE][+-]?\d{1,3})?$/);

test("parsed JSON holds what numberFrom gives for each number, and the same text as before", () => {
  fc.assert(
    fc.property(fc.array(numberText), fc.string(), fc.constantFrom("", " ", "\n\t"), (numbers, note, gap) => {
      const notes = [note, `\\": ${numbers[0]}`, `exact:${numbers[0]}`];
      const text = `{"notes":${JSON.stringify(notes)},"__proto__":{"list":[${gap}${numbers.join(`,${gap}`)}]}}`;
      const value = parseJson(text);
      const { list } = Object.getOwnPropertyDescriptor(value, "__proto__").value;
      expect(list.map((item) => (item === 0 ? 0 : item))).toStrictEqual(numbers.map(numberFrom));
      expect(value.notes).toEqual(notes);
      expect(stringifyJson(parseJson(stringifyJson(value, 2)))).toBe(stringifyJson(value));
      expect(parseJson(stringifyJson(value)).notes).toEqual(notes);
    }),
    { numRuns: 500 },
  );
});

test("a number has one form however it is spelled", () => {
  fc.assert(
    fc.property(
      numberText,
      (text) => void expect(numberFrom(text)).toStrictEqual(numberFrom(text.replace(/\d/, "0$&"))),
    ),
  );
});

test.each([
  ["9007199254740993", "9007199254740993"],
  ['{"a":9007199254740993,"a":1}', '{"a":1}'],
  ['{"a":1,"a":-9007199254740993.0}', '{"a":-9007199254740993}'],
  ["[1e400,1e-400,0.30000000000000004]", "[1e400,1e-400,0.30000000000000004]"],
  ["1.5e99999999999999999", "1.5e99999999999999999"],
])("%s is written back as %s", (text, written) => {
  expect(stringifyJson(parseJson(text))).toBe(written);
});

test("what is not JSON is refused, and any depth is read", () => {
  for (const text of ["{9007199254740993:1}", "[09007199254740993]", "9007199254740993 1", '"9007199254740993']) {
    expect(() => parseJson(text)).toThrow(SyntaxError);
  }
  let value = parseJson(`${"[".repeat(20_000)}9007199254740993${"]".repeat(20_000)}`);
  while (Array.isArray(value)) [value] = value;
  expect(String(value)).toBe("9007199254740993");
});

test("a number is plain exactly when its double is written as the same number", () => {
  const scaled = (text) => {
    const [, whole, fraction = "", exponent = "0"] = /^(-?\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(text);
    return BigInt(whole + fraction) * 10n ** BigInt(1100 + Number(exponent) - fraction.length);
  };
  const nearLimit = fc.stringMatching(/^\d\.\d{13,17}(e-?(3[012]\d|\d))?$/);
  fc.assert(
    fc.property(fc.oneof(numberText, nearLimit), (text) => {
      const isHeld = Number.isFinite(Number(text)) && scaled(String(Number(text))) === scaled(text);
      expect(isExactNumber(numberFrom(text))).toBe(!isHeld);
      expect(scaled(String(numberFrom(text)))).toBe(scaled(text));
    }),
    { numRuns: 1000 },
  );
});

test("a reader can bound how many exact numbers it builds", () => {
  expect(() => parseJson("[1e999,1e999,1e999]", 2)).toThrow("more than 2 numbers");
  expect(parseJson("[1e999,1e999,0.30000000000000004]", 2)).toHaveLength(3);
});
