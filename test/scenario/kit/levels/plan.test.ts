import { expect, test } from "vitest";
import { drawPlan, interact, LEVEL_SETTINGS, reorder } from "../../../../src/scenario/kit/levels/plan.js";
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
    return { lead, plan: drawPlan(new Random(`${seed}`), lead, POOL, LEVEL_SETTINGS[level]) };
  });

test.each(LEVELS)(
  "a plan of level %i includes its lead request, has the level's size, has a pair that interacts from level 2, and respects excludes",
  (level) => {
    const [min, max] = LEVEL_SETTINGS[level].requests;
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
    expect([Math.min(...sizes), Math.max(...sizes)]).toEqual([min, max]);
  },
);

test("reordering keeps the order of requests that interact, and changes the order whenever it can", () => {
  for (const { plan } of plansAt(5)) {
    const order = reorder([...plan.keys()], (index) => plan[index]);
    expect(order.toSorted()).toEqual([...plan.keys()]);
    const swapped = order.flatMap((a, at) => order.slice(at + 1).flatMap((b) => (a > b ? [[plan[a], plan[b]]] : [])));
    expect(swapped.filter(([a, b]) => interact(a, b))).toEqual([]);
    expect(swapped.length > 0).toBe(plan.some((each, index) => index > 0 && !interact(each, plan[index - 1])));
  }
});
