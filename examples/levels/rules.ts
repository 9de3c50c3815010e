import { definePolicy, defineRule } from "afterstate/kit";

const range = (from: number, to: number): number[] => Array.from({ length: to - from + 1 }, (_, at) => from + at);

export const rules = {
  renewal: defineRule({
    name: "length of a renewal",
    default: 14,
    choices: range(5, 35),
    says: (days) => [`a renewal adds ${days} days to the due date`, `a renewed loan falls due ${days} days later`],
    by: ["kind", "membership"],
  }),
  allowance: defineRule({
    name: "waiver allowance",
    default: 10,
    choices: range(5, 40),
    says: (dollars) => `a member can have up to $${dollars} of fines waived in a year`,
    by: ["membership"],
  }),
  lostFee: defineRule({
    name: "fee for a lost item",
    default: 20,
    choices: range(12, 45),
    says: (dollars) => `a lost item costs $${dollars}`,
    by: ["kind", "membership"],
  }),
};

export const policy = definePolicy({
  rules,
  attributes: {
    kind: { book: "books", film: "films", game: "games" },
    membership: { adult: "adult members", student: "student members", senior: "senior members" },
  },
  documents: [new URL("documents.yaml", import.meta.url)],
});
