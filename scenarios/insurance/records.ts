import type { Random, TableRef } from "afterstate";
import { addDays, inventPerson, roundMoney, type Ticket, tickets } from "afterstate/kit";
import { daysAgo, daysSince, TODAY } from "./rules/index.ts";
import {
  type Addon,
  type Claim,
  type Customer,
  claims,
  customers,
  type Driver,
  drivers,
  type Licence,
  licences,
  type Policy,
  policies,
  type Transaction,
  transactions,
  type Vehicle,
  vehicles,
} from "./tables.ts";

export const MODELS = [
  ...["Aldor Finch", "Aldor Heron", "Brenna Sprite", "Brenna Tourer", "Corvo Lume", "Corvo Strada", "Halden Fjord"],
  ...["Halden Pike", "Kesta Mono", "Kesta Vento", "Orrin Ridge", "Orrin Scout", "Sayuri Aki", "Sayuri Nami"],
];
export const LENDERS = ["Millrace Auto Finance", "Beacon Leasing", "Garnet Credit"];
const INSTALMENT_DAYS = 30;

export interface Policyholder {
  readonly customer: Customer;
  readonly licence: Licence;
}

/**
 * Invents rows and saves them. The base state and the tasks both use it, so that an agent can't tell a task's rows from
 * the others.
 */
export class RecordFactory {
  constructor(
    readonly random: Random,
    private readonly add: <R extends object>(table: TableRef<R>, row: R) => R,
  ) {}

  addPolicyholder(fields: Partial<Customer> = {}): Policyholder {
    const { random } = this;
    const customer = this.add<Customer>(customers, {
      id: this.newId("CU"),
      ...inventPerson(random, fields.name),
      contact_by: random.chance(0.15) ? "post" : "email",
      authorised_contact: random.chance(0.15) ? inventPerson(random).name : null,
      ...fields,
    });
    return { customer, licence: this.addLicence({ name: customer.name, date_of_birth: customer.date_of_birth }) };
  }

  addLicence(fields: Partial<Licence> = {}): Licence {
    const { name, date_of_birth } = inventPerson(this.random);
    const points = this.random.pick([0, 0, 0, 2, 3]);
    return this.add<Licence>(licences, {
      number: this.newId("DL"),
      name,
      date_of_birth,
      status: "full",
      points,
      ...fields,
    });
  }

  addVehicle(keeper: string, fields: Partial<Vehicle> = {}): Vehicle {
    const { random } = this;
    return this.add<Vehicle>(vehicles, {
      plate: `${random.code(4)}-${random.code(3)}`,
      model: random.pick(MODELS),
      built: random.int(2010, 2021),
      group: random.int(6, 29),
      value: random.int(60, 380) * 100,
      modified: false,
      keeper,
      finance_company: null,
      sold_on: null,
      ...fields,
    });
  }

  /** Adds a policy, lists its holder as a driver, and adds its latest payments. */
  addPolicy({ customer, licence }: Policyholder, car: Vehicle, fields: Partial<Policy> = {}): Policy {
    const { random } = this;
    const { start_date = daysAgo(random.int(65, 320)), billing = random.pick(["annual", "monthly"]) } = fields;
    const financed = car.finance_company !== null;
    const { cover = financed || random.chance(0.6) ? "comprehensive" : random.pick(["liability", "standard"]) } =
      fields;
    const offered: Addon[] = cover === "comprehensive" ? ["glass", "hire_car"] : ["glass"];
    const running = daysSince(start_date) < 365;
    const paid = billing === "annual" ? 1 : Math.min(12, Math.floor(daysSince(start_date) / INSTALMENT_DAYS) + 1);
    const policy = this.add<Policy>(policies, {
      id: this.newId("PL"),
      customer_id: customer.id,
      plate: car.plate,
      status: running ? "active" : "expired",
      start_date,
      renewal_date: addDays(start_date, 365),
      cover,
      excess: random.pick(financed ? [250, 500] : [250, 500, 1000]),
      addons: offered.filter(() => random.chance(0.35)),
      annual_premium: roundMoney(random.int(5500, 15_000) * 0.12),
      billing,
      next_payment_date: running && billing === "monthly" ? addDays(start_date, paid * INSTALMENT_DAYS) : null,
      payment_postponed: false,
      cancelled_from: null,
      cancel_reason: null,
      ...fields,
    });
    this.addDriver(policy, licence, { role: "policyholder" });
    const amount = roundMoney(policy.annual_premium / (billing === "annual" ? 1 : 12));
    for (let instalment = Math.max(1, paid - 2); instalment <= paid; instalment++) {
      const day = addDays(start_date, (instalment - 1) * INSTALMENT_DAYS);
      this.addTransaction(policy, day, { kind: "payment", reason: "premium", amount, instalment });
    }
    return policy;
  }

