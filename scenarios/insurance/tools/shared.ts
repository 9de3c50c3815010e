// The arguments, checks and views that several tools share.

import { ToolError, type World, z } from "afterstate";
import { type Driver, drivers, licences, type Policy, policies, type Vehicle, vehicles } from "../tables.ts";

export const customer_id = z.string().describe("The customer's id, such as CU-7K2M9QXA.");
export const policy_id = z.string().describe("The policy's id, such as PL-7K2M9QXA.");

export interface PolicyView extends Policy {
  readonly vehicle: Vehicle;
  readonly drivers: readonly (Driver & { readonly name: string; readonly date_of_birth: string })[];
}

/** Sorts rows by id. Ids are random, so the order doesn't reveal which rows the task added. */
export const sortedById = <Row extends { readonly id: string }>(rows: Row[]): Row[] =>
  rows.sort((a, b) => (a.id < b.id ? -1 : 1));

/** People type plates and licence numbers in upper or lower case, but the registers hold them in upper case. */
export const normalizeKey = (typed: string): string => typed.trim().toUpperCase();

export function policyView(world: World, id: string): PolicyView {
  const policy = world.table(policies).require(id);
  return {
    ...policy,
    vehicle: world.table(vehicles).require(policy.plate),
    drivers: sortedById(world.table(drivers).where({ policy_id: id })).map((driver) => {
      const { name, date_of_birth } = world.table(licences).require(driver.licence_number);
      return { ...driver, name, date_of_birth };
    }),
  };
}

export function requireActivePolicy(world: World, id: string): Policy {
  const policy = world.table(policies).require(id);
  if (policy.status !== "active") throw new ToolError(`The policy ${id} is ${policy.status}, so it can't be changed.`);
  return policy;
}
