import type { Fact, GeneratorContext, UserBrief } from "afterstate";
import { ASKS, inventPerson, spokenDate } from "afterstate/kit";
import { type Holder, MODELS, Records } from "./records.ts";
import { type Customer, customers, type Policy, type Vehicle } from "./tables.ts";

/** What a request says of whose policy it is about. `details` is missing when the agent has to ask. */
export interface Who {
  readonly name: string;
  readonly details?: { readonly born: string; readonly postcode: string };
  readonly model: string;
}

export interface Caller extends Holder {
  readonly records: Records;
  readonly vehicle: Vehicle;
  readonly policy: Policy;
  /** The customer's active policy on a second car. */
  readonly other: Policy | undefined;
  readonly who: Who;
}

interface Setup {
  readonly customer?: Partial<Customer>;
  readonly vehicle?: Partial<Vehicle>;
  readonly policy?: Partial<Policy>;
  /** The policy is a renewal, with its last term on file. Default: in half of the tasks. */
  readonly renewed?: boolean;
}

export const IDENTITY = [
  ...ASKS.name,
  ...ASKS.dateOfBirth,
  ...ASKS.postcode,
  "verify identity",
  "details again",
  "details match",
  "double check",
];
const CONTACT = [...ASKS.email, ...ASKS.phone, "address file", "current address", "old address"];
export const WHICH_POLICY = [
  ...ASKS.policyNumber,
  ...ASKS.accountNumber,
  "which car",
  "which vehicle",
  "plate",
  "registration",
];
export const WHEN = [...ASKS.dates, "effective date", "take effect", "from when"];
const FALLBACK = ["like instead", "want instead", "shall instead", "alternative", "still want", "still like", "accept"];

/** A customer with a policy, among namesakes who drive the same model. Undefined if the draw has a true twin. */
export function inventCaller({ random, world }: GeneratorContext, setup: Setup = {}): Caller | undefined {
  const records = new Records(random, (table, row) => world.table(table).insert(row));
  const holder = records.holder(setup.customer);
  const { name, date_of_birth, postcode } = holder.customer;
  const [model, otherModel] = random.sample(MODELS, 2) as [string, string];
  const vehicle = records.vehicle(name, { model, ...setup.vehicle });
  const policy = records.policy(holder, vehicle, setup.policy);
  if (setup.renewed ?? random.chance(0.5)) records.earlierTerm(holder, vehicle, policy);
  const other = random.chance(0.6) ? records.policy(holder, records.vehicle(name, { model: otherModel })) : undefined;
  // Two birthdays by two addresses: no corner of that grid looks more like the caller than another.
  const stranger = inventPerson(random, name);
  const [here, there] = [holder.customer, stranger].map(({ street, city, postcode }) => ({ street, city, postcode }));
  const corners = [
    { date_of_birth, ...there },
    { date_of_birth: stranger.date_of_birth, ...here },
    { date_of_birth: stranger.date_of_birth, ...there },
  ];
  for (const corner of random.sample(corners, random.int(1, 2))) {
    const namesake = records.holder({ name, ...corner });
    const car = records.vehicle(name, { model });
    const current = records.policy(namesake, car);
    if (random.chance(0.5)) records.earlierTerm(namesake, car, current);
    if (random.chance(0.5)) records.policy(namesake, records.vehicle(name, { model: otherModel }));
  }
  if (world.table(customers).where({ name, date_of_birth, postcode }).length > 1) return undefined;
  const details = random.chance(0.5) ? { details: { born: spokenDate(date_of_birth), postcode } } : {};
  return { ...holder, records, vehicle, policy, other, who: { name, model, ...details } };
}

/** Someone with the customer's last name and another first name. */
export function relativeOf({ customer, records }: Pick<Caller, "customer" | "records">): string {
  for (;;) {
    const name = `${inventPerson(records.random).name.split(" ")[0]} ${customer.name.split(" ")[1]}`;
    if (name !== customer.name) return name;
  }
}

function introduction({ who: { name, details }, records: { random } }: Caller): string {
  if (!details) return random.pick([`This is ${name}.`, `My name is ${name}.`, `I'm ${name}, a customer of yours.`]);
  return random.pick([
    `This is ${name}, born ${details.born}, postcode ${details.postcode}.`,
    `My name is ${name} (date of birth ${details.born}; the postcode you have for me is ${details.postcode}).`,
    `You have me under ${name}, postcode ${details.postcode}, born on ${details.born}.`,
  ]);
}

/** The request, in one of the `wordings`, and the policyholder who makes it. */
export function conversation(
  caller: Caller,
  wordings: readonly string[],
  own: readonly Fact[],
): { request: string; user: UserBrief } {
  const { customer, vehicle, records } = caller;
  const { random } = records;
  const parts = [introduction(caller), random.pick(wordings)];
  const request = [
    random.pick(["Hello.", "Hi there.", "Good morning.", ""]),
    ...(random.chance(0.7) ? parts : parts.reverse()),
    random.pick(["Thanks.", "Thank you very much.", "I'm in a bit of a hurry.", "", ""]),
  ];
  const born = spokenDate(customer.date_of_birth);
  const facts = [
    { ask: IDENTITY, say: `I am ${customer.name}, born on ${born}, and my postcode on file is ${customer.postcode}.` },
    ...own,
    {
      ask: WHICH_POLICY,
      say: `I don't have my policy number here. It's the current policy on the ${vehicle.model}, plate ${vehicle.plate}.`,
    },
    { ask: CONTACT, say: `You have me at ${customer.street}, ${customer.city}, ${customer.email}, ${customer.phone}.` },
    { ask: FALLBACK, say: "Whatever your rules allow of my request is fine by me, at the price that they set." },
  ];
  return {
    request: request.join(" ").replace(/ +/g, " ").trim(),
    user: brief(`the policyholder, ${customer.name}`, facts),
  };
}

export function brief(role: string, facts: readonly Fact[]): UserBrief {
  const manner = "Accept what the company's rules allow, charge or refuse, and ask for nothing new.";
  const known = facts.map(({ say }) => say).join(" ");
  return { context: `You are ${role}, writing to a car insurer. ${manner} Say these only when asked: ${known}`, facts };
}

export const FROM_TODAY: Fact = { ask: WHEN, say: "From today, please, for the rest of the term." };
