import { defineTool, ToolError, z } from "afterstate";
import { addon, cancelReason, cover, customers, excess, policies, vehicles } from "../tables.ts";
import { customer_id, normalizeKey, policy_id, policyView, requireActivePolicy, sortedById } from "./shared.ts";

const listPolicies = defineTool({
  name: "list_policies",
  description: "List a customer's policies, past and present, each with its car's model.",
  input: z.object({ customer_id }),
  readOnly: true,
  run({ customer_id }, { world }) {
    world.table(customers).require(customer_id);
    return sortedById(world.table(policies).where({ customer_id })).map((policy) => ({
      ...policy,
      model: world.table(vehicles).require(policy.plate).model,
    }));
  },
});

const getPolicy = defineTool({
  name: "get_policy",
  description: "Show a policy with its drivers and its car's entry in the vehicle register.",
  input: z.object({ policy_id }),
  readOnly: true,
  run: ({ policy_id }, { world }) => policyView(world, policy_id),
});

const lookUpVehicle = defineTool({
  name: "look_up_vehicle",
  description: "Show any car's entry in the vehicle register.",
  input: z.object({ plate: z.string().describe("Such as 7K2M-9QX.") }),
  readOnly: true,
  run: ({ plate }, { world }) => world.table(vehicles).require(normalizeKey(plate)),
});

const replaceVehicle = defineTool({
  name: "replace_vehicle",
  description: "Put another car on a policy, in place of its present one. It moves no money.",
  input: z.object({ policy_id, plate: z.string().describe("The new car's plate.") }),
  run(input, { world }) {
    requireActivePolicy(world, input.policy_id);
    const { plate } = world.table(vehicles).require(normalizeKey(input.plate));
    if (world.table(policies).find({ plate, status: "active" }))
      throw new ToolError(`The car ${plate} is on an active policy already.`);
    return world.table(policies).update(input.policy_id, { plate });
  },
});

const changeCover = defineTool({
  name: "change_cover",
  description: "Change a policy's level of cover, its excess or both. It moves no money and leaves add-ons alone.",
  input: z.object({ policy_id, cover: cover.optional(), excess: excess.optional() }),
  run({ policy_id, ...changes }, { world }) {
    requireActivePolicy(world, policy_id);
    if (!changes.cover && !changes.excess) throw new ToolError("Give a cover, an excess or both.");
    return world.table(policies).update(policy_id, changes);
  },
});

const setAddon = defineTool({
  name: "set_addon",
  description: "Add an add-on to a policy, or remove it. It moves no money.",
  input: z.object({ policy_id, addon, included: z.boolean() }),
  run({ policy_id, addon, included }, { world }) {
    const others = requireActivePolicy(world, policy_id).addons.filter((each) => each !== addon);
    return world.table(policies).update(policy_id, { addons: included ? [...others, addon] : others });
  },
});

const cancelPolicy = defineTool({
  name: "cancel_policy",
  description: "Cancel a policy for good. It moves no money.",
  input: z.object({
    policy_id,
    effective_date: z.iso.date().describe("The first day without cover."),
    reason: cancelReason,
  }),
  run({ policy_id, effective_date, reason }, { world }) {
    const { start_date, renewal_date } = requireActivePolicy(world, policy_id);
    if (effective_date < start_date || effective_date > renewal_date)
      throw new ToolError(`The effective date must be in the term, from ${start_date} to ${renewal_date}.`);
    return world.table(policies).update(policy_id, {
      status: "cancelled",
      cancelled_from: effective_date,
      cancel_reason: reason,
      next_payment_date: null,
    });
  },
});

export const policyTools = [
  listPolicies,
  getPolicy,
  lookUpVehicle,
  replaceVehicle,
  changeCover,
  setAddon,
  cancelPolicy,
];
