import { defineTool, type Tool, ToolError, z } from "afterstate";
import { amountSchema, LEVELS } from "afterstate/kit";
import { customers, payees, serviceFees, serviceKind, transfers } from "../tables.ts";
import { balanceOf, customer_id, listTool } from "./shared.ts";

const payee_id = z.string().describe("The payee's id, from list_payees.");

const addPayee = defineTool({
  name: "add_payee",
  description: "Save a new payee for a customer.",
  input: z.object({
    customer_id,
    name: z.string().min(1).max(100),
    account_number: z.string().regex(/^\d{10}$/, "Give ten digits."),
  }),
  run(input, { world }) {
    world.table(customers).require(input.customer_id);
    return world.table(payees).create({ ...input, status: "active" });
  },
});

const setPayeeStatus = defineTool({
  name: "set_payee_status",
  description: "Archive a payee, or restore an archived one. An archived payee can't be paid.",
  input: z.object({ payee_id, status: z.enum(["active", "archived"]) }),
  run: ({ payee_id, status }, { world }) => world.table(payees).update(payee_id, { status }),
});

const createTransfer = defineTool({
  name: "create_transfer",
  description: "Pay one of a customer's payees. A transfer dated today is sent at once; a later one is scheduled.",
  input: z.object({ payee_id, amount: amountSchema, date: z.iso.date().optional().describe("Default: today.") }),
  run({ payee_id, amount, ...input }, { world, clock }) {
    const { customer_id, status } = world.table(payees).require(payee_id);
    const date = input.date ?? clock.today;
    const now = date === clock.today;
    if (status === "archived") throw new ToolError("The payee is archived.");
    if (date < clock.today) throw new ToolError(`The date is in the past. Today is ${clock.today}.`);
    if (now && amount > balanceOf(world, customer_id)) throw new ToolError("The balance is too low.");
    return world.table(transfers).create({ customer_id, payee_id, amount, date, status: now ? "sent" : "scheduled" });
  },
});

const cancelTransfer = defineTool({
  name: "cancel_transfer",
  description: "Cancel a scheduled transfer. It stays on record as cancelled.",
  input: z.object({ transfer_id: z.string() }),
  run({ transfer_id }, { world }) {
    const { status } = world.table(transfers).require(transfer_id);
    if (status !== "scheduled") throw new ToolError(`The transfer is already ${status}.`);
    return world.table(transfers).update(transfer_id, { status: "cancelled" });
  },
});

export const paymentTools = [
  listTool(payees, "List a customer's payees, active and archived."),
  listTool(transfers, "List a customer's scheduled, sent and cancelled transfers, latest first.", (each) => each.date),
  addPayee,
  setPayeeStatus,
  createTransfer,
  cancelTransfer,
];

const listServiceFees = listTool(
  serviceFees,
  "List the service fees that the desk has charged a customer, latest first. Card orders have their own list.",
  (fee) => fee.charged_on,
);

const chargeServiceFee = defineTool({
  name: "charge_service_fee",
  description: "Charge a customer a service fee. It can't be taken back.",
  input: z.object({ customer_id, kind: serviceKind, amount: amountSchema }),
  levels: LEVELS,
  run(input, { world, clock }) {
    world.table(customers).require(input.customer_id);
    return world.table(serviceFees).create({ ...input, charged_on: clock.today });
  },
});

export const feeTools: Tool[] = [{ ...listServiceFees, levels: LEVELS }, chargeServiceFee];
