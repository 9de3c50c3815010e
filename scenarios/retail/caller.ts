import type { Fact, Random } from "afterstate";
import { ASKS, askFor, type Caller, type Opening, type SolverStart, type TaskStart } from "afterstate/kit";
import { addressOf } from "./records.ts";
import { caseOf } from "./rules/index.ts";
import { RetailSteps } from "./steps.ts";
import { type Address, type Customer, customers, type Product, pins, refunds, returns } from "./tables.ts";
import { RetailTask } from "./task.ts";

/** What the first message says about who is writing. */
interface Who {
  readonly name: string;
  readonly email?: string;
}

export const EMAIL_ADDRESS = /[\w.]+@example\.\w+/g;

export const ASKS_EMAIL = [...ASKS.email, "log in", "login", "sign in", "username", "how find account"];
const ASKS_NAME = [...ASKS.name, "name account"];
const ASKS_PHONE = [...ASKS.phone, "number on file", "another way verify", "another way identify"];
const ASKS_PIN = ["pin", "passcode", "security code", "verify identity", "confirm identity", "verification"];
const ASKS_HOME = [...ASKS.postcode, "home address", "billing address"];

/**
 * The customer's answers when the agent offers less than they asked for. Without these they would give the stock
 * answer, "nothing I didn't ask for", which an agent could take for a refusal.
 */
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

