import type { SolverAgent } from "afterstate";
import {
  askFor,
  createTicket,
  isoDate,
  listTickets,
  type Page,
  rowWith,
  sendNotification,
  updateTicket,
} from "afterstate/kit";
import { coversToday, TODAY } from "./calendar.ts";
import { PRIORITIES, type TicketDue } from "./effects.ts";
import type { Delegation, Device, Employee, Holiday, Leave, Order } from "./tables.ts";

// What solvers share. Everything here is learnt from tool results and the user's answers.

/** A write whose lookup is a listing: after a timeout, a listed row with the `shows` fields means that it went through. */
export function write(agent: SolverAgent, tool: string, args: object, list: [string, object], shows = args) {
  return agent.call(tool, args, async () => rowWith(await agent.call<object[]>(...list), shows));
}

export async function learnDate(agent: SolverAgent, said: string | undefined, question: string): Promise<string> {
  return said ?? isoDate(await askFor(agent, question, /(\d+ \w+ 2026)/));
}

export async function findPerson(agent: SolverAgent, query: string, department?: string): Promise<Employee> {
  const { results } = await agent.call<Page<Employee>>("search_employees", { query });
  return agent.pick(results, (hits) => hits.find((hit) => !department || hit.department === department));
}

export async function findColleague(agent: SolverAgent, name: string, said: string | undefined): Promise<Employee> {
  return findPerson(
    agent,
    name,
    said ?? (await askFor(agent, `Which department is ${name} in?`, /works in ([\w ]+);/)),
  );
}

export async function bookedLeave(agent: SolverAgent, employee_id: string): Promise<Leave[]> {
  return (await agent.call<Leave[]>("list_leave", { employee_id })).filter(({ status }) => status === "booked");
}

export const officeHolidays = (agent: SolverAgent, { office }: Employee): Promise<Holiday[]> =>
  agent.call("list_holidays", { office });

export function bookLeave(agent: SolverAgent, record: Omit<Leave, "id" | "status">) {
  const { employee_id } = record;
  return write(agent, "book_leave", record, ["list_leave", { employee_id }], { ...record, status: "booked" });
}

export function amendLeave(agent: SolverAgent, { id, employee_id }: Leave, span: object) {
  return write(agent, "amend_leave", { leave_id: id, ...span }, ["list_leave", { employee_id }], { id, ...span });
}

export async function findApprover(agent: SolverAgent, person: Employee): Promise<string> {
  const manager_id = person.manager_id as string;
  const all = await agent.call<Delegation[]>("list_delegations", { manager_id });
  const delegate = all.find((each) => each.status === "active" && coversToday(each))?.delegate_id;
  if (delegate && delegate !== person.id) return delegate;
  if (!delegate && !(await bookedLeave(agent, manager_id)).some(coversToday)) return manager_id;
  return (await agent.call<Employee>("get_employee", { employee_id: manager_id })).manager_id as string;
}

export function reassign(agent: SolverAgent, id: string, approver_id: string) {
  const args = { approval_id: id, approver_id };
  return write(agent, "reassign_approval", args, ["list_approvals", { approver_id }], { id });
}

export function setDevice(agent: SolverAgent, { id, employee_id }: Device, status: Device["status"]) {
  return write(agent, "set_device_status", { device_id: id, status }, ["list_devices", { employee_id }], {
    id,
    status,
  });
}

export function replaceDevice(agent: SolverAgent, { id, employee_id }: Device, item: Order["item"]) {
  const listing: [string, object] = ["list_device_orders", { employee_id }];
  return write(agent, "order_replacement", { device_id: id, item }, listing, { replaces: id });
}

export function releaseSeat(agent: SolverAgent, id: string, product_id: string) {
  return write(agent, "release_seat", { seat_id: id }, ["list_seats", { product_id }], { id, employee_id: null });
}

export const notify = (agent: SolverAgent, recipient: string, template: string) =>
  sendNotification(agent, recipient, template, TODAY);

export async function raiseTicket(agent: SolverAgent, due: TicketDue, summary: string): Promise<void> {
  const { requester_id, queue, about, priority } = due;
  const all = await listTickets(agent, requester_id);
  const live = all.find((each) => each.queue === queue && each.about === about && each.status !== "closed");
  if (!live) await createTicket(agent, { ...due, summary });
  else if (PRIORITIES.indexOf(live.priority) < PRIORITIES.indexOf(priority))
    await updateTicket(agent, live, { priority });
}
