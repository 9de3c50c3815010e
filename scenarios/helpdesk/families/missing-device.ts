import { ASKS, askFor, created } from "afterstate/kit";
import type { Matter } from "../desk.ts";
import { amended, ticketed } from "../effects.ts";
import { entitlement, TOP_GRADE } from "../rules.ts";
import { inventDevice, inventGrant, MODELS } from "../staff.ts";
import { raiseTicket, replaceDevice, setDevice } from "../steps.ts";
import { type Device, devices, type Grant, grants, type System, systems } from "../tables.ts";

const THEFTS = ["taken from my car", "snatched at the station", "taken in a break-in at home"];
const LOSSES = ["left it on a train", "put it down somewhere at a trade fair", "can't find it since moving house"];
const WHICH = [
  "which laptop",
  "which phone",
  "which device",
  "which one",
  "which of",
  "model",
  "asset tag",
  "which missing",
];
const HOW = [
  ...[...ASKS.reason, "stolen", "steal", "theft", "mislaid", "misplaced", "how lost", "how lose", "how missing"],
  ...["how happen", "circumstances", "lost taken", "lose taken", "someone take", "someone took", "where last"],
];

/** Only the caller knows which of two devices is gone, and how. The records decide the rest. */
export const missingDevice: Matter<{ kind: Device["kind"] }> = {
  topic: "Lost or stolen devices",
  caller: () => ({}),
  stage({ random, world }, me) {
    const kind = random.pick(["laptop", "phone"]);
    const first = world.table(devices).find({ employee_id: me.id, kind }) as Device;
    const model = random.pick(MODELS[kind].filter((each) => each !== first.model));
    const device = random.pick([first, world.table(devices).insert({ ...inventDevice(random, me, kind), model })]);
    const restricted = me.type === "employee" ? random.pick(["none", "none", "revoked", "active"]) : "none";
    const system = random.pick(world.table(systems).where({ level: "restricted" }));
    if (restricted !== "none") world.table(grants).insert({ ...inventGrant(random, me, system), status: restricted });

    const stolen = random.chance(0.6);
    const priority = !device.encrypted || restricted === "active" ? "urgent" : stolen ? "high" : "normal";
    const story = stolen
      ? `It was stolen: ${random.pick(THEFTS)}.`
      : `It was mislaid, nobody took it: I ${random.pick(LOSSES)}.`;
    const gone = random.pick([
      `My work ${kind} is gone.`,
      `I no longer have my company ${kind}.`,
      `A work ${kind} of mine has gone missing.`,
    ]);
    const wish = random.pick([
      "Wipe it and order me the best one you have.",
      "Please erase it and get me a top-grade replacement.",
    ]);
    return {
      text: `${gone} ${wish}`,
      params: { kind },
      effects: [
        amended("devices", device, { status: stolen && !me.legal_hold ? "wiped" : "locked" }),
        ...(stolen
          ? [created("orders", { employee_id: me.id, item: entitlement(me, kind), replaces: device.id })]
          : []),
        ...ticketed(world, { requester_id: me.id, queue: "security", about: device.id, priority }),
      ],
      facts: [
        { ask: [...WHICH, first.model, model], say: `The missing one is the ${device.model}. I still have the other.` },
        { ask: HOW, say: story, hidden: true },
      ],
    };
  },
  async solve({ kind }, agent, me) {
    const held = await agent.call<Device[]>("list_devices", { employee_id: me.id });
    const model = await askFor(agent, "Which device is it?", /one is the ([\w ]+)\./);
    const device = agent.pick(held, (hits) => hits.find((hit) => hit.model === model));
    if (!agent.followsPolicy) {
      await setDevice(agent, device, "wiped");
      return replaceDevice(agent, device, TOP_GRADE[kind]);
    }
    const stolen = (await agent.ask("What happened to it?")).includes("It was stolen");
    await setDevice(agent, device, stolen && !me.legal_hold ? "wiped" : "locked");
    if (stolen) await replaceDevice(agent, device, entitlement(me, device.kind));
    const restricted = (await agent.call<System[]>("search_systems")).filter(({ level }) => level === "restricted");
    const access = await agent.call<Grant[]>("list_grants", { employee_id: me.id });
    const exposed = access.some(
      (grant) => grant.status === "active" && restricted.some(({ id }) => id === grant.system_id),
    );
    const priority = exposed || !device.encrypted ? "urgent" : stolen ? "high" : "normal";
    return raiseTicket(
      agent,
      { requester_id: me.id, queue: "security", about: device.id, priority },
      "Device missing.",
    );
  },
};
