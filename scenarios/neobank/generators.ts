// The scenario's task families. The kit builds every level from the list of requests.

import { composeFamilies, type DrawnFamily, type Request } from "afterstate/kit";
import { caller } from "./caller.ts";
import { cardLimit } from "./requests/card-limit.ts";
import { cashback } from "./requests/cashback.ts";
import { disputedBefore } from "./requests/disputed-before.ts";
import { duplicateCharge } from "./requests/duplicate-charge.ts";
import { feeRefund } from "./requests/fee-refund.ts";
import { identityCheck, onceVerified } from "./requests/identity-check.ts";
import { merchantDispute } from "./requests/merchant-dispute.ts";
import { newPayee } from "./requests/new-payee.ts";
import { replaceCard } from "./requests/replace-card.ts";
import { scamCheck } from "./requests/scam-check.ts";
import { sendMoney } from "./requests/send-money.ts";
import { changeEmail, unfreeze } from "./requests/small-requests.ts";
import { stopTransfer } from "./requests/stop-transfer.ts";
import { unauthorized } from "./requests/unauthorized.ts";
import { policy } from "./rules/index.ts";
import type { NeobankSteps } from "./steps.ts";
import type { NeobankTask } from "./task.ts";

type Requests = Request<NeobankTask, NeobankSteps>[];

// Requests from the two lists touch different tables, so neither changes the other's answer.
const ABOUT_MONEY: Requests = [feeRefund, sendMoney, stopTransfer];
const ABOUT_THE_ACCOUNT: Requests = [unfreeze, unfreeze, cardLimit, changeEmail];

const twoRequests: DrawnFamily<NeobankTask, NeobankSteps> = {
  name: "two_requests",
  draw(task, add) {
    const { random } = task;
    const moneyFirst = random.chance(0.5);
    const first = add(random.pick(moneyFirst ? ABOUT_MONEY : ABOUT_THE_ACCOUNT));
    task.sayOneOf("One more thing.", "There's something else, too.", "And a separate matter.");
    return add(random.pick(moneyFirst ? ABOUT_THE_ACCOUNT : ABOUT_MONEY)) && first;
  },
};

const requests: Requests = [
  replaceCard,
  cardLimit,
  unauthorized,
  merchantDispute,
  disputedBefore,
  duplicateCharge,
  feeRefund,
  cashback,
  sendMoney,
  newPayee,
  scamCheck,
  stopTransfer,
  unfreeze,
  changeEmail,
];

export default composeFamilies({
  caller,
  policy,
  requests: requests.map(onceVerified),
  level0: [
    replaceCard,
    cardLimit,
    unauthorized,
    merchantDispute,
    disputedBefore,
    { name: "namesakes", draw: (_, add) => add(duplicateCharge) },
    feeRefund,
    sendMoney,
    newPayee,
    scamCheck,
    stopTransfer,
    identityCheck,
    twoRequests,
  ],
});
