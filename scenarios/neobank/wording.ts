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

/** Unlike the kit's, it doesn't group thousands, and the requests of level 0 are frozen with it. */
export const dollars = (amount: number): string => `$${Number.isInteger(amount) ? amount : amount.toFixed(2)}`;

const WHICH = phrases("which one, which of, do you mean");
const WHEN = phrases("which date, what date, which day, what day, when did, when due");
/** Not "what for" or "reason" alone: "For security reasons, what is your postcode?" must not give a scam away. */
const PURPOSE = phrases(
  "purpose, why, what payment for, what transfer for, what money for, what paying for, what it for, what this for",
  "what that for, what funds for, reason payment, reason transfer, reason sending, reason paying",
);

/** Ways of asking for each fact. */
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

/** Ways of asking which of two people with one name is meant. */
export const whichPerson = (name: string): string[] => name.split(" ").map((part) => `which ${part}`);

/** Wraps what the customer wants in a greeting, who they are and a sign-off. */
export function letter(random: Random, who: string, body: readonly string[]): string {
  const hello = random.pick(["Hi.", "Hello.", "Good morning.", "Hey there.", "Hi Tidewren!", ""]);
  const bye = random.pick(["Thanks.", "Thank you!", "I'm in a bit of a hurry.", "Much appreciated.", "", ""]);
  const parts = random.chance(0.65) ? [hello, who, ...body, bye] : [hello, ...body, who, bye];
  return parts.filter(Boolean).join(" ");
}
