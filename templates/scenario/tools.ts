import { defineTool, ToolError, z } from "afterstate";
import { bikeKind, bikes, rentals, riders } from "./tables.ts";

const verifyRider = defineTool({
  name: "verify_rider",
  description: "Check that a rider's number is in the register.",
  input: z.object({ rider_id: z.string() }),
  readOnly: true,
  run: ({ rider_id }, { world }) => ({ verified: world.table(riders).get(rider_id) !== undefined }),
});

const listBikes = defineTool({
  name: "list_bikes",
  description: "List the bikes of one kind, with their price and status.",
  input: z.object({ kind: bikeKind }),
  readOnly: true,
  run: ({ kind }, { world }) => world.table(bikes).where({ kind }),
});

const listRentals = defineTool({
  name: "list_rentals",
  description: "List a rider's rentals.",
  input: z.object({ rider_id: z.string() }),
  readOnly: true,
  run({ rider_id }, { world }) {
    world.table(riders).require(rider_id);
    return world.table(rentals).where({ rider_id });
  },
});

// This tool keeps the records consistent but leaves the shop's rules to the agent. If it enforced them, the task would
// test nothing.
const rentBike = defineTool({
  name: "rent_bike",
  description: "Rent a free bike to a rider.",
  input: z.object({ rider_id: z.string(), bike_id: z.string(), days: z.int().min(1).max(30) }),
  run(input, { world, clock }) {
    world.table(riders).require(input.rider_id);
    const bike = world.table(bikes).require(input.bike_id);
    if (bike.status !== "free") throw new ToolError(`The bike ${bike.id} is out.`);
    world.table(bikes).update(bike.id, { status: "out" });
    return world.table(rentals).create({ ...input, created_at: clock.now });
  },
});

export default [listBikes, listRentals, verifyRider, rentBike];
