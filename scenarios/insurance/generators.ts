// The scenario's task families. The kit builds every level from the list of requests.

import { composeFamilies } from "afterstate/kit";
import { caller } from "./caller.ts";
import { addDriver } from "./requests/add-driver.ts";
import { cancelPolicy } from "./requests/cancel-policy.ts";
import { changeCover } from "./requests/change-cover.ts";
import { chaseClaim } from "./requests/chase-claim.ts";
import { doublePayment } from "./requests/double-payment.ts";
import { moveHouse } from "./requests/move-house.ts";
import { noClaims } from "./requests/no-claims.ts";
import { paymentRelief } from "./requests/payment-relief.ts";
import { repeatClaim } from "./requests/repeat-claim.ts";
import { replaceCar } from "./requests/replace-car.ts";
import { reportClaim } from "./requests/report-claim.ts";
import { settleClaim } from "./requests/settle-claim.ts";
import { thirdParty } from "./requests/third-party.ts";
import { policy } from "./rules/index.ts";

export default composeFamilies({
  caller,
  policy,
  requests: [
    addDriver,
    cancelPolicy,
    changeCover,
    chaseClaim,
    doublePayment,
    moveHouse,
    noClaims,
    paymentRelief,
    repeatClaim,
    replaceCar,
    reportClaim,
    settleClaim,
    thirdParty,
  ],
});
