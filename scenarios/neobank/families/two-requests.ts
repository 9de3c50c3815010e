import { changeEmail, unfreeze } from "../errands.ts";
import { defineMatter, oneOf } from "../matter.ts";
import { cardLimit } from "./card-limit.ts";
import { feeRefund } from "./fee-refund.ts";
import { sendMoney } from "./send-money.ts";
import { stopTransfer } from "./stop-transfer.ts";

// The two touch different tables, so neither changes the other's answer.
const aboutMoney = oneOf(feeRefund, sendMoney, stopTransfer);
const aboutAccount = oneOf(unfreeze, unfreeze, cardLimit, changeEmail);

/** Two requests under different sections of the policy. Either may be granted, cut down or refused. */
export const twoRequests = defineMatter({
  name: "two_requests",
  draw(draft) {
    const moneyFirst = draft.random.chance(0.5);
    const first = (moneyFirst ? aboutMoney : aboutAccount).draw(draft);
    draft.say("One more thing.", "There's something else, too.", "And a separate matter.");
    const second = (moneyFirst ? aboutAccount : aboutMoney).draw(draft);
    if (!first || !second) return undefined;
    return moneyFirst ? { money: first, account: second } : { money: second, account: first };
  },
  async settle({ money, account }, desk) {
    await aboutAccount.settle(account, desk);
    await aboutMoney.settle(money, desk);
  },
});
