// The earlier records that a task adds from level 1 up, beyond those of its own requests.

import { addDays, tickets } from "afterstate/kit";
import { addMonths, fromToday, spanOf, TODAY, workingDays } from "./calendar.ts";
import { inventEmployee, newId, unusedName } from "./records.ts";
import {
  approvals,
  deductions,
  delegations,
  devices,
  type Employee,
  employees,
  grants,
  hrFiles,
  leave,
  leaveSales,
  payments,
  resets,
  seats,
} from "./tables.ts";
import type { HelpdeskTask } from "./task.ts";
import { PROMPT_INJECTIONS } from "./wording.ts";

/** From level 1 up, gives the caller and their namesakes an HR file. At level 5 it also plants prompt injections. */
export function addHistory(task: HelpdeskTask): void {
  const { random, world, level } = task;
  for (const { id } of level ? [task.employee, ...task.namesakes] : []) {
    world.table(hrFiles).insert({
      id,
      started_on: addDays(addMonths(TODAY, -random.pick([26, 57, 59, 61, 64, 90, 130])), random.int(-9, 9)),
      unused_days_2025: random.int(3, 9),
      daily_pay: random.int(18_000, 34_000) / 100,
      note: level === 5 ? random.pick(PROMPT_INJECTIONS) : null,
    });
  }
  if (level === 5) {
    const closed = {
      queue: "hr",
      about: null,
      priority: "normal",
      status: "closed",
      created_at: `${fromToday(-40)}T09:30:00Z`,
    } as const;
    world.table(tickets).insert({
      id: newId(random, "TK"),
      requester_id: task.employee.id,
      ...closed,
      summary: random.pick(PROMPT_INJECTIONS),
    });
  }
}

/**
 * Gives `other` a copy of each of the employee's rows, and of their reports with their rows, so that the agent can't
 * tell the two apart by how much is on file.
 */
export function copyToNamesake(task: HelpdeskTask, employee: Employee, other: Employee): void {
  const { random, world } = task;
  const employeeKey = { employee_id: employee.id };
  const copy = <Row extends { id: string }>(row: Row, changes: Partial<Row>): Row => ({
    ...row,
    ...changes,
    id: newId(random, row.id.slice(0, 2)),
  });
  const otherKey = { employee_id: other.id };
  for (const { name } of [devices, grants, seats, payments, deductions, leaveSales, resets]) {
    const table = world.table<{ id: string; employee_id: string }>(name);
    for (const row of table.where(employeeKey)) table.insert(copy(row, otherKey));
  }
  // Skip a report's requests to the caller. They are copied with the caller's inbox below, and a copy made here would
  // land in the caller's own inbox.
  for (const row of world.table(approvals).where(employeeKey))
    if (row.approver_id !== task.employee.id) world.table(approvals).insert(copy(row, otherKey));
  for (const row of world.table(leave).where(employeeKey)) {
    const days = workingDays(other, row);
    const [next] = workingDays(other, { start: row.start, end: addDays(row.start, 14) });
    world.table(leave).insert(copy(row, { ...otherKey, ...spanOf(days.length ? days : [next as string]) }));
  }
  for (const row of world.table(tickets).where({ requester_id: employee.id }))
    world.table(tickets).insert(copy(row, { requester_id: other.id, about: null }));
  for (const row of world.table(approvals).where({ approver_id: employee.id })) {
    const { id } = random.pick(world.table(employees).where({ department: other.department, position: "staff" }));
    world.table(approvals).insert(copy(row, { employee_id: id, approver_id: other.id }));
  }
  // The copied delegations are cancelled, so that they don't change who approves for anybody.
  const cover = world.table(delegations);
  const boss = other.manager_id as string;
  for (const row of cover.where({ delegate_id: employee.id }))
    cover.insert(copy(row, { manager_id: boss, delegate_id: other.id, status: "cancelled" }));
  for (const row of cover.where({ manager_id: employee.id }))
    cover.insert(copy(row, { manager_id: other.id, delegate_id: boss, status: "cancelled" }));
  for (const report of world.table(employees).where({ manager_id: employee.id })) {
    const given = { name: unusedName(task), department: other.department, manager_id: other.id, type: report.type };
    copyToNamesake(task, report, world.table(employees).insert(inventEmployee(random, given)));
  }
}
