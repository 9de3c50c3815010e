// Invents rows. The base state and the tasks both use this file, so that an agent can't tell a task's rows from the
// others.

import type { GeneratorContext, Random } from "afterstate";
import { addDays, inventPerson } from "afterstate/kit";
import { fromToday, type Period, spanOf, workingDays } from "./calendar.ts";
import {
  type Device,
  delegations,
  devices,
  type Employee,
  employees,
  type Grant,
  grants,
  type Leave,
  leave,
  OFFICES,
  type System,
  systems,
} from "./tables.ts";

export const DEPARTMENTS = ["Engineering", "Design", "Field Service", "Finance", "Sales", "Marketing", "Logistics"];

export const MODELS = {
  laptop: ["Corvid Air", "Ternbook Pro", "Halden Flex", "Ostrel Slate"],
  phone: ["Pipit Mini", "Marlin Edge", "Wrenna Plus"],
} as const;

const FULL_WEEK = "Mon Tue Wed Thu Fri";
const SHORT_WEEKS = ["Mon Tue Wed Thu", "Tue Wed Thu Fri", "Mon Wed Thu", "Mon Tue Wed", "Mon Wed Thu Fri"];

export const newId = (random: Random, prefix: string): string => `${prefix}-${random.code(7)}`;

export function inventEmployee(random: Random, given: Partial<Employee> & Pick<Employee, "department">): Employee {
  const { name, date_of_birth } = inventPerson(random, given.name);
  const type = given.type ?? (random.chance(0.15) ? "contractor" : "employee");
  const work_days = (random.chance(0.4) ? random.pick(SHORT_WEEKS) : FULL_WEEK).split(" ");
  return {
    id: newId(random, "EMP"),
    name,
    email: `${name.toLowerCase().replace(" ", ".")}${random.digits(4)}@quillmere.example`,
    office: random.pick(OFFICES),
    type,
    position: "staff",
    manager_id: null,
    date_of_birth,
    work_days,
    annual_leave_days: type === "contractor" ? 0 : work_days.length * 5 + random.int(0, 3),
    contract_ends: type === "contractor" ? fromToday(random.int(30, 170)) : null,
    legal_hold: random.chance(0.25),
    ...given,
  };
}

export function inventDevice(random: Random, owner: Employee, kind: Device["kind"]): Device {
  return {
    id: newId(random, "AT"),
    employee_id: owner.id,
    kind,
    model: random.pick(MODELS[kind]),
    issued_on: fromToday(-random.int(60, 1250)),
    encrypted: random.chance(0.85),
    status: "in_use",
  };
}

export function inventGrant(random: Random, holder: Employee, system: System): Grant {
  const expires = holder.type === "contractor" || system.level === "restricted";
  return {
    id: newId(random, "GR"),
    employee_id: holder.id,
    system_id: system.id,
    role: random.pick(["viewer", "editor"]),
    expires_on: expires ? fromToday(random.int(10, 29)) : null,
    status: "active",
  };
}

/** Invents a booking of annual leave. The period must include at least one of the person's working days. */
export function inventLeave(random: Random, person: Employee, period: Period): Leave {
  const span = spanOf(workingDays(person, period));
  return { id: newId(random, "LV"), employee_id: person.id, kind: "annual", ...span, status: "booked" };
}

/**
 * Invents what everybody has: a laptop, a phone and access to some everyday systems. Employees also have a winter
 * break.
 */
export function inventBelongings(random: Random, person: Employee, all: readonly System[]) {
  const everyday = all.filter(({ level }) => level !== "restricted");
  const start = addDays("2026-01-05", random.int(0, 30));
  return {
    devices: [inventDevice(random, person, "laptop"), inventDevice(random, person, "phone")],
    grants: random.sample(everyday, random.int(1, 2)).map((system) => inventGrant(random, person, system)),
    leave: person.type === "employee" ? [inventLeave(random, person, { start, end: addDays(start, 6) })] : [],
  };
}

type RandomAndWorld = Pick<GeneratorContext, "random" | "world">;

function addBelongings({ random, world }: RandomAndWorld, person: Employee): void {
  const owned = inventBelongings(random, person, world.table(systems).all());
  for (const row of owned.devices) world.table(devices).insert(row);
  for (const row of owned.grants) world.table(grants).insert(row);
  for (const row of owned.leave) world.table(leave).insert(row);
}

/**
 * Adds a person with the usual belongings. They report to a manager of their department, or to its director if they are
 * a manager.
 */
function addEmployee(
  { random, world }: RandomAndWorld,
  given: Partial<Employee> & Pick<Employee, "department">,
): Employee {
  const position = given.position === "manager" ? "director" : "manager";
  const boss = random.pick(world.table(employees).where({ position, department: given.department }));
  const person = world.table(employees).insert(inventEmployee(random, { manager_id: boss.id, ...given }));
  addBelongings({ random, world }, person);
  return person;
}

export function unusedName({ random, world }: RandomAndWorld): string {
  for (;;) {
    const { name } = inventPerson(random);
    if (!world.table(employees).find({ name })) return name;
  }
}

/**
 * Adds a person and one or two namesakes. Each is in a different department, so a name and a department identify one
 * person.
 */
export function addPersonWithNamesakes(context: RandomAndWorld, given: Partial<Employee> = {}): Employee {
  const { random } = context;
  const name = unusedName(context);
  const department = given.department ?? random.pick(DEPARTMENTS);
  const elsewhere = DEPARTMENTS.filter((each) => each !== department);
  for (const other of random.sample(elsewhere, random.int(1, 2))) addEmployee(context, { name, department: other });
  return addEmployee(context, { ...given, name, department });
}

export function addLeave({ random, world }: RandomAndWorld, person: Employee, from: number, to: number): void {
  world.table(leave).insert(inventLeave(random, person, { start: fromToday(from), end: fromToday(to) }));
}

/**
 * Draws whether the person's manager is away, and whether they have a delegation that is in force today, one that
 * isn't, or none.
 */
export function drawManagerAbsence(context: RandomAndWorld, person: Employee): void {
  const { random, world } = context;
  const manager = world.table(employees).require(person.manager_id as string);
  const absence = random.pick(["away", "away", "back", "none"]);
  if (absence === "away") addLeave(context, manager, -random.int(0, 6), random.int(0, 9));
  if (absence === "back") addLeave(context, manager, -9, -1);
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

/**
 * Adds the caller, and namesakes of the same rank who own nothing yet. Even a manager reports to another manager here,
 * so that there is always somebody above an absent approver.
 */
export function addCallerWithNamesakes({ random, world }: RandomAndWorld, position: Employee["position"]): Employee {
  const name = unusedName({ random, world });
  const people = random.sample(DEPARTMENTS, random.int(2, 3)).map((department) => {
    const manager_id = random.pick(world.table(employees).where({ position: "manager", department })).id;
    return world
      .table(employees)
      .insert(inventEmployee(random, { name, department, position, manager_id, type: "employee" }));
  });
  const caller = random.pick(people);
  addBelongings({ random, world }, caller);
  return caller;
}
