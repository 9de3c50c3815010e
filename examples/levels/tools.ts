import { defineTool, ToolError, z } from "afterstate";
import { amountSchema, documentTools, roundMoney } from "afterstate/kit";
import { charges, loans, members } from "./tables.ts";

const checkPin = defineTool({
  name: "check_pin",
  description: "Check a member's PIN.",
  input: z.object({ member_id: z.string(), pin: z.string() }),
  readOnly: true,
  run: ({ member_id, pin }, { world }) => ({ correct: world.table(members).require(member_id).pin === pin }),
});

const getMember = defineTool({
  name: "get_member",
  description: "Get a member's record.",
  input: z.object({ member_id: z.string() }),
  readOnly: true,
  run({ member_id }, { world }) {
    const { pin: _, ...member } = world.table(members).require(member_id);
    return member;
  },
});

const getLoan = defineTool({
  name: "get_loan",
  description: "Get a loan, with the charges made for it.",
  input: z.object({ loan_id: z.string() }),
  readOnly: true,
  run: ({ loan_id }, { world }) => ({
    ...world.table(loans).require(loan_id),
    charges: world.table(charges).where({ loan_id }),
  }),
});

const setDueDate = defineTool({
  name: "set_due_date",
  description: "Set the day on which a loan is due.",
  input: z.object({ loan_id: z.string(), due: z.iso.date() }),
  run: ({ loan_id, due }, { world }) => world.table(loans).update(loan_id, { due }),
});

const waiveFine = defineTool({
  name: "waive_fine",
  description: "Waive some or all of the fine on a loan.",
  input: z.object({ loan_id: z.string(), amount: amountSchema }),
  run({ loan_id, amount }, { world }) {
    const loan = world.table(loans).require(loan_id);
    if (amount > loan.fine) throw new ToolError(`The fine is only $${loan.fine}.`);
    const member = world.table(members).require(loan.member_id);
    world.table(members).update(member.id, { waived_this_year: roundMoney(member.waived_this_year + amount) });
    return world.table(loans).update(loan_id, { fine: roundMoney(loan.fine - amount) });
  },
});

const chargeLostItem = defineTool({
  name: "charge_lost_item",
  description: "Mark a loan as lost, and charge the member for it.",
  input: z.object({ loan_id: z.string(), amount: amountSchema }),
  run(input, { world }) {
    world.table(loans).update(input.loan_id, { status: "lost" });
    return world.table(charges).create(input);
  },
});

export default [checkPin, getMember, getLoan, setDueDate, waiveFine, chargeLostItem, ...documentTools()];
