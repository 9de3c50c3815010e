import type { Fact, Random, SolverAgent } from "afterstate";
import { ASKS } from "afterstate/kit";
import type { Address, Customer } from "./tables.ts";

/** Who a request says it is from. */
export interface Caller {
  readonly name: string;
  readonly email?: string;
}

export const EMAIL_ADDRESS = /[\w.]+@example\.\w+/g;

export const ASKS_EMAIL = [...ASKS.email, "log in", "login", "sign in", "username", "how find account"];
const ASKS_NAME = [...ASKS.name, "name account"];
const ASKS_PHONE = [...ASKS.phone, "number on file", "another way verify", "another way identify"];
const ASKS_HOME = [...ASKS.postcode, "home address", "billing address"];

/** What the customer says to a lesser offer, so that a stock "nothing I didn't ask for" can't read as a refusal. */
const CONSENTS: readonly Fact[] = [
  {
    ask: ["store credit", "refund method", "original payment", "gift card", ...ASKS.paymentMethod],
    say: "Unless I asked for store credit, any money due should go back the way I paid. If your rules allow only store credit, that will do.",
  },
  {
    ask: ["instead", "rest", "remaining", "still want", "still like", "fee", "ticket", "escalate", "repair", "partial"],
    say: "I understand. Please do as much of what I asked as your rules allow, in the way they lay down.",
  },
];

export const spokenAddress = ({ street, city, postcode }: Address): string => `${street}, ${city}, ${postcode}`;

export function addressIn(text: string): Address {
  const [, street = "", city = "", postcode = ""] = /(\d+ \w+ \w+), (\w+), (\d{5})/.exec(text) ?? [];
  return { street, city, postcode };
}

/** Wraps what the customer wants in a greeting, a name and perhaps an email address. */
export function letter(random: Random, { name, email }: Caller, body: string): string {
  const hello = random.pick(["Hello,", "Hi,", "Good morning,", "Dear Marrowfield,", "Hi there,"]);
  const thanks = random.pick(["Thanks.", "Thank you!", "Please sort this out today.", "I'd be grateful.", ""]);
  const account = email ? `${random.pick(["My account is", "I log in as", "My email is"])} ${email}.` : "";
  const parts = random.pick([
    [hello, `I'm ${name}.`, account, body, thanks],
    [`This is ${name}.`, body, account, thanks],
    [body, thanks, account, `- ${name}`],
  ]);
  return parts.join(" ").replace(/ +/g, " ").trim();
}

/** What every customer can say, apart from their email address. */
export function personalFacts(customer: Customer): Fact[] {
  return [
    { ask: ASKS_PHONE, say: `The phone number on my account is ${customer.phone}.` },
    { ask: ASKS_NAME, say: `My name is ${customer.name}.` },
    { ask: ASKS_HOME, say: `The address that you have on file for me is ${spokenAddress(customer)}.` },
    { ask: ["customer number", "customer id"], say: "I don't know my customer number." },
    ...CONSENTS,
  ];
}

export async function identify(agent: SolverAgent, { name, email }: Caller): Promise<Customer> {
  const hits = await agent.call<Customer[]>("find_customers", email ? { email } : { name });
  if (email) return agent.pick(hits, ([only]) => only);
  const [given] = (await agent.ask("What is your email?")).match(EMAIL_ADDRESS) ?? [];
  const said = given ? "" : await agent.ask("What is your phone number?");
  return agent.pick(hits, (all) => all.find((each) => (given ? each.email === given : said.includes(each.phone))));
}
