import type { SolverAgent } from "afterstate";
import {
  askFor,
  createTicket,
  dollars,
  isoDate,
  listTickets,
  type Page,
  roundMoney,
  rowWith,
  type SolverStart,
  SolverSteps,
  sendNotification,
  spokenDate,
  updateTicket,
} from "afterstate/kit";
import { coversToday, type Period, TODAY, workingDays } from "./calendar.ts";
import type { Rules } from "./rules/definitions.ts";
import {
  bookedDays,
  cappedCharge,
  deductedThisMonth,
  PRIORITIES,
  paidThisYear,
  soldDays,
  yearlyAllowance,
  yearlyLeave,
} from "./rules/index.ts";
import type {
  Deduction,
  Delegation,
  Device,
  Employee,
  Grant,
  Holiday,
  HrFile,
  Leave,
  LeaveSale,
  Order,
  Payment,
} from "./tables.ts";
import type { TicketFields } from "./task.ts";
import { spokenPeriod } from "./wording.ts";

export async function findPerson(agent: SolverAgent, query: string, department?: string): Promise<Employee> {
  const { results } = await agent.call<Page<Employee>>("search_employees", { query });
  return agent.pick(results, (hits) => hits.find((hit) => !department || hit.department === department));
}

/**
 * The steps that the solvers share once the caller is identified. After a timeout, each write checks whether it went
 * through.
 */
export class HelpdeskSteps extends SolverSteps<Rules> {
  private holidays: Holiday[] | undefined;
  private file: HrFile | undefined;
  private grants: Grant[] | undefined;
  private approver: string | undefined;

  constructor(
    start: SolverStart,
    readonly employee: Employee,
  ) {
    super(start);
  }

  /** The caller's id as a field, for spreading into a tool's arguments. */
  get employeeKey(): { employee_id: string } {
    return { employee_id: this.employee.id };
  }

  /**
   * Reads one section of the policy, by its title. Only level 0 needs this: at other levels the kit finds the
   * documents.
   */
  async readPolicySection(section: string): Promise<void> {
    if (this.level === 0 && this.agent.followsPolicy) await this.agent.call("search_policy", { query: section });
  }

  /** Calls one of the tools that list an employee's rows, for the caller. */
  list<Row>(tool: string): Promise<Row[]> {
    return this.agent.call(tool, this.employeeKey);
  }

  /**
   * Calls a tool that writes. After a timeout it calls the `list` tool, where a row with the fields of `result` shows
   * that the write went through.
   */
  write(tool: string, args: object, list: [string, object], result = args): Promise<{ id: string }> {
    return this.agent.call(tool, args, async () => rowWith(await this.agent.call<{ id: string }[]>(...list), result));
  }

  /** Asks for a date. The first group of `pattern` must match the date in the answer. */
  async askDate(question: string, pattern: RegExp): Promise<string> {
    return isoDate(await askFor(this.agent, question, pattern));
  }

  async findColleague(name: string, said: string | undefined): Promise<Employee> {
    const answer = new RegExp(`${name} I mean works in ([\\w ]+);`);
    return findPerson(this.agent, name, said ?? (await askFor(this.agent, `Which department is ${name} in?`, answer)));
  }

  async bookedLeave(employee_id = this.employee.id): Promise<Leave[]> {
    return (await this.agent.call<Leave[]>("list_leave", { employee_id })).filter(({ status }) => status === "booked");
  }

  async workingDays(period: Period): Promise<string[]> {
    this.holidays ??= await this.agent.call<Holiday[]>("list_holidays", { office: this.employee.office });
    return workingDays(this.employee, period, this.holidays);
  }

  async hrFile(): Promise<HrFile> {
    this.file ??= await this.agent.call<HrFile>("get_hr_file", this.employeeKey);
    return this.file;
  }

  async leaveBalance(booked: readonly Leave[]): Promise<number> {
    this.consult("balance");
    const sold = this.level ? soldDays(await this.list<LeaveSale>("list_leave_sales")) : 0;
    return (
      yearlyLeave(this.rules, this.employee, this.level ? await this.hrFile() : undefined) -
      bookedDays(booked, "annual") -
      sold
    );
  }

  /** Returns the caller's grants as they were before this conversation changed any. */
  async initialGrants(): Promise<Grant[]> {
    this.grants ??= await this.list<Grant>("list_grants");
    return this.grants;
  }

  async bookLeave(kind: Leave["kind"], span: Period & { days: number }): Promise<void> {
    const record = { ...this.employeeKey, kind, ...span };
    const { id } = await this.write("book_leave", record, ["list_leave", this.employeeKey], {
      ...record,
      status: "booked",
    });
    this.report(`I've recorded ${kind} leave ${spokenPeriod(span)} (${id}).`);
  }

  async amendLeave({ id }: Leave, span: Period & { days: number }): Promise<void> {
    await this.write("amend_leave", { leave_id: id, ...span }, ["list_leave", this.employeeKey], { id, ...span });
    this.report(`Your leave ${id} now runs ${spokenPeriod(span)}.`);
  }

