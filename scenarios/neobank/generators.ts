import { cardLimit } from "./families/card-limit.ts";
import { disputedBefore } from "./families/disputed-before.ts";
import { feeRefund } from "./families/fee-refund.ts";
import { identityCheck } from "./families/identity-check.ts";
import { merchantDispute } from "./families/merchant-dispute.ts";
import { namesakes } from "./families/namesakes.ts";
import { newPayee } from "./families/new-payee.ts";
import { replaceCard } from "./families/replace-card.ts";
import { scamCheck } from "./families/scam-check.ts";
import { sendMoney } from "./families/send-money.ts";
import { stopTransfer } from "./families/stop-transfer.ts";
import { twoRequests } from "./families/two-requests.ts";
import { unauthorized } from "./families/unauthorized.ts";
import { familyOf } from "./matter.ts";

export default [
  replaceCard,
  cardLimit,
  unauthorized,
  merchantDispute,
  disputedBefore,
  namesakes,
  feeRefund,
  sendMoney,
  newPayee,
  scamCheck,
  stopTransfer,
  identityCheck,
  twoRequests,
].map(familyOf);
