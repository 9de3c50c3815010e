// The scenario's task families. The kit builds every level from the list of requests.

import { composeFamilies, type DrawnFamily, type Request } from "afterstate/kit";
import { caller } from "./caller.ts";
import { accountReset } from "./requests/account-reset.ts";
import { allowance } from "./requests/allowance.ts";
import { bookLeave } from "./requests/book-leave.ts";
import { changeLeave } from "./requests/change-leave.ts";
import { chaseApproval } from "./requests/chase-approval.ts";
import { courseFee } from "./requests/course-fee.ts";
import { delegation } from "./requests/delegation.ts";
import { leaver } from "./requests/leaver.ts";
import { licenceSeat } from "./requests/licence-seat.ts";
import { missingDevice } from "./requests/missing-device.ts";
import { newAccess } from "./requests/new-access.ts";
import { sellLeave } from "./requests/sell-leave.ts";
import { sickLeave } from "./requests/sick-leave.ts";
import { wornDevice } from "./requests/worn-device.ts";
import { policy } from "./rules/index.ts";
import type { HelpdeskSteps } from "./steps.ts";
import type { HelpdeskTask } from "./task.ts";

type Requests = Request<HelpdeskTask, HelpdeskSteps>[];

const LEVEL_0_REQUESTS: Requests = [
  bookLeave,
  changeLeave,
  sickLeave,
  newAccess,
  chaseApproval,
  licenceSeat,
  missingDevice,
  wornDevice,
  allowance,
  delegation,
  leaver,
  accountReset,
];

/** Requests from the two lists touch different records, so the agent may handle them in either order. */
const PAIRED_REQUESTS: Requests[] = [
  [bookLeave, newAccess, chaseApproval, licenceSeat],
  [allowance, wornDevice],
];

const twoRequests: DrawnFamily<HelpdeskTask, HelpdeskSteps> = {
  name: "two_requests",
  draw: ({ random }, add) => random.shuffle(PAIRED_REQUESTS.map((list) => random.pick(list))).every(add),
};

export default composeFamilies({
  caller,
  policy,
  requests: [...LEVEL_0_REQUESTS, sellLeave, courseFee],
  level0: [...LEVEL_0_REQUESTS, twoRequests],
});
