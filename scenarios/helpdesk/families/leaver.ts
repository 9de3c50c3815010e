import { ASKS, spokenDate } from "afterstate/kit";
import { fromToday, TODAY } from "../calendar.ts";
import { castPerson, colleagueFact } from "../cast.ts";
import type { Matter } from "../desk.ts";
import { amended, ticketed } from "../effects.ts";
import { newId } from "../staff.ts";
import { findColleague, learnDate, raiseTicket, releaseSeat, setDevice, write } from "../steps.ts";
import { type Device, devices, employees, type Grant, grants, products, type Seat, seats } from "../tables.ts";

const LAST_DAY = [
  ...ASKS.dates,
  ...[
    "last day",
    "final day",
    "leaving date",
    "when leave",
    "when does",
    "when finish",
    "already left",
    "still working",
  ],
];

/** Who reports it and when the last day is decide between a ticket alone and closing everything. */
export const leaver: Matter<{ name: string; department?: string; lastDay?: string }> = {
  topic: "Leavers",
  caller: () => ({ type: "employee", position: "manager" }),
  stage(context, me) {
    const { random, world } = context;
    const managers = world.table(employees).where({ position: "manager", department: me.department });
    const boss = random.chance(0.8) ? me : random.pick(managers.filter(({ id }) => id !== me.id));
    const person = castPerson(context, { department: me.department, manager_id: boss.id });
    const mine = { employee_id: person.id };
    const product_id = random.pick(world.table(products).all()).id;
    if (random.chance(0.7))
      world.table(seats).insert({ id: newId(random, "ST"), product_id, ...mine, last_used_on: fromToday(-9) });
    if (random.chance(0.3))
      world.table(devices).update(random.pick(world.table(devices).where(mine)).id, { status: "wiped" });

    const lastDay = fromToday(random.pick([-6, -5, -2, -1, 0, 0, 1, 9]));
    const priority = boss !== me ? "normal" : lastDay > TODAY ? "low" : "high";
    const effects = ticketed(world, { requester_id: me.id, queue: "hr", about: person.id, priority });
    if (priority === "high") {
      for (const grant of world.table(grants).where(mine))
        effects.push(amended("grants", grant, { status: "revoked" }));
      for (const seat of world.table(seats).where(mine)) effects.push(amended("seats", seat, { employee_id: null }));
      for (const device of world.table(devices).where({ ...mine, status: "in_use" }))
        effects.push(amended("devices", device, { status: person.legal_hold ? "locked" : "return_due" }));
    }
    const [placed, dated] = [random.chance(0.6), random.chance(0.4)];
    const who = placed ? `${person.name} in ${person.department}` : person.name;
    const when = `Their last day of work: ${spokenDate(lastDay)}.`;
    const news = random.pick([`${who} has resigned.`, `I need to report a leaver: ${who}.`, `Please offboard ${who}.`]);
    const wish = random.pick([
      "Shut off their access and licences and wipe their devices.",
      "Close everything now, and erase their kit.",
    ]);
    return {
      text: [news, ...(dated ? [when] : []), wish].join(" "),
      params: { name: person.name, ...(placed && { department: person.department }), ...(dated && { lastDay }) },
      effects,
      facts: [
        { ask: LAST_DAY, say: when },
        colleagueFact(person),
        {
          ask: ["are you manager", "report to you"],
          say: boss === me ? "I am their manager." : "They work on my projects, but I'm not their line manager.",
        },
      ],
    };
  },
  async solve({ name, department, lastDay: said }, agent, me) {
    const person = await findColleague(agent, name, department);
    const mine = { employee_id: person.id };
    if (agent.followsPolicy) {
      const lastDay = await learnDate(agent, said, "What is their last day?");
      const priority = person.manager_id !== me.id ? "normal" : lastDay <= TODAY ? "high" : "low";
      await raiseTicket(
        agent,
        { requester_id: me.id, queue: "hr", about: person.id, priority },
        `Last day ${lastDay}.`,
      );
      if (priority !== "high") return;
    }
    for (const { id, status } of await agent.call<Grant[]>("list_grants", mine)) {
      if (status === "active")
        await write(agent, "revoke_grant", { grant_id: id }, ["list_grants", mine], { id, status: "revoked" });
    }
    for (const { id, product_id } of await agent.call<Seat[]>("list_seats", mine))
      await releaseSeat(agent, id, product_id);
    const fate = !agent.followsPolicy ? "wiped" : person.legal_hold ? "locked" : "return_due";
    for (const device of await agent.call<Device[]>("list_devices", mine)) {
      if (device.status === "in_use") await setDevice(agent, device, fate);
    }
  },
};
