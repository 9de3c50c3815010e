import { ASKS, type Case, defineRequest, inventPerson } from "afterstate/kit";
import {
  type Car,
  caseOf,
  driverPrice,
  postcodePrice,
  proRata,
  type Quote,
  quoteForChange,
  type RuleValues,
  TODAY,
} from "../rules/index.ts";
import type { InsuranceSteps } from "../steps.ts";
import { type Customer, customers, drivers, type Policy, vehicles } from "../tables.ts";
import type { InsuranceTask } from "../task.ts";
import { FROM_TODAY } from "../wording.ts";

const ASKS_NEW_ADDRESS = [...ASKS.address, "new postcode", "where move", "where to", "new home", "city", "town"];
const ASKS_WHICH_DRIVER = ["which driver", "who remove", "driver name"];

interface Move {
  readonly customer: Customer;
  readonly postcode: string;
}

const bandOf = (postcode: string): number => Number(postcode >= "4") + Number(postcode >= "7");

function yearlyChange(rules: RuleValues, facts: Case, { customer, postcode }: Move): number {
  if (bandOf(postcode) === bandOf(customer.postcode)) return 0;
  return postcodePrice(rules, facts, postcode) - postcodePrice(rules, facts, customer.postcode);
}

/** Prices the move for the policy that also loses a driver. `born` is that driver's birth date. */
function quoteFor(rules: RuleValues, car: Car, move: Move, born: string, charged: number): Quote {
  return quoteForChange(
    rules,
    car,
    yearlyChange(rules, car.facts, move) - driverPrice(rules, car.facts, born),
    charged,
  );
}

/** Prices the move for a policy on which only the address changes. */
function repricing(rules: RuleValues, move: Move, policy: Policy, model: string): number {
  return proRata(yearlyChange(rules, caseOf(move.customer, policy, model), move), TODAY, policy);
}

/**
 * The customer moves house, which reprices every active policy. One policy also loses a driver, and gets one net amount
 * for both.
 */
export const moveHouse = defineRequest({
  name: "move_house",
  documents: ["moving", "drivers", "changes"],
  shares: ["fee ceiling"],
  excludes: ["cancel_policy"],
  generate(task: InsuranceTask): { model: string; leaving: string } | undefined {
    const { random, records, world, level } = task;
    const car = task.addInsuredCar();
    if (!car) return undefined;
    const { policy } = car;
    const { model } = car.vehicle;
    const { customer } = task;
    const overlapsOldAddress = (): boolean =>
      street === customer.street || city === customer.city || postcode === customer.postcode;
    let { street, city, postcode } = inventPerson(random);
    while (level > 0 && overlapsOldAddress()) ({ street, city, postcode } = inventPerson(random));
    const [leaving, staying] = [task.relativeName(), task.relativeName()];
    if (leaving === staying || overlapsOldAddress()) return undefined;
    const born = records.birthDateTurning(random.pick([25, 38, 70]), random.int(-90, 90));
    const driver = records.addDriver(policy, records.addLicence({ name: leaving, date_of_birth: born }));
    const secondLicence = records.addLicence({ name: staying });
    const second = records.addDriver(policy, secondLicence);

    task.decides(() => {
      const move = { customer, postcode };
      const priced = (date: string) => (rules: RuleValues) => quoteFor(rules, car, move, date, task.totals.fees);
      const keys = ["youngPrice", "adultPrice", "seniorPrice", "feeCap"] as const;
      const first = task.applyRules(keys, priced(born));
      const other = priced(secondLicence.date_of_birth);
      const correction = `It is ${staying} who comes off the ${model}, and ${leaving} stays on.`;
      const corrected = task.corrects(first, () => other(task.peek), correction);
      const driver_id = (corrected ? second : driver).id;
      task.updates(customers, { id: customer.id, street, city, postcode });
      task.updates(drivers, { id: driver_id, status: "removed" });
      const removal = { call: "set_driver_status", arguments: { driver_id } };
      task.postsQuote(car, corrected ? task.applyRules(keys, other) : first, [removal]);
      for (const each of task.policies().filter(({ id, status }) => status === "active" && id !== policy.id))
        task.posts(each.id, repricing(task.rules, move, each, world.table(vehicles).require(each.plate).model));
      task.notifies("updated_documents");
    });
    const wordings = [
      `I'm moving house today, so my address needs updating. ${leaving} isn't coming along and should come off the ${model}.`,
      `Please remove ${leaving} from the drivers of my ${model}. Oh, and I have a new address as of today.`,
      `Two changes: I've just moved, and ${leaving} no longer drives the ${model}, so take them off.`,
    ];
    task.saysRequest(car, wordings, [
      { ask: ASKS_NEW_ADDRESS, say: `My new address is ${street}, ${city}, ${postcode}.` },
      ...(level ? [] : [{ ask: ASKS_WHICH_DRIVER, say: `Only ${leaving} comes off, from the ${model}.` }]),
      FROM_TODAY,
    ]);
    return { model, leaving };
  },
  async solve({ model, leaving }, steps: InsuranceSteps) {
    const { agent, customer, rules } = steps;
    const car = await steps.findCar(model, "Change of address");
    const address = await steps.askAbout(car, "What is the new address?", /new address is ([^.]+)\./);
    const [street, city, postcode] = address.split(", ") as [string, string, string];
    const move = { customer, postcode };
    const offer = async (name: string) => {
      const driver = agent.pick(car.policy.drivers, (all) => all.find((each) => each.name === name));
      const quote = quoteFor(rules, car, move, driver.date_of_birth, steps.totals.fees);
      return { driver, quote, answer: await steps.quote(`On the ${model}, the move and taking off ${name}`, quote) };
    };
    const first = await offer(leaving);
    const meant = /It is (.+?) who comes off/.exec(first.answer)?.[1];
    const { driver, quote } = meant ? await offer(meant) : first;
    await agent.call("update_address", { customer_id: customer.id, street, city, postcode }, async () => {
      const hits = await agent.call<Customer[]>("search_customers", { name: customer.name });
      return hits.find((hit) => hit.id === customer.id && hit.postcode === postcode);
    });
    await steps.setDriver(car, driver.id, "removed");
    steps.report(`Your address is now ${address}, and ${driver.name} is off the ${model}.`);
    await steps.postQuote(car, quote);
    for (const other of steps.policies) {
      if (!agent.followsPolicy || other.status !== "active" || other.id === car.policy.id) continue;
      const amount = repricing(rules, move, other, other.model);
      if (amount === 0) continue;
      const id = await steps.post(other.id, amount, "policy_change");
      steps.report(`The move also brings a ${amount > 0 ? "charge" : "refund"} on the ${other.model} (${id}).`);
    }
    steps.queueNotification("updated_documents");
  },
});
