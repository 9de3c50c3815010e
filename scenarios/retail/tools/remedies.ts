import { defineTool, ToolError, z } from "afterstate";
import { remedy, replacements, warrantyClaims } from "../tables.ts";
import { item_id, requireSentItem } from "./shared.ts";

const sendReplacement = defineTool({
  name: "send_replacement",
  description: "Ship one item of an order again, free, to the order's address. Out of stock, it is put on back order.",
  input: z.object({ item_id }),
  run({ item_id }, { world, clock }) {
    requireSentItem(world, item_id, "shipped", "delivered");
    if (world.table(replacements).find({ item_id })) throw new ToolError(`The item ${item_id} was already replaced.`);
    return world.table(replacements).create({ item_id, sent_on: clock.today });
  },
});

const openWarrantyClaim = defineTool({
  name: "open_warranty_claim",
  description: "Have the warranty team repair or replace a delivered item.",
  input: z.object({ item_id, remedy }),
  run({ item_id, remedy }, { world, clock }) {
    requireSentItem(world, item_id, "delivered");
    if (world.table(warrantyClaims).find({ item_id, status: "open" }))
      throw new ToolError(`The item ${item_id} has an open warranty claim already.`);
    return world.table(warrantyClaims).create({ item_id, remedy, status: "open", opened_on: clock.today });
  },
});

export const remedyTools = [sendReplacement, openWarrantyClaim];
