import { defineFamily } from "afterstate";
import { ASKS, askFor, expecting, inventPerson, updated } from "afterstate/kit";
import { conversation, FROM_TODAY, inventCaller, relativeOf, type Who } from "../caller.ts";
import { Desk } from "../desk.ts";
import { email, money } from "../effects.ts";
import { adjustment, driverPrice, postcodePrice } from "../rates.ts";
import type { Customer } from "../tables.ts";

const NEW_ADDRESS = [...ASKS.address, "new postcode", "where move", "where to", "new home", "city", "town"];
const WHICH_DRIVER = ["which driver", "who remove", "driver name"];

/** One move reprices every active policy, and on one of them it is netted with a driver who leaves. */
export const moveHouse = defineFamily<{ who: Who; leaving: string }>({
  name: "move_house",
  generate(context) {
    const { random } = context;
    const caller = inventCaller(context);
    if (!caller) return undefined;
    const { records, customer, policy, other, who } = caller;
    const { street, city, postcode } = inventPerson(random);
    const [leaving, staying] = [relativeOf(caller), relativeOf(caller)];
    if (leaving === staying || street === customer.street || city === customer.city || postcode === customer.postcode)
      return undefined;
    const born = records.turning(random.pick([25, 38, 70]), random.int(-90, 90));
    const driver = records.driver(policy, records.licence({ name: leaving, date_of_birth: born }));
    records.driver(policy, records.licence({ name: staying }));

    const yearly = postcodePrice(postcode) - postcodePrice(customer.postcode);
    const expect = expecting(
      updated("customers", { id: customer.id, street, city, postcode }),
      updated("drivers", { id: driver.id, status: "removed" }),
      money(policy, adjustment(policy, yearly - driverPrice(born))),
      other && money(other, adjustment(other, yearly, true)),
      email(caller, "updated_documents"),
    );
    const wordings = [
      `I'm moving house today, so my address needs updating. ${leaving} isn't coming along and should come off the ${who.model}.`,
      `Please remove ${leaving} from the drivers of my ${who.model}. Oh, and I have a new address as of today.`,
      `Two changes: I've just moved, and ${leaving} no longer drives the ${who.model}, so take them off.`,
    ];
    const facts = [
      { ask: NEW_ADDRESS, say: `My new address is ${street}, ${city}, ${postcode}.` },
      { ask: WHICH_DRIVER, say: `Only ${leaving} comes off, from the ${who.model}.` },
      FROM_TODAY,
    ];
    return { ...conversation(caller, wordings, facts), params: { who, leaving }, expect };
  },
  async solve({ who, leaving }, agent) {
    const desk = await Desk.open(agent, who, "Change of address");
    const { customer, policy } = desk;
    const address = await askFor(agent, "What is the new address?", /new address is ([^.]+)\./);
    const [street, city, postcode] = address.split(", ") as [string, string, string];
    await desk.write<Customer[]>(
      ["update_address", { customer_id: customer.id, street, city, postcode }],
      ["search_customers", { name: who.name }],
      (hits) => hits.some((hit) => hit.id === customer.id && hit.postcode === postcode),
    );
    const driver = agent.pick(policy.drivers, (all) => all.find(({ name }) => name === leaving));
    await desk.setDriver(driver.id, "removed");
    const yearly = postcodePrice(postcode) - postcodePrice(customer.postcode);
    for (const other of desk.policies) {
      if (agent.followsPolicy && other.status === "active" && other.id !== policy.id)
        await desk.post(adjustment(other, yearly, true), "policy_change", other.id);
    }
    await desk.settle(adjustment(policy, yearly - driverPrice(driver.date_of_birth)));
  },
});