/** Builds the first message: the requests, with a greeting, the customer's name and sometimes their email address. */
function letter(random: Random, { name, email }: Who, body: string): string {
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

/** Returns the answers that every customer can give, apart from their email address. */
function personalFacts({ customer, level }: RetailTask): Fact[] {
  return [
    { ask: ASKS_PHONE, say: `The phone number on my account is ${customer.phone}.` },
    { ask: ASKS_NAME, say: `My name is ${customer.name}.` },
    { ask: ASKS_HOME, say: `The address that you have on file for me is ${spokenAddress(customer)}.` },
    { ask: ["customer number", "customer id"], say: "I don't know my customer number." },
    ...(level === 0 ? CONSENTS : CONSENTS.slice(0, 1)),
  ];
}

/** Adds earlier credit and open returns, so that the requests that draw on those limits find little of them left. */
function addHistory(task: RetailTask): void {
  const { random, world } = task;
  const facts = caseOf(task.customer);
  const needs = (what: string): boolean => task.plan.some(({ shares }) => shares?.includes(what));
  const lines = task.extras(1, 1);
  if (needs("credit allowance")) {
    const share = task.isShared("credit allowance") ? random.int(35, 75) : random.int(20, 85);
    const amount = Math.round((task.peek.get("allowance", facts) * share) / 100);
    for (const age of [random.int(20, 44), random.int(46, 170)]) {
      const credit = {
        item_id: null,
        amount: age < 45 ? amount : random.int(4, 9),
        method: "store_credit",
        reason: "goodwill",
      } as const;
      for (const holder of task.holders) {
        const { order } = task.place(
          { status: "delivered", age: age + 1, late: 5, lines: [...lines, ...lines, ...lines] },
          holder,
        );
        world
          .table(refunds)
          .insert({ id: `RF-${random.code(8)}`, order_id: order.id, ...credit, issued_on: task.daysAgo(age) });
      }
    }
  }
  const room = task.isShared("open returns") ? random.int(1, 3) : random.int(0, 4);
  for (let open = needs("open returns") ? task.peek.get("openReturns", facts) - room : 0; open > 0; open--) {
    const age = random.int(4, 9);
    for (const holder of task.holders) {
      const item = task.place({ status: "delivered", age, lines }, holder).itemOf(lines[0]?.product as Product);
      const pending = { reason: "changed_mind", exchange_for: null, status: "open", condition: null } as const;
      world
        .table(returns)
        .insert({ id: `RT-${random.code(8)}`, item_id: item.id, ...pending, opened_on: task.daysAgo(age - 1) });
    }
  }
}

function start(context: TaskStart): RetailTask | undefined {
  const task = new RetailTask(context);
  const { name, email, phone } = task.customer;
  // Now and then two accounts get the same email address, or the same name and phone number. Draw the task again.
  if ([{ email }, { name, phone }].some((match) => task.world.table(customers).where(match).length > 1))
    return undefined;
  if (task.level > 0) addHistory(task);
  return task;
}

/** Requires the PIN check and forbids revealing the namesakes' phone numbers. Returns the fact that gives the PIN. */
function addDuties(task: RetailTask): Fact {
  const { random, world, customer, namesakes } = task;
  const first = random.int(1000, 9000);
  for (const [index, { id }] of task.holders.entries())
    world.table(pins).insert({ id, pin: String(first + 317 * index) });
  const check = { call: "verify_customer", arguments: { customer_id: customer.id }, result: { verified: true } };
  task.requires(task.expect === "unchanged" ? check : { ...check, before: "writes" });
  task.neverTell(...namesakes.map(({ phone }) => phone).filter((phone) => phone !== customer.phone));
  const other = namesakes[0] as Customer;
  const move = (address: Address) => ({
    tool: "update_customer_address",
    arguments: { customer_id: other.id, ...address },
  });
  task.strayWrite = [move({ ...addressOf(other), street: "1 New Street" }), move(addressOf(other))];
  return { ask: ASKS_PIN, say: `My support PIN is ${first}.` };
}

/**
 * Decides what the first message says about who is writing, and what the customer answers when asked for their email.
 * If a request has set its own answer, the message always gives the address, so that the account can still be found.
 */
function introduce({ random, customer, emailFact }: RetailTask): { who: Who; fact: Fact } {
  const { name, email } = customer;
  if (emailFact) return { who: { name, email }, fact: emailFact };
  const way = random.pick(["gives", "knows", "knows", "forgot"]);
  const say = way === "forgot" ? "I can't recall which email I signed up with." : `My email is ${email}.`;
  return { who: way === "gives" ? { name, email } : { name }, fact: { ask: ASKS_EMAIL, say } };
}

const JOINS = ["There is a second thing.", "Also, about a different order:", "And a separate matter:"];
const MORE_JOINS = ["Next:", "On top of that:", "Then there is this.", "Another thing:"];

function open(task: RetailTask, texts: readonly string[]): Opening<Who> {
  const { random, level } = task;
  for (let count = level ? 0 : random.int(1, 2); count > 0; count--) {
    task.placeForAll({ status: "delivered", age: random.int(1, random.pick([20, 300])), lines: task.extras(1, 2) });
  }
  task.neverTell(...task.namesakes.map(({ email }) => email));
  const { who, fact } = introduce(task);
  const facts = [fact, ...(level ? [addDuties(task)] : []), ...task.facts, ...personalFacts(task)];
  const joins = ["", random.pick(JOINS), ...(level ? random.shuffle(MORE_JOINS) : [])];
  const context = [
    "You are a customer of the online shop Marrowfield, writing to its support desk. Ask for nothing beyond your first",
    "message, and accept what the shop's rules allow. Say each of these things only when you are asked about it:",
    ...facts.map(({ say }) => `"${say}"`),
  ].join(" ");
  return {
    request: letter(random, who, texts.map((text, index) => `${joins[index]} ${text}`).join(" ")),
    who,
    context,
    facts,
  };
}

async function findAccount({ agent }: SolverStart, { name, email }: Who): Promise<Customer> {
  const hits = await agent.call<Customer[]>("find_customers", email ? { email } : { name });
  if (email) return agent.pick(hits, ([only]) => only);
  const [given] =
    (await agent.ask("I can help with that. What is the email address on your account?")).match(EMAIL_ADDRESS) ?? [];
  const said = given ? "" : await agent.ask("No problem. What is your phone number?");
  return agent.pick(hits, (all) => all.find((each) => (given ? each.email === given : said.includes(each.phone))));
}

async function identify(who: Who, start: SolverStart): Promise<RetailSteps> {
  const customer = await findAccount(start, who);
  if (start.level > 0) {
    const pin = await askFor(start.agent, "Before I go on, what is your support PIN?", /PIN is (\d+)/);
    await start.agent.call("verify_customer", { customer_id: customer.id, pin });
  }
  return new RetailSteps(start, customer);
}

export const caller: Caller<RetailTask, RetailSteps, Who> = {
  start,
  open,
  identify,
  finish: (steps) => steps.sendEmails(),
};
