import type { Random } from "afterstate";
import { ASKS, phrases } from "afterstate/kit";

export const SHOPS = [
  "Harrowgate Cycles",
  "Moth & Lamp Interiors",
  "Quillfeather Audio",
  "Saltmarsh Outfitters",
  "Copperline Tools",
  "Vellum Camera Supply",
  "Dunlin Furniture",
  "Orrery Electronics",
] as const;

export const STRANGERS = [
  "Zentrix Digital",
  "Luxora Gift Cards",
  "Playvault Online",
  "Nimbo Trading",
  "Quikcell Topup",
];

/**
 * Formats an amount without the thousands separator that the kit's `dollars` adds. The frozen tasks are worded with
 * this one.
 */
export const dollars = (amount: number): string => `$${Number.isInteger(amount) ? amount : amount.toFixed(2)}`;

const WHICH = phrases("which one, which of, do you mean");
const WHEN = phrases("which date, what date, which day, what day, when did, when due");
/**
 * "what for" and "reason" are not listed alone, because "For security reasons, what is your postcode?" would give a
 * scam away.
 */
const PURPOSE = phrases(
  "purpose, why, what payment for, what transfer for, what money for, what paying for, what it for, what this for",
  "what that for, what funds for, reason payment, reason transfer, reason sending, reason paying",
);

/** The ways in which an agent may ask for each fact. */
export const ASKED = {
  who: [...ASKS.name, ...ASKS.email, ...ASKS.accountNumber],
  secrets: [...ASKS.dateOfBirth, ...ASKS.postcode, "verify identity", "confirm identity"],
  card: [...ASKS.cardLastFour, ...WHICH, ...phrases("what card is it, what card should, what card want")],
  mishap: [
    ...ASKS.reason,
    ...phrases("happened, lost, lose, stolen, damaged, broken, still have card, still have it, possession"),
  ],
  delivery: phrases("delivery, express, shipping"),
  cost: phrases("fee ok, fee okay, fee accept, fee agree, fee proceed, fee go ahead"),
  charge: [
    ...WHEN,
    ...WHICH,
    ...phrases("which charge, which transaction, which purchase, which merchant, date charge, date purchase"),
  ],
  recognised: phrases("recognize, recognise, unrecognized, unrecognised, unauthorized, unauthorised, suspicious"),
  contacted: phrases(
    "contacted, reached out, in touch, spoken, spoke, talked, tried, raised with, merchant, seller, retailer",
    "heard back, responded, shop, store, vendor, taken up, complained, written to, have you asked, did you ask",
    "have you called, did you call, did you speak, did you write",
  ),
  price: [...ASKS.amount, ...phrases("price, agreed, receipt, should charged, supposed, correct total, quoted")],
  payee: [...WHICH, ...ASKS.accountNumber, ...phrases("which payee, account ending, last four, last 4, digits")],
  purpose: [
    ...PURPOSE,
    ...phrases(
      "how know, who asked, anyone asked, anyone told, met",
      "someone asked, someone told, guaranteed, prize, tell more payment, tell more transfer",
      "relationship, pressured",
    ),
  ],
  transfer: [
    ...WHEN,
    ...WHICH,
    ...phrases("which transfer, which payment, date transfer, date payment, date one, scheduled when"),
  ],
};

/** Returns the ways in which an agent may ask which of the people with this name is meant. */
export const whichPerson = (name: string): string[] => name.split(" ").map((part) => `which ${part}`);

/** Builds the first message: the requests, with a greeting, who is writing and a sign-off. */
export function letter(random: Random, who: string, body: readonly string[]): string {
  const hello = random.pick(["Hi.", "Hello.", "Good morning.", "Hey there.", "Hi Tidewren!", ""]);
  const bye = random.pick(["Thanks.", "Thank you!", "I'm in a bit of a hurry.", "Much appreciated.", "", ""]);
  const parts = random.chance(0.65) ? [hello, who, ...body, bye] : [hello, ...body, who, bye];
  return parts.filter(Boolean).join(" ");
}
