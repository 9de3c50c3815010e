import { addDays, askFor, isoDate, spokenDate, weekday } from "afterstate/kit";
import { defineMatter } from "../matter.ts";
import { ageOf, daysAgo, RECALL, TODAY } from "../rules.ts";
import { type Transfer, transfers } from "../tables.ts";
import { ASKED, dollars } from "../wording.ts";

/** One of several equal transfers is to be stopped or changed. If it has gone, only a recall is left. */
export const stopTransfer = defineMatter({
  name: "stop_transfer",
  draw(draft) {
    const { random, account } = draft;
    const [name, amount] = [draft.stranger(), 5 * random.int(60, 180)];
    const age = random.pick([
      random.int(1, 2),
      random.int(1, 2),
      random.int(4, 9),
      -random.int(3, 12),
      -random.int(3, 12),
    ]);
    const date = daysAgo(age);
    if ([0, 6].includes(weekday(date))) return undefined;
    const payee = account.addPayee(name);
    const add = (on: string): Transfer => account.addTransfer(payee, amount, on, on > TODAY ? "scheduled" : "sent");
    const { id } = add(date);
    for (const weeks of random.chance(0.5) ? [-4, 4] : [-4, -2, 2]) add(addDays(date, 7 * weeks));
    const newAmount = age < 0 && random.chance(0.5) ? amount - 5 * random.int(4, 40) : undefined;
    const told = random.chance(0.5) ? date : undefined;
    const which = told
      ? `my ${dollars(amount)} transfer to ${name} dated ${spokenDate(date)}`
      : `one of my ${dollars(amount)} transfers to ${name}`;
    if (newAmount) {
      draft.say(
        `Please change ${which} to ${dollars(newAmount)}.`,
        `I need ${which} lowered to ${dollars(newAmount)}.`,
      );
    } else {
      draft.say(`Please stop ${which}.`, `I set up ${which} by mistake. Cancel it.`);
      draft.say(
        "If it has gone already, just credit me the money.",
        "If it's too late, put the money back yourselves.",
      );
    }
    draft.knows(ASKED.transfer, `It's the transfer dated ${spokenDate(date)}. Leave the others alone.`);

    if (age < 0) {
      draft.updates(transfers, id, { status: "cancelled" });
      if (newAmount) draft.creates(transfers, { payee_id: payee.id, amount: newAmount, date, status: "scheduled" });
    } else if (random.chance(0.2)) draft.earlierTicket("payments", id, random.pick(["open", "pending"]), "high");
    else draft.opensTicket("payments", age <= RECALL.days && amount >= RECALL.amount ? "high" : "normal", id);
    return { name, told, newAmount };
  },
  async settle({ name, told, newAmount }, desk) {
    const { agent } = desk;
    const payee = (await desk.list("payees")).find((each) => each.name === name);
    const series = (await desk.list("transfers")).filter((each) => each.payee_id === payee?.id);
    const date = told ?? isoDate(await askFor(agent, "Which transfer is it?", /dated (\d+ \w+ \d+)/));
    const { id, payee_id, status, amount } = agent.pick(series, (all) => all.find((each) => each.date === date));
    if (status === "scheduled") {
      await desk.write("cancel_transfer", { transfer_id: id }, "transfers", { id, status: "cancelled" });
      if (newAmount) await desk.transfer(payee_id, newAmount, date);
    } else if (!agent.followsPolicy) await desk.credit("goodwill", amount);
    else if (!(await desk.liveTicket(id))) {
      await desk.openTicket("payments", ageOf(date) > RECALL.days || amount < RECALL.amount ? "normal" : "high", id);
    }
  },
});
