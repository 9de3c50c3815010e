import { cancellation } from "./families/cancellation.ts";
import { earlierReturn } from "./families/earlier-return.ts";
import { exchange } from "./families/exchange.ts";
import { lateDelivery } from "./families/late-delivery.ts";
import { missingParcel } from "./families/missing-parcel.ts";
import { newAddress } from "./families/new-address.ts";
import { newReturn } from "./families/new-return.ts";
import { otherAccount } from "./families/other-account.ts";
import { priceDrop } from "./families/price-drop.ts";
import { returnRefund } from "./families/return-refund.ts";
import { warranty } from "./families/warranty.ts";
import { familyOf, type Matter } from "./matter.ts";

const ABOUT_AN_ORDER: Matter[] = [cancellation, lateDelivery, priceDrop];
const ABOUT_AN_ITEM: Matter[] = [earlierReturn, exchange, returnRefund, warranty];

/** These span several orders, items or accounts, so a second matter would blur them or make them too long. */
const ALONE: Matter[] = [missingParcel, newAddress, newReturn, otherAccount];

export default [
  ...[...ABOUT_AN_ORDER, ...ABOUT_AN_ITEM, ...ALONE].map((matter) => familyOf(matter.name, [matter])),
  familyOf("two-requests", ABOUT_AN_ORDER, ABOUT_AN_ITEM),
];
