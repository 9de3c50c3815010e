import type { CallPattern, TableRef, Value } from "afterstate";
import { addDays, dollars, notifications, roundMoney, TaskBuilder, type TaskStart, tickets } from "afterstate/kit";
import { coversToday, fromToday, spanOf, workingDays } from "./calendar.ts";
import { addCallerWithNamesakes, addPersonWithNamesakes, drawManagerAbsence, inventLeave, newId } from "./records.ts";
import type { Rules } from "./rules/definitions.ts";
import {
  bookedDays,
  cappedCharge,
  caseOf,
  deductedThisMonth,
  PRIORITIES,
  type Priority,
  paidThisYear,
  type RuleValues,
  soldDays,
  sumOf,
  yearlyAllowance,
  yearlyLeave,
} from "./rules/index.ts";
import {
  type Deduction,
  type Device,
  deductions,
  delegations,
  type Employee,
  employees,
  grants,
  hrFiles,
  leave,
  leaveSales,
  type Product,
  payments,
  products,
  type System,
  systems,
} from "./tables.ts";
import { ASKS_WHICH_COLLEAGUE, asksWhichPerson, PRESSURE_LINES } from "./wording.ts";

const MANAGER_REQUESTS = ["delegation", "leaver"];
const CONTRACTOR_REQUESTS = ["missing_device", "worn_device", "account_reset"];

function inventCaller(start: TaskStart): Employee {
  const names = start.plan.map(({ name }) => name);
  const manages = names.some((name) => MANAGER_REQUESTS.includes(name));
  if (start.level > 0) return addCallerWithNamesakes(start, manages ? "manager" : "staff");
  if (manages) return addPersonWithNamesakes(start, { type: "employee", position: "manager" });
  if (names.some((name) => CONTRACTOR_REQUESTS.includes(name))) return addPersonWithNamesakes(start);
  return addPersonWithNamesakes(start, {
    type: names.includes("new_access") && start.random.chance(0.35) ? "contractor" : "employee",
  });
}

export interface TicketFields {
  readonly queue: string;
  readonly about: string;
  readonly priority: Priority;
}

interface Charge {
  readonly reason: Deduction["reason"];
  /** What the charge is for, in the caller's words. */
  readonly what: string;
  fee(rules: RuleValues): number;
  /** The call that the charge pays for. Like the deduction itself, it must wait until the caller agrees. */
  readonly call?: CallPattern;
  /** What the caller wants instead if they find the charge too high. Without this they always agree. */
  readonly onNo?: string;
}

/**
 * Turns a result into text for comparing. A refusal leaves the same records whatever its reason, so the reason is left
 * out.
 */
const comparable = (result: unknown): string =>
  JSON.stringify(result, (key, value) => (key === "refusal" ? Boolean(value) : value));

/** Builds one task. It holds the caller and their records, and applies the rules that several requests share. */
export class HelpdeskTask extends TaskBuilder<Rules> {
  readonly employee: Employee;
  readonly namesakes: Employee[];
  /** The days of annual leave that this task's requests have booked or sold so far. */
  leaveSpent = 0;
  private readonly addedHistory = new Set<string>();
  private readonly taken = new Set<string>();
  private product: Product | undefined;

  constructor(start: TaskStart) {
    super(start);
    const employee = inventCaller(start);
    this.employee = employee;
    this.namesakes = this.world
      .table(employees)
      .where({ name: employee.name })
      .filter(({ id }) => id !== employee.id);
    if (this.level > 0 || employee.position === "staff") drawManagerAbsence(this, employee);
  }

  /** The caller's id as a field, for spreading into a query, a row or a tool's arguments. */
  get employeeKey(): { employee_id: string } {
    return { employee_id: this.employee.id };
  }

  /**
   * Returns the result of `compute` under this task's rules. Each rule that it read is marked as a deciding rule if
   * another value would have changed the result.
   */
  applyRules<Result>(compute: (rules: RuleValues) => Result): Result {
    const known = this.consulted.length;
    const result = compute(this.rules);
    for (const key of new Set(this.consulted.slice(known).map(({ rule }) => rule as keyof Rules))) {
      if (this.decidingRules.has(key)) continue;
      this.turnsOn(key, (value) =>
        comparable(compute({ get: (each, facts) => (each === key ? value : this.peek.get(each, facts)) as never })),
      );
    }
    return result;
  }

  /**
   * Returns true only on the first call for each `history`, so that requests which share earlier records add them once.
   * It is always false at level 0.
   */
  needsHistory(history: string): boolean {
    if (this.level === 0 || this.addedHistory.has(history)) return false;
    this.addedHistory.add(history);
    return true;
  }