  /** Adds an expired policy on the same car, which ended `gap` days before `next` began. */
  addEarlierTerm(holder: Policyholder, car: Vehicle, next: Policy, gap = 0): Policy {
    const start_date = addDays(next.start_date, -365 - gap);
    return this.addPolicy(holder, car, { start_date, billing: next.billing, cover: next.cover });
  }

  addDriver(policy: Policy, licence: Licence, fields: Partial<Driver> = {}): Driver {
    return this.add<Driver>(drivers, {
      id: this.newId("DR"),
      policy_id: policy.id,
      licence_number: licence.number,
      role: "named",
      status: "active",
      ...fields,
    });
  }

  /** Adds a transaction. It is a late fee unless `fields` says otherwise. */
  addTransaction(policy: Policy, day: string, fields: Partial<Transaction> = {}): Transaction {
    return this.add<Transaction>(transactions, {
      id: this.newId("TX"),
      policy_id: policy.id,
      kind: "charge",
      reason: "late_fee",
      amount: 20,
      instalment: null,
      status: "settled",
      posted_at: `${day}T06:${this.random.int(10, 59)}:00Z`,
      ...fields,
    });
  }

  addClaim(policy: Policy, fields: Pick<Claim, "type" | "status" | "incident_date"> & Partial<Claim>): Claim {
    const { type, status, incident_date, ...rest } = fields;
    const glassExcess = policy.addons.includes("glass") ? 0 : 75;
    const excess = type === "glass" ? glassExcess : policy.excess;
    const cost = excess + this.random.int(200, type === "glass" ? 700 : 3000);
    return this.add<Claim>(claims, {
      id: this.newId("CL"),
      customer_id: policy.customer_id,
      policy_id: policy.id,
      type,
      incident_date,
      reported_on: addDays(incident_date, 1),
      description: "Reported by phone.",
      driver_id: null,
      police_reference: type === "theft" || type === "vandalism" ? this.newId("PR") : null,
      excess,
      status,
      repair_cost: status === "assessed" || status === "paid" ? cost : null,
      paid_amount: status === "paid" ? cost - excess : null,
      paid_to: status === "paid" ? "customer" : null,
      ...rest,
    });
  }

  addTicket(claim: Claim, fields: Pick<Ticket, "priority" | "status">): Ticket {
    return this.add<Ticket>(tickets, {
      id: this.newId("TK"),
      requester_id: claim.customer_id,
      queue: "claims_handling",
      about: claim.id,
      ...fields,
      summary: "The customer is waiting for news of this claim.",
      created_at: `${addDays(claim.reported_on, 2)}T14:00:00Z`,
    });
  }

  /**
   * Returns the birth date of someone who turns `age` in `days` days. If `days` is negative, the birthday has passed.
   */
  birthDateTurning(age: number, days: number): string {
    const birthday = addDays(TODAY, days);
    return `${Number(birthday.slice(0, 4)) - age}${birthday.slice(4)}`;
  }

  newId(prefix: string): string {
    return `${prefix}-${this.random.code(8)}`;
  }
}
