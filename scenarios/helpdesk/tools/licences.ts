import { defineTool, ToolError, z } from "afterstate";
import { employees, products, seats } from "../tables.ts";
import { searchTool, sortedBy } from "./shared.ts";

const listSeats = defineTool({
  name: "list_seats",
  description: "List the licence seats of a product, or those that an employee holds. A free seat has no employee_id.",
  input: z.object({ product_id: z.string().optional(), employee_id: z.string().optional() }),
  readOnly: true,
  run({ product_id, employee_id }, { world }) {
    if ((product_id ?? employee_id) === undefined) throw new ToolError("Give product_id or employee_id.");
    if (product_id !== undefined) world.table(products).require(product_id);
    if (employee_id !== undefined) world.table(employees).require(employee_id);
    return sortedBy(world.table(seats).where({ product_id, employee_id }), "id");
  },
});

const assignSeat = defineTool({
  name: "assign_seat",
  description: "Give a free licence seat to an employee. It then counts as used today.",
  input: z.object({ seat_id: z.string(), employee_id: z.string() }),
  run({ seat_id, employee_id }, { world, clock }) {
    const seat = world.table(seats).require(seat_id);
    world.table(employees).require(employee_id);
    if (seat.employee_id) throw new ToolError(`The seat ${seat_id} is held by ${seat.employee_id}.`);
    return world.table(seats).update(seat_id, { employee_id, last_used_on: clock.today });
  },
});

const releaseSeat = defineTool({
  name: "release_seat",
  description: "Take a licence seat from its holder, which makes it free.",
  input: z.object({ seat_id: z.string() }),
  run({ seat_id }, { world }) {
    if (!world.table(seats).require(seat_id).employee_id) throw new ToolError(`The seat ${seat_id} is free already.`);
    return world.table(seats).update(seat_id, { employee_id: null });
  },
});

export const licenceTools = [
  searchTool("search_products", "Find software products that are licensed by the seat.", products),
  listSeats,
  assignSeat,
  releaseSeat,
];