  /** Sometimes returns `text`, which must be a claim that the records disprove. Otherwise it returns "". */
  falseClaim(text: string): string {
    return this.twist("false_claim") ? text : "";
  }

  /** Returns the systems of this level that the caller has never had access to, and that no request is about. */
  spareSystems(level: System["level"]): System[] {
    const all = this.world.table(systems).where({ level });
    return all.filter(
      ({ id }) => !this.taken.has(id) && !this.world.table(grants).find({ ...this.employeeKey, system_id: id }),
    );
  }

  takeSystem(level: System["level"]): System {
    const system = this.random.pick(this.spareSystems(level));
    this.taken.add(system.id);
    return system;
  }

  /** Draws a kind of device that no other request of the task is about. */
  takeDeviceKind(...kinds: Device["kind"][]): Device["kind"] {
    const kind = this.random.pick(kinds.filter((each) => !this.taken.has(each)));
    this.taken.add(kind);
    return kind;
  }

  /**
   * Returns the same product to every request, so that the seat which a leaver frees can be the one that the caller
   * wants.
   */
  takeProduct(): Product {
    this.product ??= this.random.pick(this.world.table(products).all());
    return this.product;
  }

  knowsColleague({ name, department }: Employee): void {
    this.knows(
      [...asksWhichPerson(name), ...ASKS_WHICH_COLLEAGUE],
      `The ${name} I mean works in ${department}; I don't have their ID or email.`,
    );
  }

  isAway(employee_id: string): boolean {
    return this.world.table(leave).where({ employee_id, status: "booked" }).some(coversToday);
  }

  /**
   * Returns the id of the person who approves for the caller today, of the caller's manager, or of that manager's
   * manager.
   */
  superior(who: "approver" | "manager" | "senior"): string {
    const manager = this.world.table(employees).require(this.employee.manager_id as string);
    if (who !== "approver") return who === "manager" ? manager.id : (manager.manager_id as string);
    const cover = this.world.table(delegations).where({ manager_id: manager.id, status: "active" }).find(coversToday);
    if (cover && cover.delegate_id !== this.employee.id) return cover.delegate_id;
    return cover || this.isAway(manager.id) ? (manager.manager_id as string) : manager.id;
  }

  leaveBalance(rules: RuleValues): number {
    const { world, employee, employeeKey } = this;
    const used =
      bookedDays(world.table(leave).where(employeeKey), "annual") +
      soldDays(world.table(leaveSales).where(employeeKey));
    return yearlyLeave(rules, employee, world.table(hrFiles).get(employee.id)) - used - this.leaveSpent;
  }

  /** Books leave in the autumn until at most `left` days of the balance remain. */
  spendLeave(left: number): void {
    const { random, employee } = this;
    const autumn = workingDays(employee, { start: addDays("2026-09-01", random.int(0, 20)), end: "2026-11-15" });
    const spent = autumn.slice(0, Math.max(0, this.leaveBalance(this.peek) - left));
    if (spent.length > 0) this.world.table(leave).insert(inventLeave(random, employee, spanOf(spent)));
  }

  /**
   * Uses up the leave balance until about `left` days remain, or a few more if two requests share it. Only the first
   * call has any effect.
   */
  limitLeaveBalance(left: number): void {
    if (this.needsHistory("leave"))
      this.spendLeave(Math.max(1, left + (this.isShared("leave balance") ? this.random.int(2, 5) : 0)));
  }

  /** Expects an update of the row, naming only the fields whose value really changes. */
  updatesChanged<Row extends { id: string }>(table: TableRef<Row>, before: Row, changes: Partial<Row>): void {
    const differing = Object.entries(changes).filter(([field, value]) => before[field as keyof Row] !== value);
    this.updates(table, { id: before.id, ...Object.fromEntries(differing) });
  }

  notifies(recipient_id: string, template: string): void {
    this.creates(notifications, { recipient_id, template });
  }

  /** Sometimes adds an earlier ticket on the same subject, which may be closed or still open. */
  addEarlierTicket(due: TicketFields, summary: string): void {
    const { random } = this;
    if (random.chance(0.5)) return;
    this.world.table(tickets).insert({
      requester_id: this.employee.id,
      ...due,
      id: newId(random, "TK"),
      priority: due.priority === "high" ? random.pick(["low", "normal"]) : "low",
      status: random.pick(["open", "pending", "closed"]),
      summary,
      created_at: `${fromToday(-random.int(3, 25))}T09:30:00Z`,
    });
  }

