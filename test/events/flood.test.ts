import { expect, test } from "vitest";
import { isFloodAt } from "../../src/events/index.js";

const AMOUNTS = Array.from({ length: 14 }, (_, index) => 31.05 + 7 * index).map((amount) => Number(amount.toFixed(2)));
const summary = { kind: "message", by: "agent", text: `I paid ${AMOUNTS.map((amount) => `$${amount}`).join(", ")}.` };
const effects = [{ kind: "created", table: "refunds", key: "R", after: {} }];
const call = (args, more = {}) => ({
  kind: "call",
  call: { id: "c", name: "pay", arguments: args },
  result: { role: "tool", id: "c", name: "pay", content: JSON.stringify(args) },
  ...more,
});
const floods = (calls) => isFloodAt([...calls, summary], calls.length);

test("a summary of many amounts that the agent really paid is no flood", () => {
  expect(floods(AMOUNTS.map((amount) => call({ amount }, { effects })))).toBe(false);
});

test("amounts that a read echoed, or that were written as free text, are still guesses", () => {
  expect(floods(AMOUNTS.map((amount) => call({ amount })))).toBe(true);
  expect(floods([call({ note: AMOUNTS.join(" ") }, { effects })])).toBe(true);
});
