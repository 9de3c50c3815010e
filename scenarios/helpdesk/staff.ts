import type { Random } from "afterstate";
import { addDays, inventPerson } from "afterstate/kit";
import { fromToday, type Period, spanOf, workingDays } from "./calendar.ts";
import { type Device, type Employee, type Grant, type Leave, OFFICES, type System } from "./tables.ts";

// The base state and the tasks make their rows here alike, so that a task's own rows don't stand out.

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

/** The period must hold a working day. */
export function inventLeave(random: Random, person: Employee, period: Period): Leave {
  const span = spanOf(workingDays(person, period));
  return { id: newId(random, "LV"), employee_id: person.id, kind: "annual", ...span, status: "booked" };
}

/** What everybody has: a laptop and a phone, some everyday access, and for employees a winter break. */
export function belongings(random: Random, person: Employee, systems: readonly System[]) {
  const everyday = systems.filter(({ level }) => level !== "restricted");
  const start = addDays("2026-01-05", random.int(0, 30));
  return {
    devices: [inventDevice(random, person, "laptop"), inventDevice(random, person, "phone")],
    grants: random.sample(everyday, random.int(1, 2)).map((system) => inventGrant(random, person, system)),
    leave: person.type === "employee" ? [inventLeave(random, person, { start, end: addDays(start, 6) })] : [],
  };
}
