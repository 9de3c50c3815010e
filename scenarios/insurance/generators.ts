import { addDriver } from "./families/add-driver.ts";
import { cancelPolicy } from "./families/cancel-policy.ts";
import { changeCover } from "./families/change-cover.ts";
import { chaseClaim } from "./families/chase-claim.ts";
import { doublePayment } from "./families/double-payment.ts";
import { moveHouse } from "./families/move-house.ts";
import { noClaims } from "./families/no-claims.ts";
import { paymentRelief } from "./families/payment-relief.ts";
import { repeatClaim } from "./families/repeat-claim.ts";
import { replaceCar } from "./families/replace-car.ts";
import { reportClaim } from "./families/report-claim.ts";
import { settleClaim } from "./families/settle-claim.ts";
import { thirdParty } from "./families/third-party.ts";

export default [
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
];
