import { defineTool, ToolError, z } from "afterstate";
import { deviceItem, deviceStatus, devices, orders } from "../tables.ts";
import { listTool } from "./shared.ts";

const setDeviceStatus = defineTool({
  name: "set_device_status",
  description: "Lock or wipe a device remotely, call it back (return_due), or put it back in use. A wipe is final.",
  input: z.object({ device_id: z.string(), status: deviceStatus }),
  run({ device_id, status }, { world }) {
    if (world.table(devices).require(device_id).status === "wiped")
      throw new ToolError(`The device ${device_id} has been wiped.`);
    return world.table(devices).update(device_id, { status });
  },
});

const orderReplacement = defineTool({
  name: "order_replacement",
  description: "Order a replacement for a device, for the employee who has it. The old device's status stays as it is.",
  input: z.object({ device_id: z.string(), item: deviceItem }),
  run({ device_id, item }, { world }) {
    const { employee_id } = world.table(devices).require(device_id);
    const earlier = world.table(orders).find({ replaces: device_id });
    if (earlier) throw new ToolError(`The order ${earlier.id} replaces that device already.`);
    return world.table(orders).create({ employee_id, item, replaces: device_id });
  },
});

export const deviceTools = [
  listTool("list_devices", "List an employee's laptops and phones. The id is the asset tag.", devices, "id"),
  setDeviceStatus,
  listTool("list_device_orders", "List the replacements ordered for an employee.", orders, "id"),
  orderReplacement,
];
