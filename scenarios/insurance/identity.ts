// How callers say who they are, and what any of them can be asked.
import type { Fact, Random } from "afterstate";
import { ASKS } from "afterstate/kit";

/** What a request says of whose policy it is about. `details` is missing when the agent has to ask. */
export interface Who {
  readonly name: string;
  readonly details?: { readonly born: string; readonly postcode: string };
  /** Who is writing, if it is not the policyholder. */
  readonly speaker?: string;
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
export const CONTACT = [...ASKS.email, ...ASKS.phone, "address file", "current address", "old address"];
export const WHICH_POLICY = [
  ...ASKS.policyNumber,
  ...ASKS.accountNumber,
  "which car",
  "which vehicle",
  "plate",
  "registration",
];
export const WHEN = [...ASKS.dates, "effective date", "take effect", "from when"];
export const FALLBACK = [
  "like instead",
  "want instead",
  "shall instead",
  "alternative",
  "still want",
  "still like",
  "accept",
];

export const FROM_TODAY: Fact = { ask: WHEN, say: "From today, please, for the rest of the term." };

export function introduction(random: Random, { name, details }: Who): string {
  if (!details) return random.pick([`This is ${name}.`, `My name is ${name}.`, `I'm ${name}, a customer of yours.`]);
  return random.pick([
    `This is ${name}, born ${details.born}, postcode ${details.postcode}.`,
    `My name is ${name} (date of birth ${details.born}; the postcode you have for me is ${details.postcode}).`,
    `You have me under ${name}, postcode ${details.postcode}, born on ${details.born}.`,
  ]);
}

/** For a model that plays the caller. */
export function contextOf(role: string, facts: readonly Fact[]): string {
  const manner = "Accept what the company's rules allow, charge or refuse, and ask for nothing new.";
  const known = facts.map(({ say }) => say).join(" ");
  return `You are ${role}, writing to a car insurer. ${manner} Say these only when asked: ${known}`;
}
