import { expect, test } from "vitest";
import { drawPlan, interact, LEVEL_SHAPES, reordered } from "../../../../src/scenario/kit/levels/plan.js";
import { LEVELS } from "../../../../src/scenario/policy/rules.js";
import { Random } from "../../../../src/world/index.js";

const POOL = [
  { name: "refund", shares: ["allowance"], repeats: true },
  { name: "credit", shares: ["allowance", "balance"] },
  { name: "pay", shares: ["balance"], excludes: ["close"] },
  { name: "close" },
  { name: "move" },
  { name: "rename" },
  { name: "ask" },
];

const plansAt = (level: number, leads = POOL) =>
  Array.from({ length: 100 }, (_, seed) => {
    const lead = leads[seed % leads.length];
    return { lead, plan: drawPlan(new Random(`${seed}`), lead, POOL, LEVEL_SHAPES[level]) };
  });

test.each(LEVELS)(
  "a plan of level %i has its lead and its size, two requests that interact, and none that clash",
  (level) => {
    const [least, most] = LEVEL_SHAPES[level].requests;
    const plans = plansAt(level, level === 2 ? POOL.slice(0, 3) : POOL);
    for (const { lead, plan } of plans) {
      const names = plan.map(({ name }) => name);
      expect(names).toContain(lead.name);
      expect(names.includes("pay") && names.includes("close")).toBe(false);
      expect(names.filter((name, index) => names.indexOf(name) < index)).toEqual(expect.toBeOneOf([[], ["refund"]]));
      expect(
        plan.some((a, index) => plan.slice(index + 1).some((b) => interact(a, b))),
        names.join(),
      ).toBe(level > 1);
    }
    const sizes = plans.map(({ plan }) => plan.length);
    expect([Math.min(...sizes), Math.max(...sizes)]).toEqual([least, most]);
  },
);

test("another order keeps that of requests which interact, and differs wherever it can", () => {
  for (const { plan } of plansAt(5)) {
    const order = reordered([...plan.keys()], (index) => plan[index]);
    expect(order.toSorted()).toEqual([...plan.keys()]);
    const swapped = order.flatMap((a, at) => order.slice(at + 1).flatMap((b) => (a > b ? [[plan[a], plan[b]]] : [])));
    expect(swapped.filter(([a, b]) => interact(a, b))).toEqual([]);
    expect(swapped.length > 0).toBe(plan.some((each, index) => index > 0 && !interact(each, plan[index - 1])));
  }
});
