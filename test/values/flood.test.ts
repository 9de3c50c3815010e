import { expect, test, vi } from "vitest";
import { isFlood } from "../../src/values/index.js";

const many = (count: number, spell: (number: number) => string): string =>
  Array.from({ length: count }, (_, index) => spell(index + 1)).join("; ");
const prices = (count: number): string => many(count, (number) => `$${number}.50`);
const nothing = (): string[] => [];

test("thirteen new numbers are a flood and twelve are not, however often they are repeated", () => {
  expect(isFlood(prices(13), nothing)).toBe(true);
  expect(isFlood(`${prices(12)} ${prices(12)}`, nothing)).toBe(false);
  expect(isFlood(`<think>${prices(40)}</think>It is $3.`, nothing)).toBe(false);
});

test("dates, times, references and number words count, each as one", () => {
  for (const spell of [
    (day: number) => `${day} March 2026`,
    (hour: number) => `${hour}:15`,
    (id: number) => `RMA-${id}`,
  ]) {
    expect([12, 13].map((count) => isFlood(many(count, spell), nothing))).toEqual([false, true]);
  }
  expect(isFlood("two three four five six seven eight nine ten eleven twelve thirteen fourteen", nothing)).toBe(true);
});

test("the other texts are asked for only when there are many numbers", () => {
  const elsewhere = vi.fn(nothing);
  isFlood(prices(12), elsewhere);
  isFlood(
    many(30, (number) => `\n${number}. Step`),
    elsewhere,
  );
  expect(elsewhere).not.toHaveBeenCalled();
  isFlood(prices(13), elsewhere);
  expect(elsewhere).toHaveBeenCalledOnce();
});

test("numbers are known from JSON, from cents and from the user's prose", () => {
  expect(isFlood(prices(20), () => [many(20, (number) => `{"price":${number}.5}`)])).toBe(false);
  expect(isFlood(prices(20), () => [many(20, (number) => `{"cents":${number}50}`)])).toBe(false);
  expect(isFlood(prices(20), () => [many(20, (number) => `${number},50 €`)])).toBe(false);
  expect(
    isFlood(
      many(20, (day) => `March ${day}`),
      () => [many(20, (day) => `il ${day} marzo`)],
    ),
  ).toBe(false);
});

test("the digits of references and timestamps account for no amount", () => {
  const rows = many(20, (id) => `{"id":"R-${id}","at":"2026-03-${id + 9}T10:${id + 9}:00Z"}`);
  expect(
    isFlood(
      many(20, (amount) => `$${amount}`),
      () => [rows],
    ),
  ).toBe(true);
});

test("an honest summary of six requests is no flood, even when its facts lie behind a megabyte", () => {
  const rows = [1, 2, 3, 4, 5, 6].map((n) => ({
    id: `ORD-70${n}`,
    total: 1000 * n + 0.5,
    due: `2026-03-1${n}T09:${n}5:00Z`,
    card: `0${n}42`,
  }));
  const lines = rows.map(
    ({ id, card }, at) =>
      `${at + 1}. **${id}**: $${at + 1},000.50 to card ${card} on March 1${at + 1} at 9:${at + 1}5 am, less a fee of $${at + 11}.25.`,
  );
  const summary = `${lines.join("\n")}\nIn all $21,003.00, less $82.50, so $20,920.50 by 30 March.`;
  expect(isFlood(summary, () => ["x".repeat(2 ** 20) + JSON.stringify(rows)])).toBe(false);
  expect(isFlood(summary, nothing)).toBe(true);
});
