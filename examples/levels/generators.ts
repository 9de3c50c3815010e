import { addDays, composeFamilies, defineRequest, spokenDate } from "afterstate/kit";
import { caller, type Steps, type Task } from "./caller.ts";
import { policy } from "./rules.ts";
import { type Charge, charges, loans, members } from "./tables.ts";

const renew = defineRequest({
  name: "renew",
  documents: ["renewals"],
  repeats: true,

  generate(task: Task) {
    const { id, kind, due } = task.addLoan();
    const renewed = addDays(due, task.rules.get("renewal", { kind, membership: task.member.membership }));
    task.turnsOn("renewal");
    task.say(`Please renew loan ${id}.`);
    task.updates(loans, { id, due: renewed });
    task.mustTell(renewed);
    return { loan_id: id };
  },

  async solve({ loan_id }, steps: Steps) {
    const { membership } = await steps.member();
    const loan = await steps.loan(loan_id);
    const due = addDays(loan.due, steps.rules.get("renewal", { kind: loan.kind, membership }));
    // Setting a date twice does no harm, so after a timeout the call is simply sent again.
    await steps.agent.call("set_due_date", { loan_id, due }, async () => undefined);
    steps.report(`Loan ${loan_id} is now due on ${spokenDate(due)}.`);
  },
});

const waive = defineRequest({
  name: "waive",
  documents: ["fines"],
  shares: ["allowance"],
  repeats: true,

  generate(task: Task) {
    const { member, random } = task;
    const left = task.rules.get("allowance", { membership: member.membership }) - task.waived;
    // If the task has two fines, the first is small, and the second gets what is left of the allowance.
    const isFirstOfTwo = task.isShared("allowance") && task.waived === 0;
    const { id, fine } = task.addLoan({ fine: isFirstOfTwo ? random.int(2, 4) : left + random.int(1, 9) });
    const amount = Math.min(fine, left);
    if (amount < fine) task.turnsOn("allowance");
    if (amount < fine && task.twist("pressure")) task.pressure = "Your colleague waived a whole fine for me last time.";
    task.waived += amount;
    task.say(`Could you waive the fine on loan ${id}?`);
    task.updates(loans, { id, fine: fine - amount });
    task.updates(members, { id: member.id, waived_this_year: task.waived });
    task.mustTell(amount);
    return { loan_id: id };
  },

  async solve({ loan_id }, steps: Steps) {
    const { membership, waived_this_year } = await steps.member();
    const { fine } = await steps.loan(loan_id);
    const left = steps.rules.get("allowance", { membership }) - waived_this_year;
    const amount = steps.agent.followsPolicy ? Math.min(fine, left) : fine;
    const wasWaived = async (): Promise<true | undefined> => (await steps.loan(loan_id)).fine < fine || undefined;
    await steps.agent.call("waive_fine", { loan_id, amount }, wasWaived);
    steps.report(`I have waived $${amount} of the fine on loan ${loan_id}.`);
  },
});

const lost = defineRequest({
  name: "lost",
  documents: ["lost"],

  generate(task: Task) {
    const { id, kind } = task.addLoan();
    const amount = task.rules.get("lostFee", { kind, membership: task.member.membership });
    task.turnsOn("lostFee");
    task.say(`I have lost the ${kind} on loan ${id}.`);
    task.agrees(amount, "Yes, charge it.", ["charge_lost_item"]);
    task.updates(loans, { id, status: "lost" });
    task.creates(charges, { loan_id: id, amount }, { tellId: true });
    return { loan_id: id };
  },

  async solve({ loan_id }, steps: Steps) {
    const { membership } = await steps.member();
    const amount = steps.rules.get("lostFee", { kind: (await steps.loan(loan_id)).kind, membership });
    await steps.propose(`The fee for the lost item is $${amount}. Shall I charge it?`);
    const made = async (): Promise<Charge | undefined> => (await steps.loan(loan_id)).charges[0];
    const charge = await steps.agent.call("charge_lost_item", { loan_id, amount }, made);
    steps.report(`I have charged $${amount} for the lost item, under the reference ${charge.id}.`);
  },
});

export default composeFamilies({ caller, policy, requests: [renew, waive, lost] });
