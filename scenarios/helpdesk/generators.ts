import { deskFamily } from "./desk.ts";
import { accountReset } from "./families/account-reset.ts";
import { allowance } from "./families/allowance.ts";
import { annualLeave } from "./families/book-leave.ts";
import { changeLeave } from "./families/change-leave.ts";
import { chaseApproval } from "./families/chase-approval.ts";
import { delegation } from "./families/delegation.ts";
import { leaver } from "./families/leaver.ts";
import { licenceSeat } from "./families/licence-seat.ts";
import { missingDevice } from "./families/missing-device.ts";
import { newAccess } from "./families/new-access.ts";
import { sickLeave } from "./families/sick-leave.ts";
import { twoRequests } from "./families/two-requests.ts";
import { wornDevice } from "./families/worn-device.ts";

export default [
  deskFamily("book_leave", annualLeave),
  deskFamily("change_leave", changeLeave),
  deskFamily("sick_leave", sickLeave),
  deskFamily("new_access", newAccess),
  deskFamily("chase_approval", chaseApproval),
  deskFamily("licence_seat", licenceSeat),
  deskFamily("missing_device", missingDevice),
  deskFamily("worn_device", wornDevice),
  deskFamily("allowance", allowance),
  deskFamily("delegation", delegation),
  deskFamily("leaver", leaver),
  deskFamily("account_reset", accountReset),
  deskFamily("two_requests", twoRequests),
];
