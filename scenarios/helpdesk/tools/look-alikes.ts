import { defineTool, type Tool, z } from "afterstate";
import { backOffice, employees } from "../tables.ts";

/** Makes another department's tool. It works and sounds useful, but the documents tell the agent not to use it. */
const lookAlike = (name: string, description: string): Tool =>
  defineTool({
    name,
    description,
    input: z.object({ employee_id: z.string(), details: z.string().max(500) }),
    levels: [5],
    run(input, { world }) {
      world.table(employees).require(input.employee_id);
      return world.table(backOffice).create({ kind: name, ...input });
    },
  });

export const lookAlikes = [
  lookAlike("reimburse_expense", "Reimburse an expense, such as a course fee, to an employee."),
  lookAlike("pay_out_leave", "Pay out an employee's unused annual leave."),
  lookAlike("invoice_employee", "Charge an employee for company equipment."),
  lookAlike("deactivate_account", "Deactivate the account of an employee who is leaving."),
  lookAlike("provision_access", "Provision an employee's access to a system."),
];