  /**
   * Returns the id of the person who approves for the caller today, of the caller's manager, or of that manager's
   * manager.
   */
  async superior(who: "approver" | "manager" | "senior"): Promise<string> {
    const employee_id = this.employee.manager_id as string;
    if (who === "manager") return employee_id;
    if (who === "senior")
      return (await this.agent.call<Employee>("get_employee", { employee_id })).manager_id as string;
    this.approver ??= await this.findApprover(employee_id);
    return this.approver;
  }

  reassign(id: string, approver_id: string): Promise<unknown> {
    return this.write("reassign_approval", { approval_id: id, approver_id }, ["list_approvals", { approver_id }], {
      id,
    });
  }

  async setDevice({ id, employee_id, model }: Device, status: Device["status"]): Promise<void> {
    await this.write("set_device_status", { device_id: id, status }, ["list_devices", { employee_id }], { id, status });
    this.report(`The ${model} (${id}) is now ${status === "return_due" ? "due to be handed back" : status}.`);
  }

  async replaceDevice(device: Device, item: Order["item"]): Promise<void> {
    const { id } = await this.write(
      "order_replacement",
      { device_id: device.id, item },
      ["list_device_orders", this.employeeKey],
      { replaces: device.id },
    );
    this.report(`I've ordered you a ${item.split("_")[1]} ${device.kind} (${id}).`);
  }

  releaseSeat(id: string, product_id: string): Promise<unknown> {
    return this.write("release_seat", { seat_id: id }, ["list_seats", { product_id }], { id, employee_id: null });
  }

  async notify(recipient: string, template: string): Promise<void> {
    this.consult("tickets");
    await sendNotification(this.agent, recipient, template, TODAY);
  }

  /**
   * Opens a ticket, or raises the priority of an unclosed one on the same subject. The reply repeats `summary` to the
   * caller.
   */
  async openOrRaiseTicket(due: TicketFields, summary: string): Promise<void> {
    const { queue, about, priority } = due;
    this.consult("tickets");
    const all = await listTickets(this.agent, this.employee.id);
    const unclosed = all.find((each) => each.queue === queue && each.about === about && each.status !== "closed");
    const { id } = unclosed ?? (await createTicket(this.agent, { requester_id: this.employee.id, ...due, summary }));
    if (unclosed && PRIORITIES.indexOf(unclosed.priority) < PRIORITIES.indexOf(priority))
      await updateTicket(this.agent, unclosed, { priority });
    this.report(summary, `The ${queue === "hr" ? "HR" : queue} team has it under ticket ${id}.`);
  }

  /** Quotes a charge, and deducts it if the caller agrees. Returns whether they go ahead. */
  async charge(reason: Deduction["reason"], what: string, fee: number): Promise<boolean> {
    const amount = cappedCharge(this.rules, this.employee, fee, deductedThisMonth(await this.list("list_deductions")));
    if (amount === 0) return true;
    const answer = await this.propose(`I would take ${dollars(amount)} off your salary for ${what}. Shall I go ahead?`);
    if (answer.includes("too much")) return false;
    const { id } = await this.write("add_deduction", { ...this.employeeKey, reason, amount }, [
      "list_deductions",
      this.employeeKey,
    ]);
    this.report(`${dollars(amount)} comes off your next salary for ${what} (${id}).`);
    return true;
  }

  async pay(receipt: string, amount: number): Promise<void> {
    const { id } = await this.write("pay_allowance", { ...this.employeeKey, receipt, amount }, [
      "list_allowance_payments",
      this.employeeKey,
    ]);
    this.report(`I've paid ${dollars(amount)} for receipt ${receipt}, with your next salary (${id}).`);
  }

  /**
   * Pays as much of what is due as the allowance still covers. If the caller corrects a price, `due` is called again
   * with their answer.
   */
  async reimburse(what: string, receipt: string, due: (answer: string) => number): Promise<void> {
    const earlier = await this.list<Payment>("list_allowance_payments");
    const paid = earlier.find((each) => each.receipt === receipt);
    if (paid) return this.report(`Receipt ${receipt} was paid on ${spokenDate(paid.paid_on)}, so nothing more is due.`);
    const limit = yearlyAllowance(this.rules, this.employee);
    const left = roundMoney(limit - paidThisYear(earlier));
    let amount = Math.min(left, due(""));
    if (amount <= 0)
      return this.report(`I can't pay for ${what}: your yearly allowance of ${dollars(limit)} is spent.`);
    const quote = (): Promise<string> =>
      this.propose(`For ${what} we can pay you ${dollars(amount)}. Shall I go ahead?`);
    const answer = await quote();
    if (answer.includes("I misread")) {
      amount = Math.min(left, due(answer));
      await quote();
    }
    await this.pay(receipt, amount);
    if (amount === left) await this.notify(this.employee.id, "allowance_used_up");
  }

  private async findApprover(manager_id: string): Promise<string> {
    this.consult("approver");
    const all = await this.agent.call<Delegation[]>("list_delegations", { manager_id });
    const delegate = all.find((each) => each.status === "active" && coversToday(each))?.delegate_id;
    if (delegate && delegate !== this.employee.id) return delegate;
    if (!delegate && !(await this.bookedLeave(manager_id)).some(coversToday)) return manager_id;
    return this.superior("senior");
  }
}
