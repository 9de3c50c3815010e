import { describe, expect, it } from "vitest";
import { keepVerbatim } from "../../src/events/index.js";
import { parseJson, stringifyJson } from "../../src/world/exact-number.js";
import { noteNumberTypes, parseWithNumberTypes, pythonJson } from "../../src/world/python-numbers.js";

const rewritten = (json: string): string => stringifyJson(parseWithNumberTypes(json));

describe("a number's type", () => {
  it.each([
    ["2", "2"],
    ["-0", "0"],
    ["2.0", "2.0"],
    ["20E-1", "2.0"],
    ["-0.0", "-0.0"],
    ["1e-999", "0.0"],
    ["2.50", "2.5"],
    ["0.0001", "0.0001"],
    ["0.00001", "1e-05"],
    ["1e15", "1000000000000000.0"],
    ["1e16", "1e+16"],
    ["9007199254740993", "9007199254740993"],
    ["9007199254740993.0", "9007199254740992.0"],
    ["2.00000000000000000001", "2.0"],
    ["0.10000000000000001", "0.1"],
    [`1${"0".repeat(21)}`, `1${"0".repeat(21)}`],
    [`-1${"0".repeat(150)}`, `-1${"0".repeat(150)}`],
  ])("is Python's for %s", (written, dumped) => {
    expect(pythonJson(parseWithNumberTypes(`{"a":[{"b":${written}}]}`))).toBe(`{"a": [{"b": ${dumped}}]}`);
  });

  it("is found past spaces, escapes, odd keys and text that looks like a number", () => {
    const json = ' { "\\u0061\\"" : [ "1.0\\\\", true , [ ] , 1.0 ] , "__proto__" : { "b,:" : 3.0 } , "c" : "{2.0" } ';
    expect(rewritten(json)).toBe('{"a\\"":["1.0\\\\",true,[],1.0],"__proto__":{"b,:":3.0},"c":"{2.0"}');
  });

  it.each([
    ['{"a":2.0,"a":2}', '{"a":2}'],
    ['{"a":2,"a":2.0}', '{"a":2.0}'],
    ['{"a":2.0,"a":"x"}', '{"a":"x"}'],
    ['{"a":[2.0],"a":{"0":2}}', '{"a":{"0":2}}'],
    ['{"a":{"b":[2.0]},"a":null}', '{"a":null}'],
  ])("is that of the last value of a repeated key in %s", (json, kept) => {
    expect(rewritten(json)).toBe(kept);
  });

  it("changes no value, and adds to a call only where it would be lost", () => {
    const callOf = (json: string) => keepVerbatim(noteNumberTypes(parseJson(json), json));
    expect(callOf('{"a": 2.0}')).toStrictEqual({ arguments: { a: 2 }, verbatimArguments: '{"a":2.0}' });
    expect(callOf('{"a": 2, "b": 2.50}')).toStrictEqual({ arguments: { a: 2, b: 2.5 } });
  });
});

it("writes text as Python does, without half a surrogate pair", () => {
  expect(pythonJson({ é: ["🙂\n\x7f", "\ud800", null, true, {}] })).toBe(
    '{"\\u00e9": ["\\ud83d\\ude42\\n\\u007f", "\\ufffd", null, true, {}]}',
  );
});