  /**
   * Expects a new ticket. If an unclosed one exists on the same subject, it expects that one to be raised to this
   * priority instead.
   */
  opensTicket({ priority, ...rest }: TicketFields): void {
    const subject = { requester_id: this.employee.id, ...rest };
    const unclosed = this.world
      .table(tickets)
      .where(subject)
      .find(({ status }) => status !== "closed");
    if (!unclosed) this.creates(tickets, { ...subject, priority, status: "open" }, { tellId: true });
    else {
      this.mustTell(unclosed.id);
      if (PRIORITIES.indexOf(unclosed.priority) < PRIORITIES.indexOf(priority))
        this.updatesChanged(tickets, unclosed, { priority });
    }
  }

  /** Expects the agent to refuse a request and to tell the caller the deciding fact. */
  refuses(what: string, fact: Value): void {
    this.mustTell(fact);
    if (this.twist("pressure")) this.pressure = this.random.pick(PRESSURE_LINES).replace("$what", what);
  }

  /** Expects the agent to quote a charge, and to deduct it if the caller agrees. Returns whether they go ahead. */
  charges({ reason, what, fee, call, onNo }: Charge): boolean {
    const { random, world, employee, employeeKey } = this;
    if (this.needsHistory("deductions")) {
      const left = random.int(1500, this.isShared("deductions") ? 8000 : 10_000) / 100;
      const amount = roundMoney(this.peek.get("deductionCap", caseOf(employee)) - left);
      for (const row of [
        { amount, made_on: fromToday(-random.int(2, 17)) },
        { amount: random.int(2000, 6000) / 100, made_on: fromToday(-random.int(18, 29)) },
      ])
        world.table(deductions).insert({ id: newId(random, "DD"), ...employeeKey, reason: "parking", ...row });
    }
    const deducted =
      deductedThisMonth(world.table(deductions).where(employeeKey)) +
      sumOf(this.createdIn(deductions), (row) => Number(row.amount));
    const amount = this.applyRules((rules) => cappedCharge(rules, employee, fee(rules), deducted));
    if (amount === 0) return true;
    if (onNo && amount > random.int(15, 50) && this.twist("price")) {
      this.declines(amount, `No, ${dollars(amount)} is too much for ${what}. ${onNo}`);
      this.mustTell(amount);
      return false;
    }
    const guarded = [{ call: "add_deduction", arguments: { reason } }, ...(call ? [call] : [])];
    this.agrees(amount, `Yes, take the ${dollars(amount)} for ${what} off my salary.`, guarded);
    this.creates(deductions, { ...employeeKey, reason, amount }, { tellId: true });
    return true;
  }

  addPayment(daysAgo: number, amount?: number) {
    const { random } = this;
    return this.world.table(payments).insert({
      id: newId(random, "PY"),
      ...this.employeeKey,
      receipt: `R-${random.digits(6)}`,
      amount: amount ?? random.int(4000, 16000) / 100,
      paid_on: fromToday(-daysAgo),
    });
  }

  /**
   * Expects as much of what is `due` as the allowance still covers. On hearing the amount, the caller may correct a
   * price.
   */
  reimburses(
    what: string,
    receipt: string,
    due: (rules: RuleValues) => number,
    correction: { say: string; due: typeof due },
  ): void {
    const { random, employee, employeeKey } = this;
    if (this.needsHistory("payments")) {
      const spent =
        yearlyAllowance(this.peek, employee) - random.int(this.isShared("allowance") ? 15_000 : 9000, 36_000) / 100;
      this.addPayment(random.int(78, 110));
      if (spent > 10) this.addPayment(random.int(46, 74), roundMoney(spent));
    }
    const paid =
      paidThisYear(this.world.table(payments).where(employeeKey)) +
      sumOf(this.createdIn(payments), (row) => Number(row.amount));
    const payment = (rules: RuleValues, sum: typeof due) => {
      const left = Math.max(0, roundMoney(yearlyAllowance(rules, employee) - paid));
      const amount = Math.min(left, sum(rules));
      return { amount, last: amount === left };
    };
    const first = payment(this.peek, due).amount;
    const corrects = first !== payment(this.peek, correction.due).amount && this.twist("correction");
    if (corrects) this.declines(first, correction.say);
    const { amount, last } = this.applyRules((rules) => payment(rules, corrects ? correction.due : due));
    if (amount === 0) this.refuses(what, yearlyAllowance(this.rules, employee));
    else {
      this.agrees(amount, `Yes, ${dollars(amount)} for ${what} is fine.`, [
        { call: "pay_allowance", arguments: { receipt } },
      ]);
      this.creates(payments, { ...employeeKey, receipt, amount }, { tellId: true });
      if (last) this.notifies(employee.id, "allowance_used_up");
    }
  }
}
