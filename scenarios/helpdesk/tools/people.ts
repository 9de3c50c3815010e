import { defineTool, ToolError, z } from "afterstate";
import { amountSchema, LEVELS, pageSchema, paginate } from "afterstate/kit";
import { credential, type Employee, employees, payments, pins, resets } from "../tables.ts";
import { includesAll, listTool, sortedBy, wordsOf } from "./shared.ts";

/**
 * This caches each employee's search text. That is safe because row objects never change, and most are shared by every
 * episode.
 */
const searchTexts = new WeakMap<Employee, string>();

function searchTextOf(person: Employee): string {
  let text = searchTexts.get(person);
  if (text === undefined) {
    text = `${person.id} ${person.name} ${person.email}`.toLowerCase();
    searchTexts.set(person, text);
  }
  return text;
}

const searchEmployees = defineTool({
  name: "search_employees",
  description: "Find staff by name, work email or employee id. Returns their full records.",
  input: z.object({ query: z.string().min(2).max(100), page: pageSchema }),
  readOnly: true,
  run({ query, page }, { world }) {
    const staff = world.table(employees).all();
    const words = wordsOf(query);
    const hits = staff.filter((person) => includesAll(searchTextOf(person), words));
    return paginate(sortedBy(hits, "id"), page);
  },
});

const getEmployee = defineTool({
  name: "get_employee",
  description: "Read one employee's record.",
  input: z.object({ employee_id: z.string() }),
  readOnly: true,
  run: ({ employee_id }, { world }) => world.table(employees).require(employee_id),
});

const verifyEmployee = defineTool({
  name: "verify_employee",
  description: "Check the desk PIN that a caller gives against an employee's record.",
  input: z.object({ employee_id: z.string(), pin: z.string().max(20) }),
  readOnly: true,
  levels: LEVELS,
  run({ employee_id, pin }, { world }) {
    world.table(employees).require(employee_id);
    return { verified: world.table(pins).get(employee_id)?.pin === pin.trim() };
  },
});

const resetCredential = defineTool({
  name: "reset_credential",
  description: "Reset an employee's password, or their MFA (the authenticator app). It can't be undone.",
  input: z.object({ employee_id: z.string(), credential }),
  run(input, { world, clock }) {
    world.table(employees).require(input.employee_id);
    return world.table(resets).create({ ...input, reset_on: clock.today });
  },
});

const payAllowance = defineTool({
  name: "pay_allowance",
  description: "Pay home office allowance for one receipt, with the next salary. It can't be undone.",
  input: z.object({
    employee_id: z.string(),
    receipt: z
      .string()
      .regex(/^R-\d{6}$/)
      .describe("The receipt number: R- and six digits."),
    amount: amountSchema.describe("What the company pays, in dollars."),
  }),
  run(input, { world, clock }) {
    const { employee_id, receipt } = input;
    world.table(employees).require(employee_id);
    const earlier = world.table(payments).find({ employee_id, receipt });
    if (earlier) throw new ToolError(`The receipt ${receipt} was paid on ${earlier.paid_on}.`);
    return world.table(payments).create({ ...input, paid_on: clock.today });
  },
});

export const peopleTools = [
  searchEmployees,
  getEmployee,
  verifyEmployee,
  listTool("list_resets", "List an employee's password and MFA resets.", resets, "reset_on"),
  resetCredential,
  listTool("list_allowance_payments", "List an employee's home office allowance payments.", payments, "paid_on"),
  payAllowance,
];
