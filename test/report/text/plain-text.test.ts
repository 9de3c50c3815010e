import fc from "fast-check";
import { expect, test } from "vitest";
import { renderMarkdown } from "../../../src/report/text/document.js";
import { dollars, percent, points } from "../../../src/report/text/numbers.js";
import { plainText, printableJson } from "../../../src/report/text/plain-text.js";

const OBEYED = /[^\P{Cc}\n\t]|\p{Bidi_Control}/u;
const piece = fc.constantFrom(..."\x1b\x9b\x9d\x07\b\r\n\0\x7f\u202e\u2066[];2Jé", "\x1b[31m", "\x1b]0;title\x07");

test("no control survives in text or JSON, and JSON loses nothing", () => {
  const property = fc.property(fc.string({ unit: piece }), (text) => {
    expect(plainText(text)).not.toMatch(OBEYED);
    expect(printableJson(text)).not.toMatch(OBEYED);
    expect(JSON.parse(printableJson(text))).toBe(text);
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test("ordinary text is kept", () => {
  expect(plainText("\x1b[1mPerché\x1b[0m no?\r\n\t東京 👩‍💻")).toBe("Perché no?\n\t東京 👩‍💻");
});

test.each([
  ["a | b\nc", "a \\| b c"],
  ["<img src=x> ![a](b)", "\\<img src=x\\> \\!\\[a\\](b)"],
  ["`*_~\\&", "\\`\\*\\_\\~\\\\\\&"],
  ["- 1. x", "\\- 1. x"],
  ["1. x", "1\\. x"],
  ["@team #12 http://a.test", "@\u2060team \\#\u206012 http:\u2060//a.test"],
  ["pass@1", "pass@1"],
  ["-2.5", "-2.5"],
])("Markdown shows %j as text", (text, escaped) => {
  expect(renderMarkdown([{ title: "T", table: { head: ["H"], rows: [[text]], names: 1 } }])).toBe(
    `### T\n\n| H |\n| --- |\n| ${escaped} |\n`,
  );
});

test("rounding never makes a rate perfect or a cost free", () => {
  expect([0, 0.0001, 0.6536, 0.9999, 1, null].map(percent).join(" ")).toBe("0.0% <0.1% 65.4% >99.9% 100.0% –");
  expect([0, 0.000012, 0.13124, 0.5, 6.795, 1869.8].map(dollars).join(" ")).toBe(
    "$0 $0.000012 $0.131 $0.50 $6.80 $1,869.80",
  );
  expect([-0.25, -0.0001, 0.031].map(points)).toEqual(["-25.0", "0.0", "+3.1"]);
});
