import { defineTable, type RowOf, z } from "afterstate";

export const membership = z.enum(["adult", "student", "senior"]);
export const itemKind = z.enum(["book", "film", "game"]);

export const members = defineTable(
  "members",
  z.object({ id: z.string(), name: z.string(), pin: z.string(), membership, waived_this_year: z.number() }),
  { noun: "member" },
);

export const loans = defineTable(
  "loans",
  z.object({
    id: z.string(),
    member_id: z.string(),
    kind: itemKind,
    due: z.string(),
    fine: z.number(),
    status: z.enum(["out", "lost"]),
  }),
  { noun: "loan" },
);

export const charges = defineTable("charges", z.object({ id: z.string(), loan_id: z.string(), amount: z.number() }));

export type Member = RowOf<typeof members>;
export type Loan = RowOf<typeof loans>;
export type Charge = RowOf<typeof charges>;
