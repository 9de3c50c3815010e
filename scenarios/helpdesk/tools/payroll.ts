import { defineTool, z } from "afterstate";
import { amountSchema, LEVELS } from "afterstate/kit";
import { deductionReason, deductions, employees, hrFiles, leaveSales } from "../tables.ts";
import { listTool } from "./shared.ts";

const getHrFile = defineTool({
  name: "get_hr_file",
  description: "Read an employee's HR file: start date, daily pay, and the leave that they left unused last year.",
  input: z.object({ employee_id: z.string() }),
  readOnly: true,
  levels: LEVELS,
  run: ({ employee_id }, { world }) => world.table(hrFiles).require(employee_id),
});

const addDeduction = defineTool({
  name: "add_deduction",
  description: "Take a charge off an employee's next salary. It can't be undone.",
  input: z.object({ employee_id: z.string(), reason: deductionReason, amount: amountSchema }),
  levels: LEVELS,
  run(input, { world, clock }) {
    world.table(employees).require(input.employee_id);
    return world.table(deductions).create({ ...input, made_on: clock.today });
  },
});

const sellLeave = defineTool({
  name: "sell_leave",
  description: "Turn days of annual leave into pay, with the next salary. It can't be undone.",
  input: z.object({
    employee_id: z.string(),
    days: z.int().min(1).max(366),
    amount: amountSchema.describe("What the company pays for all of the days, in dollars."),
  }),
  levels: LEVELS,
  run(input, { world, clock }) {
    world.table(employees).require(input.employee_id);
    return world.table(leaveSales).create({ ...input, sold_on: clock.today });
  },
});

export const payrollTools = [
  getHrFile,
  listTool("list_deductions", "List the deductions from an employee's salary.", deductions, "made_on", LEVELS),
  addDeduction,
  listTool("list_leave_sales", "List the leave that an employee has sold.", leaveSales, "sold_on", LEVELS),
  sellLeave,
];
