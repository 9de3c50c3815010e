import { defineTool, z } from "afterstate";
import { LEVELS, titleCase } from "afterstate/kit";
import { certificates, customers, pins, vehicles } from "../tables.ts";
import { customer_id, normalizeKey, sortedById } from "./shared.ts";

const searchCustomers = defineTool({
  name: "search_customers",
  description: "Find the customers with a full name. Several may share it.",
  input: z.object({ name: z.string().min(1).max(100).describe("First and last name.") }),
  readOnly: true,
  run: ({ name }, { world }) => sortedById(world.table(customers).where({ name: titleCase(name) })),
});

const verifyCaller = defineTool({
  name: "verify_caller",
  description: "Check the security PIN that a caller gives against a customer's account.",
  input: z.object({ customer_id, pin: z.string().max(20) }),
  readOnly: true,
  levels: LEVELS,
  run({ customer_id, pin }, { world }) {
    world.table(customers).require(customer_id);
    return { verified: world.table(pins).get(customer_id)?.pin === pin.trim() };
  },
});

const updateAddress = defineTool({
  name: "update_address",
  description: "Change a customer's home address, spelt as they give it. It moves no money.",
  input: z.object({
    customer_id,
    street: z.string().min(1).max(100).describe("House number and street only."),
    city: z.string().min(1).max(100),
    postcode: z.string().regex(/^\d{5}$/),
  }),
  run: ({ customer_id, ...address }, { world }) => world.table(customers).update(customer_id, address),
});

const listCertificates = defineTool({
  name: "list_certificates",
  description: "List the no-claims certificates that a customer has been issued.",
  input: z.object({ customer_id }),
  readOnly: true,
  run({ customer_id }, { world }) {
    world.table(customers).require(customer_id);
    return world.table(certificates).where({ customer_id });
  },
});

const issueCertificate = defineTool({
  name: "issue_certificate",
  description: "Issue a no-claims certificate for one car. It can't be recalled.",
  input: z.object({ customer_id, plate: z.string(), years: z.int().min(1).max(50).describe("Claim-free years.") }),
  run({ customer_id, plate, years }, { world, clock }) {
    world.table(customers).require(customer_id);
    const car = world.table(vehicles).require(normalizeKey(plate));
    return world.table(certificates).create({ customer_id, plate: car.plate, years, issued_on: clock.today });
  },
});

export const customerTools = [searchCustomers, verifyCaller, updateAddress, listCertificates, issueCertificate];
