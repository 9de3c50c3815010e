import { defineTool, ToolError, type World, z } from "afterstate";
import { titleCase } from "afterstate/kit";
import { customers } from "../tables.ts";
import { balanceOf, customer_id, latestFirst } from "./shared.ts";

/** Returns a customer's record without the birth date and postcode, which are the answers to the identity check. */
function customerView(world: World, id: string): object {
  const { name, email, phone, street, city, plan, id_level, note } = world.table(customers).require(id);
  return { id, name, email, phone, street, city, plan, id_level, balance: balanceOf(world, id), ...(note && { note }) };
}

const searchCustomers = defineTool({
  name: "search_customers",
  description: "Find customers by full name or by email. Case doesn't matter, but part of a name finds nothing.",
  input: z.object({ query: z.string().min(1).max(200).describe("A full name, or an email address.") }),
  readOnly: true,
  run({ query }, { world }) {
    const text = query.trim();
    const match = text.includes("@") ? { email: text.toLowerCase() } : { name: titleCase(text) };
    const found = latestFirst(world.table(customers).where(match));
    return found.map(({ id, name, email, city }) => ({ id, name, email, city }));
  },
});

const getCustomer = defineTool({
  name: "get_customer",
  description: "Get a customer's contact details, plan, ID level and balance.",
  input: z.object({ customer_id }),
  readOnly: true,
  run: ({ customer_id }, { world }) => customerView(world, customer_id),
});

const verifyIdentity = defineTool({
  name: "verify_identity",
  description: "Check a caller's date of birth and postcode against a customer's record. Both must match.",
  input: z.object({ customer_id, date_of_birth: z.iso.date(), postcode: z.string().max(20) }),
  readOnly: true,
  run({ customer_id, date_of_birth, postcode }, { world }) {
    const customer = world.table(customers).require(customer_id);
    return { verified: customer.date_of_birth === date_of_birth && customer.postcode === postcode.trim() };
  },
});

const updateContact = defineTool({
  name: "update_contact",
  description: "Change a customer's email or phone number. What is left out stays as it is.",
  input: z.object({ customer_id, email: z.email().optional(), phone: z.string().min(7).max(20).optional() }),
  run({ customer_id, phone, ...input }, { world }) {
    const email = input.email?.toLowerCase();
    if (!email && !phone) throw new ToolError("Give an email or a phone number.");
    const holder = email ? world.table(customers).find({ email }) : undefined;
    if (holder && holder.id !== customer_id) throw new ToolError("Another customer has that email.");
    world.table(customers).update(customer_id, { email, phone });
    return customerView(world, customer_id);
  },
});

export const customerTools = [searchCustomers, getCustomer, verifyIdentity, updateContact];
