import { defineTool, ToolError, type World, z } from "afterstate";
import { drivers, licences } from "../tables.ts";
import { normalizeKey, policy_id, requireActivePolicy } from "./shared.ts";

const licence_number = z.string().describe("Such as DL-7K2M9QXA.");

function refuseDuplicateDriver(world: World, policy_id: string, licence_number: string): void {
  if (world.table(drivers).find({ policy_id, licence_number, status: "active" }))
    throw new ToolError(`The holder of ${licence_number} is an active driver on ${policy_id} already.`);
}

const lookUpLicence = defineTool({
  name: "look_up_licence",
  description: "Show a driving licence's entry in the licence register: holder, status and penalty points.",
  input: z.object({ licence_number }),
  readOnly: true,
  run: ({ licence_number }, { world }) => world.table(licences).require(normalizeKey(licence_number)),
});

const addDriver = defineTool({
  name: "add_driver",
  description: "Make a new record of a named driver on a policy. It moves no money.",
  input: z.object({ policy_id, licence_number }),
  run({ policy_id, licence_number }, { world }) {
    requireActivePolicy(world, policy_id);
    const { number } = world.table(licences).require(normalizeKey(licence_number));
    refuseDuplicateDriver(world, policy_id, number);
    return world.table(drivers).create({ policy_id, licence_number: number, role: "named", status: "active" });
  },
});

const setDriverStatus = defineTool({
  name: "set_driver_status",
  description: "Remove a named driver from a policy, or make a removed one active again. It moves no money.",
  input: z.object({ driver_id: z.string(), status: z.enum(["active", "removed"]) }),
  run({ driver_id, status }, { world }) {
    const driver = world.table(drivers).require(driver_id);
    requireActivePolicy(world, driver.policy_id);
    if (driver.role === "policyholder") throw new ToolError("The policyholder is always a driver on their policy.");
    if (status === "active") refuseDuplicateDriver(world, driver.policy_id, driver.licence_number);
    return world.table(drivers).update(driver_id, { status });
  },
});

export const driverTools = [lookUpLicence, addDriver, setDriverStatus];
