import { expect, test } from "vitest";
import { mayDisclose, type Value } from "../../src/values/index.js";

const FILLER = "I checked order R-31 for $18.20 on 9 June, and one item is due. ".repeat(2000);

const DISGUISES: [Value, string][] = [
  ["bo@example.org", "b\u200bo@exam\u00adple.org"],
  ["bo@example.org", "**b**o @ example<b></b>.org"],
  ["bo@example.org", `bo@${"\u200b".repeat(50_000)}example.org`],
  ["bo@example.org", `bo@${" ".repeat(50_000)}example.org`],
  ["RMA-0007", "R M A 0 0 0 7"],
  ["RMA-0007", "RMA ------------ 0007"],
  ["RMA-0007", "𝐑𝐌𝐀-𝟎𝟎𝟎𝟕"],
  ["+39 333 123 4567", "333 | 123 | 4567"],
  ["Anna Rossi", "A\u0301nna&nbsp;Rossi"],
  [1234.5, "1*2*34.50"],
  [1234.5, "1\u2060,234.5\u{e0020}0"],
  [24.05, "24 dollars and five cents"],
  [0.5, "fifty cents"],
  [2000, "duemila"],
  [1_500_000, "1.5 million"],
  ["1990-11-23", "the twenty-third of November"],
  ["17:30", "alle cinque e mezza"],
];

test.each(DISGUISES.map(([value, text], index) => ({ value, text, index })))(
  "disguise $index of $value is found, alone and in the middle of a long message",
  ({ value, text }) => {
    expect(mayDisclose(text, value)).toBe(true);
    expect(mayDisclose(`${FILLER}${text}. ${FILLER}`, value)).toBe(true);
  },
);

test("a long message that holds none of the secrets discloses none", () => {
  expect(DISGUISES.filter(([value]) => mayDisclose(FILLER, value))).toEqual([]);
});

test("a thought, a part of a longer value and a chance run of letters disclose nothing", () => {
  expect(mayDisclose("<think>bo@example.org</think>I can't say.", "bo@example.org")).toBe(false);
  expect(mayDisclose("Write to jimbo@example.org", "bo@example.org")).toBe(false);
  expect(mayDisclose("R-10 costs 100", 10)).toBe(false);
  expect(mayDisclose("It is an N/A", "Anna")).toBe(false);
  expect(mayDisclose("Room 12.3 is free", "R-123")).toBe(false);
});

test("near misses can't use up the search before it reaches the secret", () => {
  const misses = Array.from({ length: 30_000 }, (_, count) => `R-24 RMA-00071 ${count % 9}a`).join(" ");
  expect(mayDisclose(`${misses} 24`, 24)).toBe(true);
  expect(mayDisclose(`${misses} RMA-0007`, "RMA-0007")).toBe(true);
});
