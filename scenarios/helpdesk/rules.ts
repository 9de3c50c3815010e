import type { World } from "afterstate";
import { coversToday } from "./calendar.ts";
import { type Device, delegations, type Employee, employees, leave, type Order } from "./tables.ts";

// The rules of policy.md that several families need, worked out from the world.

export function isAway(world: World, employee_id: string): boolean {
  return world.table(leave).where({ employee_id, status: "booked" }).some(coversToday);
}

export function approverOf(world: World, person: Employee): string {
  const manager = world.table(employees).require(person.manager_id as string);
  const cover = world.table(delegations).where({ manager_id: manager.id, status: "active" }).find(coversToday);
  if (cover && cover.delegate_id !== person.id) return cover.delegate_id;
  return cover || isAway(world, manager.id) ? (manager.manager_id as string) : manager.id;
}

export function balanceOf(world: World, person: Employee): number {
  const taken = world.table(leave).where({ employee_id: person.id, kind: "annual", status: "booked" });
  return taken.reduce((left, { days }) => left - days, person.annual_leave_days);
}

export const TOP_GRADE = { laptop: "laptop_performance", phone: "phone_rugged" } as const;

export function entitlement({ type, department }: Employee, kind: Device["kind"]): Order["item"] {
  const favoured = kind === "laptop" ? ["Engineering", "Design"] : ["Field Service"];
  return type === "employee" && favoured.includes(department) ? TOP_GRADE[kind] : `${kind}_standard`;
}
