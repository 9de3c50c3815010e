import type { Fact, Random } from "afterstate";
import { ASKS } from "afterstate/kit";

/** What the first message says about the policyholder. If `details` is missing, the agent has to ask for them. */
export interface Who {
  readonly name: string;
  readonly details?: { readonly born: string; readonly postcode: string };
  /** The name of the person who is writing, if that is not the policyholder. */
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

/** Returns the instructions for a model that plays the caller. */
export function contextOf(role: string, facts: readonly Fact[]): string {
  const manner = "Accept what the company's rules allow, charge or refuse, and ask for nothing new.";
  const known = facts.map(({ say }) => say).join(" ");
  return `You are ${role}, writing to a car insurer. ${manner} Say these only when asked: ${known}`;
}
