// The base state: the rows that every task starts with, before it adds its own.

import { Random } from "afterstate";
import { fromToday, HOLIDAYS } from "./calendar.ts";
import { DEPARTMENTS, inventBelongings, inventEmployee, newId } from "./records.ts";
import type { Employee, System } from "./tables.ts";

const random = new Random("helpdesk");

const SYSTEMS = {
  open: ["Atlas Wiki", "Ledgerline Training", "Compass Sandbox", "Roomfinder"],
  controlled: ["Compass CRM", "Ledgerline Reports", "Forge Source", "Depot Stock", "Atlas Board Papers"],
  restricted: ["Ledgerline Payroll", "Forge Production", "Compass Contracts", "Depot Customs"],
};
const PRODUCTS = ["Draftwell", "Draftwell Render", "Plotwise", "Plotwise Maps", "Inkstone", "Inkstone Motion"];

const inventReports = (boss: Employee, count: number, given: Partial<Employee>): Employee[] =>
  Array.from({ length: count }, () =>
    inventEmployee(random, { department: boss.department, manager_id: boss.id, ...given }),
  );

const directors = DEPARTMENTS.map((department) =>
  inventEmployee(random, { department, position: "director", type: "employee" }),
);
const managers = directors.flatMap((director) => inventReports(director, 4, { position: "manager", type: "employee" }));
const staff = managers.flatMap((manager) => inventReports(manager, 9, {}));
const employees = [...directors, ...managers, ...staff];

const systems = Object.entries(SYSTEMS).flatMap(([level, names]) =>
  names.map((name) => ({ id: newId(random, "SYS"), name, level, owner_id: random.pick(directors).id }) as System),
);
const products = PRODUCTS.map((name) => ({ id: newId(random, "LIC"), name }));
const seats = products.flatMap((product) =>
  random.sample(staff, random.int(6, 9)).map((holder) => ({
    id: newId(random, "ST"),
    product_id: product.id,
    employee_id: holder.id,
    last_used_on: fromToday(-random.int(1, 45)),
  })),
);
const owned = employees.map((person) => inventBelongings(random, person, systems));

export default {
  employees,
  holidays: HOLIDAYS,
  systems,
  products,
  seats,
  devices: owned.flatMap(({ devices }) => devices),
  grants: owned.flatMap(({ grants }) => grants),
  leave: owned.flatMap(({ leave }) => leave),
};
