// The earlier records that a task adds from level 1 up, beyond those of its own requests.

import { caseOf } from "./rules/index.ts";
import { type Product, refunds, returns } from "./tables.ts";
import type { RetailTask } from "./task.ts";

/** Adds earlier credit and open returns, so that the requests that draw on those limits find little of them left. */
export function addHistory(task: RetailTask): void {
  const { random, world } = task;
  const facts = caseOf(task.customer);
  const drawsOn = (what: string): boolean => task.plan.some(({ shares }) => shares?.includes(what));
  const lines = task.fillerLines(1, 1);
  if (drawsOn("credit allowance")) {
    const share = task.isShared("credit allowance") ? random.int(35, 75) : random.int(20, 85);
    const amount = Math.round((task.peek.get("allowance", facts) * share) / 100);
    for (const age of [random.int(20, 44), random.int(46, 170)]) {
      const credit = {
        item_id: null,
        amount: age < 45 ? amount : random.int(4, 9),
        method: "store_credit",
        reason: "goodwill",
      } as const;
      for (const holder of task.accounts) {
        const { order } = task.placeOrder(
          { status: "delivered", age: age + 1, late: 5, lines: [...lines, ...lines, ...lines] },
          holder,
        );
        world
          .table(refunds)
          .insert({ id: `RF-${random.code(8)}`, order_id: order.id, ...credit, issued_on: task.daysAgo(age) });
      }
    }
  }
  const room = task.isShared("open returns") ? random.int(1, 3) : random.int(0, 4);
  for (let open = drawsOn("open returns") ? task.peek.get("openReturns", facts) - room : 0; open > 0; open--) {
    const age = random.int(4, 9);
    for (const holder of task.accounts) {
      const item = task.placeOrder({ status: "delivered", age, lines }, holder).itemOf(lines[0]?.product as Product);
      const pending = { reason: "changed_mind", exchange_for: null, status: "open", condition: null } as const;
      world
        .table(returns)
        .insert({ id: `RT-${random.code(8)}`, item_id: item.id, ...pending, opened_on: task.daysAgo(age - 1) });
    }
  }
}
