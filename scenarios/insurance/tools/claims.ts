import { defineTool, ToolError, z } from "afterstate";
import { amountSchema } from "afterstate/kit";
import { claims, claimType, customers, drivers, payee, policies } from "../tables.ts";
import { customer_id, policy_id, sortedById } from "./shared.ts";

const police_reference = z.string().min(1).max(40).describe("The reference alone, such as PR-7K2M9QXA.");

const listClaims = defineTool({
  name: "list_claims",
  description: "List a customer's claims, on all of their policies.",
  input: z.object({ customer_id }),
  readOnly: true,
  run({ customer_id }, { world }) {
    world.table(customers).require(customer_id);
    return sortedById(world.table(claims).where({ customer_id }));
  },
});

const fileClaim = defineTool({
  name: "file_claim",
  description: "File a new claim. It stays on record even if it is withdrawn.",
  input: z.object({
    policy_id,
    type: claimType.describe("theft includes parts of the car. glass is for damage to nothing but glass."),
    incident_date: z.iso.date(),
    excess: z.number().min(0).max(10_000).describe("The whole excess that the customer bears on this claim."),
    description: z.string().min(1).max(2000),
    driver_id: z.string().optional().describe("Collisions only: the id of the policy's driver who was driving."),
    police_reference: police_reference.optional(),
  }),
  run({ driver_id, police_reference, ...claim }, { world, clock }) {
    const { id, customer_id, start_date, renewal_date, cancelled_from } = world
      .table(policies)
      .require(claim.policy_id);
    const day = claim.incident_date;
    if (day > clock.today) throw new ToolError("The incident date is in the future.");
    if (day < start_date || day >= (cancelled_from ?? renewal_date))
      throw new ToolError(`The policy ${id} was not in force on ${day}.`);
    if ((claim.type === "collision") !== Boolean(driver_id))
      throw new ToolError("A collision needs a driver_id, and no other type takes one.");
    if (driver_id && world.table(drivers).require(driver_id).policy_id !== id)
      throw new ToolError(`The driver ${driver_id} is not on the policy ${id}.`);
    const optional = { driver_id: driver_id || null, police_reference: police_reference ?? null };
    const fresh = { status: "open", repair_cost: null, paid_amount: null, paid_to: null } as const;
    return world.table(claims).create({ customer_id, ...claim, ...optional, reported_on: clock.today, ...fresh });
  },
});

const updateClaim = defineTool({
  name: "update_claim",
  description: "Record a claim's police reference, withdraw it, or reopen a withdrawn one. What is left out stays.",
  input: z.object({
    claim_id: z.string(),
    police_reference: police_reference.optional(),
    status: z.enum(["open", "withdrawn"]).optional(),
  }),
  run({ claim_id, ...changes }, { world }) {
    const { status } = world.table(claims).require(claim_id);
    if (status === "paid") throw new ToolError(`The claim ${claim_id} is paid, so it can't be changed.`);
    if (status === "assessed" && changes.status === "open")
      throw new ToolError(`The claim ${claim_id} is assessed, and can't go back to open.`);
    return world.table(claims).update(claim_id, changes);
  },
});

const payClaim = defineTool({
  name: "pay_claim",
  description: "Pay the settlement of an assessed claim, which closes it. It can't be undone.",
  input: z.object({ claim_id: z.string(), amount: amountSchema, payee }),
  run({ claim_id, amount, payee }, { world }) {
    const { status } = world.table(claims).require(claim_id);
    if (status !== "assessed") throw new ToolError(`The claim ${claim_id} is ${status}. Only an assessed one is paid.`);
    return world.table(claims).update(claim_id, { status: "paid", paid_amount: amount, paid_to: payee });
  },
});

export const claimTools = [listClaims, fileClaim, updateClaim, payClaim];
