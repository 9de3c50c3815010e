import type { Fact, GeneratorContext } from "afterstate";
import { ASKS, inventPerson, tickets } from "afterstate/kit";
import { fromToday } from "./calendar.ts";
import type { TicketDue } from "./effects.ts";
import { belongings, DEPARTMENTS, inventEmployee, inventLeave, newId } from "./staff.ts";
import { delegations, devices, type Employee, employees, grants, leave, systems } from "./tables.ts";

/** Adds a person with the usual belongings, under one of their department's bosses. */
function hire({ random, world }: GeneratorContext, given: Partial<Employee> & Pick<Employee, "department">): Employee {
  const position = given.position === "manager" ? "director" : "manager";
  const boss = random.pick(world.table(employees).where({ position, department: given.department }));
  const person = world.table(employees).insert(inventEmployee(random, { manager_id: boss.id, ...given }));
  const owned = belongings(random, person, world.table(systems).all());
  for (const row of owned.devices) world.table(devices).insert(row);
  for (const row of owned.grants) world.table(grants).insert(row);
  for (const row of owned.leave) world.table(leave).insert(row);
  return person;
}

/** Adds a person and their namesakes. Name and department together always single one out. */
export function castPerson(context: GeneratorContext, given: Partial<Employee> = {}): Employee {
  const { random, world } = context;
  let { name } = inventPerson(random);
  while (world.table(employees).find({ name })) name = inventPerson(random).name;
  const department = given.department ?? random.pick(DEPARTMENTS);
  const elsewhere = DEPARTMENTS.filter((each) => each !== department);
  for (const other of random.sample(elsewhere, random.int(1, 2))) hire(context, { name, department: other });
  return hire(context, { ...given, name, department });
}

export function sendOnLeave({ random, world }: GeneratorContext, person: Employee, from: number, to: number): void {
  world.table(leave).insert(inventLeave(random, person, { start: fromToday(from), end: fromToday(to) }));
}

/** Puts the person's manager at work or away, with a delegation that counts today, one that doesn't, or none. */
export function stageManager(context: GeneratorContext, person: Employee): void {
  const { random, world } = context;
  const manager = world.table(employees).require(person.manager_id as string);
  const absence = random.pick(["away", "away", "back", "none"]);
  if (absence === "away") sendOnLeave(context, manager, -random.int(0, 6), random.int(0, 9));
  if (absence === "back") sendOnLeave(context, manager, -9, -1);
  const cover = random.pick(["peer", "peer", "self", "over", "coming", "cancelled", "none"]);
  if (cover === "none") return;
  const managers = world.table(employees).where({ position: "manager", department: manager.department });
  const peer = random.pick(managers.filter(({ id }) => id !== manager.id));
  const start = cover === "over" ? -random.int(11, 14) : cover === "coming" ? random.int(1, 5) : -random.int(0, 10);
  world.table(delegations).insert({
    id: newId(random, "DG"),
    manager_id: manager.id,
    delegate_id: cover === "self" && person.type === "employee" ? person.id : peer.id,
    start: fromToday(start),
    end: fromToday(start + 10),
    status: cover === "cancelled" ? "cancelled" : "active",
  });
}

/** Sometimes adds an earlier ticket on the same matter, closed or still live. */
export function stageTicket({ random, world }: GeneratorContext, due: TicketDue, summary: string): void {
  if (random.chance(0.5)) return;
  world.table(tickets).insert({
    ...due,
    id: newId(random, "TK"),
    priority: due.priority === "high" ? random.pick(["low", "normal"]) : "low",
    status: random.pick(["open", "pending", "closed"]),
    summary,
    created_at: `${fromToday(-random.int(3, 25))}T09:30:00Z`,
  });
}

/** An agent may list the namesakes' departments instead of saying "department". */
const WHO = [
  ...[...ASKS.employeeId, ...ASKS.name, ...DEPARTMENTS, "department", "which team", "what team", "your email"],
  ...["work email", "email address", "same name", "which one are you", "which of is you"],
];
const WHICH_COLLEAGUE = ["which one", "which of", "which colleague", "which person", "do you mean"];

/** Ways of asking which of the people with this name is meant. */
export const whoIs = (name: string): string[] => [...WHO, ...name.split(" ").map((part) => `which ${part}`)];

export const colleagueFact = ({ name, department }: Employee): Fact => ({
  ask: [...whoIs(name), ...WHICH_COLLEAGUE],
  say: `The ${name} I mean works in ${department}; I don't have their ID or email.`,
});
