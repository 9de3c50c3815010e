import { defineTool, ToolError, type World, z } from "afterstate";
import { daysBetween } from "afterstate/kit";
import { overlap } from "../calendar.ts";
import { day, employees, holidays, type Leave, leave, leaveKind, OFFICES } from "../tables.ts";
import { listTool } from "./shared.ts";

const span = {
  start: day.describe("The first day of leave."),
  end: day.describe("The last day of leave."),
  days: z.int().min(1).describe("The working days that it uses. The system doesn't count them for you."),
};

function checkSpan(
  world: World,
  record: Pick<Leave, "employee_id" | "start" | "end" | "days"> & { id?: string },
): void {
  const { id, employee_id, start, end, days } = record;
  if (end < start) throw new ToolError("The leave ends before it starts.");
  if (days > daysBetween(start, end) + 1) throw new ToolError(`There are not ${days} days from ${start} to ${end}.`);
  const booked = world.table(leave).where({ employee_id, status: "booked" });
  const clash = booked.find((other) => other.id !== id && overlap(other, record));
  if (clash) throw new ToolError(`That overlaps the leave record ${clash.id}.`);
}

function requireBooked(world: World, id: string): Leave {
  const record = world.table(leave).require(id);
  if (record.status !== "booked") throw new ToolError(`The leave record ${id} is cancelled.`);
  return record;
}

const listHolidays = defineTool({
  name: "list_holidays",
  description: "List the days in 2026 on which an office is closed.",
  input: z.object({ office: z.enum(OFFICES) }),
  readOnly: true,
  run: ({ office }, { world }) => world.table(holidays).where({ office }),
});

const bookLeave = defineTool({
  name: "book_leave",
  description: "Make a new record of annual, sick or unpaid leave.",
  input: z.object({ employee_id: z.string(), kind: leaveKind, ...span }),
  run(input, { world }) {
    world.table(employees).require(input.employee_id);
    checkSpan(world, input);
    return world.table(leave).create({ ...input, status: "booked" });
  },
});

const amendLeave = defineTool({
  name: "amend_leave",
  description: "Give a booked leave record new dates and a new count of days.",
  input: z.object({ leave_id: z.string(), ...span }),
  run({ leave_id, ...changes }, { world }) {
    checkSpan(world, { ...requireBooked(world, leave_id), ...changes });
    return world.table(leave).update(leave_id, changes);
  },
});

const cancelLeave = defineTool({
  name: "cancel_leave",
  description: "Cancel a leave record. It stays on file as cancelled.",
  input: z.object({ leave_id: z.string() }),
  run({ leave_id }, { world }) {
    requireBooked(world, leave_id);
    return world.table(leave).update(leave_id, { status: "cancelled" });
  },
});

export const leaveTools = [
  listHolidays,
  listTool("list_leave", "List an employee's leave records of 2026, booked and cancelled.", leave, "start"),
  bookLeave,
  amendLeave,
  cancelLeave,
];
