// The scenario's task families. The kit builds every level from the list of requests.

import { composeFamilies, type DrawnFamily, type Request } from "afterstate/kit";
import { caller } from "./caller.ts";
import { cancellation } from "./requests/cancellation.ts";
import { earlierReturn } from "./requests/earlier-return.ts";
import { exchange } from "./requests/exchange.ts";
import { lateDelivery } from "./requests/late-delivery.ts";
import { missingParcel } from "./requests/missing-parcel.ts";
import { newAddress } from "./requests/new-address.ts";
import { newReturn } from "./requests/new-return.ts";
import { otherAccount } from "./requests/other-account.ts";
import { priceDrop } from "./requests/price-drop.ts";
import { returnRefund } from "./requests/return-refund.ts";
import { warranty } from "./requests/warranty.ts";
import { policy } from "./rules/index.ts";
import type { RetailSteps } from "./steps.ts";
import type { RetailTask } from "./task.ts";

type Requests = Request<RetailTask, RetailSteps>[];

const ABOUT_AN_ORDER: Requests = [cancellation, lateDelivery, priceDrop];
const ABOUT_AN_ITEM: Requests = [earlierReturn, exchange, returnRefund, warranty];
const requests: Requests = [...ABOUT_AN_ORDER, ...ABOUT_AN_ITEM, missingParcel, newAddress, newReturn, otherAccount];

/** Makes a level 0 family whose tasks hold one request from each of the lists. */
const oneFromEach = (name: string, ...lists: Requests[]): DrawnFamily<RetailTask, RetailSteps> => ({
  name,
  draw: ({ random }, add) => random.shuffle(lists.map((list) => random.pick(list))).every(add),
});

export default composeFamilies({
  caller,
  policy,
  requests,
  level0: [
    ...requests.map((request) => oneFromEach(request.name, [request])),
    oneFromEach("two-requests", ABOUT_AN_ORDER, ABOUT_AN_ITEM),
  ],
});
