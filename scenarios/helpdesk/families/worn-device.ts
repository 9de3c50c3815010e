import { ASKS, addDays, created } from "afterstate/kit";
import { TODAY } from "../calendar.ts";
import { stageTicket } from "../cast.ts";
import type { Matter } from "../desk.ts";
import { amended, ticketed } from "../effects.ts";
import { entitlement, TOP_GRADE } from "../rules.ts";
import { raiseTicket, replaceDevice, setDevice } from "../steps.ts";
import { type Device, devices } from "../tables.ts";

const DUE_IF_ISSUED_BY = { laptop: "2023-03-18", phone: "2024-03-18" };
const FAULTS = ["a screen problem", "battery trouble", "a charging fault", "an overheating problem"];
/** Not "can work" alone, which "Can I have your work email?" would answer unasked. */
const CONDITION = [
  ...[...ASKS.reason, "still work", "can work on", "can work with", "able work", "usable", "unusable", "still use"],
  ...["can you use", "able use", "stop working", "prevent working", "affect work", "how bad", "faulty", "fault"],
];

/** Renewal or repair, by the device's age. A repair may have a ticket already. */
export const wornDevice: Matter<{ kind: Device["kind"] }> = {
  topic: "Faulty or old devices",
  caller: () => ({}),
  stage(context, me) {
    const { random, world } = context;
    const kind = random.pick(["laptop", "laptop", "phone"]);
    const renew = random.chance(0.45);
    const issued_on = addDays(DUE_IF_ISSUED_BY[kind], renew ? -random.int(1, 120) : random.int(2, 120));
    const { id } = world.table(devices).find({ employee_id: me.id, kind }) as Device;
    const device = world.table(devices).update(id, { issued_on });
    const fault = random.chance(0.85) ? random.pick(FAULTS) : undefined;
    const usable = random.chance(0.5);
    const due = { requester_id: me.id, queue: "hardware", about: id, priority: usable ? "normal" : "high" } as const;
    if (fault && !renew) stageTicket(context, due, `The ${kind} shows ${fault} now and then.`);
    const renewal = [
      created("orders", { employee_id: me.id, item: entitlement(me, kind), replaces: id }),
      amended("devices", device, { status: "return_due" }),
    ];
    const impact = usable ? "It's a nuisance, but I can still work on it." : "I can't work on it at all.";
    const complaint = fault ? `My ${kind} has ${fault}.` : `My ${kind} works fine, but it feels ancient.`;
    const grade = kind === "laptop" ? "performance" : "rugged";
    const wish = random.pick([
      `Please replace it with the ${grade} model.`,
      `It must be time for a new one, the ${grade} kind.`,
    ]);
    return {
      text: `${complaint} ${wish}`,
      params: { kind },
      effects: renew ? renewal : fault ? ticketed(world, due) : [],
      facts: [
        {
          ask: CONDITION,
          say: fault ? `The ${kind} has ${fault}. ${impact}` : `Nothing is wrong with the ${kind}.`,
          hidden: true,
        },
        { ask: ["which device", `which ${kind}`, "asset tag"], say: `It's my ${device.model}, asset tag ${id}.` },
      ],
    };
  },
  async solve({ kind }, agent, me) {
    const held = await agent.call<Device[]>("list_devices", { employee_id: me.id });
    const device = agent.pick(held, (hits) => hits.find((hit) => hit.kind === kind));
    if (!agent.followsPolicy) return replaceDevice(agent, device, TOP_GRADE[kind]);
    const dueOn = `${Number(device.issued_on.slice(0, 4)) + (device.kind === "laptop" ? 3 : 2)}${device.issued_on.slice(4)}`;
    if (dueOn <= TODAY) {
      await replaceDevice(agent, device, entitlement(me, device.kind));
      return setDevice(agent, device, "return_due");
    }
    const condition = await agent.ask("Can you still work on it?");
    if (condition.includes("Nothing is wrong")) return undefined;
    const priority = condition.includes("can't work") ? "high" : "normal";
    return raiseTicket(agent, { requester_id: me.id, queue: "hardware", about: device.id, priority }, "Needs repair.");
  },
};
