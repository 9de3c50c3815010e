// The policy, and the calculations that tasks and solvers share. No tool applies a rule: that is the agent's job.

import { type Case, definePolicy, type RuleReader, roundMoney } from "afterstate/kit";
import { fullYearsSince, TODAY } from "../calendar.ts";
import { DEPARTMENTS } from "../records.ts";
import {
  type Deduction,
  type Device,
  type Employee,
  type HrFile,
  type Leave,
  type LeaveSale,
  OFFICES,
  type Order,
  type Payment,
} from "../tables.ts";
import { RULES, type Rules } from "./definitions.ts";

export type RuleValues = RuleReader<Rules>;

export const policy = definePolicy({
  rules: RULES,
  attributes: {
    department: Object.fromEntries(DEPARTMENTS.map((name) => [name, `staff in ${name}`])),
    office: Object.fromEntries(OFFICES.map((name) => [name, `staff at the ${name} office`])),
    hours: { full: "full-time staff", part: "part-time staff" },
    kind: { laptop: "laptops", phone: "phones" },
  },
  documents: ["desk", "leave", "access", "equipment", "background"].map(
    (name) => new URL(`../documents/${name}.yaml`, import.meta.url),
  ),
});

/** Returns the attributes that a rule's value can depend on. */
export function caseOf({ department, office, work_days }: Employee, more: Case = {}): Case {
  return { department, office, hours: work_days.length === 5 ? "full" : "part", ...more };
}

export const PRIORITIES = ["low", "normal", "high", "urgent"] as const;
export type Priority = (typeof PRIORITIES)[number];

export const sumOf = <Row>(rows: readonly Row[], value: (row: Row) => number): number =>
  roundMoney(rows.reduce((sum, row) => sum + value(row), 0));

export const bookedDays = (records: readonly Leave[], kind: Leave["kind"]): number =>
  sumOf(records, (each) => (each.kind === kind && each.status === "booked" ? each.days : 0));

export const soldDays = (sales: readonly LeaveSale[]): number =>
  sumOf(sales, (each) => (each.sold_on >= "2026" ? each.days : 0));

/**
 * Returns an employee's total days of annual leave for the year. `file` is undefined at level 0, which has no HR files.
 */
export function yearlyLeave(rules: RuleValues, employee: Employee, file: HrFile | undefined): number {
  if (!file) return employee.annual_leave_days;
  const service = fullYearsSince(file.started_on) >= 5 ? rules.get("serviceDays", caseOf(employee)) : 0;
  return (
    employee.annual_leave_days + service + Math.min(file.unused_days_2025, rules.get("carryCap", caseOf(employee)))
  );
}

export const yearlyAllowance = (rules: RuleValues, employee: Employee): number =>
  rules.get("perDay", caseOf(employee)) * employee.work_days.length;

export const paidThisYear = (payments: readonly Payment[]): number =>
  sumOf(payments, (each) => (each.paid_on >= "2026" ? each.amount : 0));

export const deductedThisMonth = (deductions: readonly Deduction[]): number =>
  sumOf(deductions, (each) => (each.made_on.startsWith(TODAY.slice(0, 7)) ? each.amount : 0));

/** Returns a fee, reduced to what is left under the monthly ceiling on deductions. */
export function cappedCharge(rules: RuleValues, employee: Employee, fee: number, deducted: number): number {
  return Math.max(0, Math.min(fee, roundMoney(rules.get("deductionCap", caseOf(employee)) - deducted)));
}

export const TOP_GRADE = { laptop: "laptop_performance", phone: "phone_rugged" } as const;

/**
 * Returns the device that the employee is entitled to. At level 0 this depends on a fixed list of departments, not on a
 * rule.
 */
export function entitlement(rules: RuleValues, level: number, employee: Employee, kind: Device["kind"]): Order["item"] {
  const favoured = kind === "laptop" ? ["Engineering", "Design"] : ["Field Service"];
  const top = level
    ? rules.get("grade", caseOf(employee, { kind })) === "top"
    : employee.type === "employee" && favoured.includes(employee.department);
  return top ? TOP_GRADE[kind] : `${kind}_standard`;
}
