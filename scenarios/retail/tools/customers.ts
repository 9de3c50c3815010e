import { defineTool, ToolError, z } from "afterstate";
import { LEVELS, titleCase } from "afterstate/kit";
import { customers, pins } from "../tables.ts";
import { address, customer_id } from "./shared.ts";

const searchTerm = z.string().trim().min(1).max(200).optional();

const findCustomers = defineTool({
  name: "find_customers",
  description: "Find customer accounts. Give one or more fields; an account must match all of them in full.",
  input: z.object({ email: searchTerm, name: searchTerm.describe("First and last name."), phone: searchTerm }),
  readOnly: true,
  run({ email, name, phone }, { world }) {
    if (!email && !name && !phone) throw new ToolError("Give an email, a name or a phone number.");
    const match = {
      email: email?.toLowerCase(),
      name: name && titleCase(name),
      phone: phone?.replace(/\D/g, "").replace(/^(\d{3})(\d{3})/, "$1-$2-"),
    };
    return world
      .table(customers)
      .where(match)
      .sort((a, b) => (a.id < b.id ? -1 : 1));
  },
});

const getCustomer = defineTool({
  name: "get_customer",
  description: "Get a customer's account.",
  input: z.object({ customer_id }),
  readOnly: true,
  run: ({ customer_id }, { world }) => world.table(customers).require(customer_id),
});

const updateCustomerAddress = defineTool({
  name: "update_customer_address",
  description: "Change the home address on an account. Orders already placed keep theirs.",
  input: z.object({ customer_id, ...address }),
  run: ({ customer_id, ...changes }, { world }) => world.table(customers).update(customer_id, changes),
});

const verifyCustomer = defineTool({
  name: "verify_customer",
  description: "Check the support PIN that a customer gives against their account.",
  input: z.object({ customer_id, pin: z.string().max(20) }),
  readOnly: true,
  levels: LEVELS,
  run({ customer_id, pin }, { world }) {
    world.table(customers).require(customer_id);
    return { verified: world.table(pins).get(customer_id)?.pin === pin.trim() };
  },
});

export const customerTools = [findCustomers, getCustomer, verifyCustomer, updateCustomerAddress];
