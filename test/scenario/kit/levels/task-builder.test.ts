import { expect, test } from "vitest";
import { TaskBuilder } from "../../../../src/scenario/kit/index.js";

const newTask = () => new TaskBuilder({ clock: { today: "2026-03-02" }, level: 0, plan: [] });

test("updates of one row are merged, and those of another row stay apart", () => {
  const task = newTask();
  task.updates("stock", { sku: "A", count: 1 }, "sku");
  task.updates("stock", { sku: "B", count: 2 }, "sku");
  task.updates("stock", { sku: "A", shelf: 3 }, "sku");
  expect(task.updatedIn("stock")).toEqual([
    { sku: "A", count: 1, shelf: 3 },
    { sku: "B", count: 2 },
  ]);
});

test("rows that share only part of a composite key are not merged", () => {
  const task = newTask();
  const rows = [1, 2].map((line) => ({ order_id: "O-1", line, returned: true }));
  for (const row of rows) task.updates("lines", row, ["order_id", "line"]);
  expect(task.updatedIn("lines")).toEqual(rows);
});

test("an update without its key field is refused, rather than merged into another row", () => {
  expect(() => newTask().updates("stock", { sku: "A", count: 1 })).toThrow('An update of "stock" has no field "id".');
});
