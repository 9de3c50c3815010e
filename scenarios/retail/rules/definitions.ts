// The business rules. From level 1 up each task draws a rule's value from `choices`; level 0 uses `default`.

import { defineRule, dollars, type Rule } from "afterstate/kit";

/** Level 0 doesn't have some of the limits, so their default is too high ever to be reached. */
const NO_LIMIT = 100_000;

const days = (count: number): string => (count === 1 ? "1 day" : `${count} days`);

const restockingRule = (goods: string, defaultValue: number, choices: number[]): Rule<number> =>
  defineRule({
    name: `restocking fee on ${goods}`,
    default: defaultValue,
    choices,
    by: ["membership", "region"],
    dated: "returns opened",
    days: 16,
    says: (percent) => [
      `we keep ${percent}% as a restocking fee when ${goods} come back opened`,
      `opened ${goods} carry a restocking fee of ${percent}%`,
    ],
    background: [
      "Opened goods have to be tested and repacked before we can sell them again.",
      "The outlet now takes most of our opened stock, at prices that vary a good deal.",
    ],
  });

export const RULES = {
  returnDays: defineRule({
    name: "return window",
    default: 30,
    choices: [14, 21, 25, 35, 40],
    by: ["category", "region"],
    dated: "orders placed",
    days: 60,
    says: (count) => [
      `an item can be sent back up to ${days(count)} after the day of delivery`,
      `the return window closes ${days(count)} after the day of delivery`,
    ],
    background: [
      "We have compared our returns with those of the shops that our customers also use.",
      "How long goods stay with a customer decides how much of their value we recover.",
    ],
  }),
  plusDays: defineRule({
    name: "extra return time for Plus members",
    default: 15,
    choices: [5, 7, 10, 20],
    by: ["category", "region"],
    says: (count) => [
      `a Plus member has ${days(count)} more than the return window gives`,
      `Plus membership adds ${days(count)} to the return window`,
    ],
    background: ["In our last survey, members named time to decide as the benefit that they use most."],
  }),
  openReturns: defineRule({
    name: "limit on open returns",
    default: NO_LIMIT,
    choices: [2, 3, 4, 5],
    by: ["membership", "region"],
    says: (count) => [
      `an account can have at most ${count} returns open at a time`,
      `no more than ${count} returns may be open on one account`,
    ],
    background: [
      "A small number of accounts order in bulk and send nearly all of it back.",
      "We pay the carrier for every label, whether or not it is used.",
    ],
  }),
  returnValidDays: defineRule({
    name: "life of an open return",
    default: 21,
    choices: [12, 14, 17, 25, 28],
    by: ["membership", "region"],
    dated: "returns opened",
    days: 35,
    says: (count) => [
      `an open return is good up to ${days(count)} after the day it was opened`,
      `an open return lapses once more than ${days(count)} have passed since the day it was opened`,
    ],
    background: ["The carriers void prepaid labels after a time that we negotiate with them each season."],
  }),
  exchangeFee: defineRule({
    name: "exchange fee",
    default: 0,
    choices: [3.55, 4.85, 6.15, 7.25, 8.9],
    by: ["membership", "region", "payment"],
    says: (fee) => [`an exchange costs ${dollars(fee)}`, `we charge ${dollars(fee)} to send an exchange out`],
    background: ["An exchange means a second outbound parcel, which the price of the goods doesn't cover."],
  }),
  restockElectronics: restockingRule("electronics", 15, [8, 12, 18, 20, 25]),
  restockFurniture: restockingRule("pieces of furniture", 10, [5, 7, 14, 16]),
  restockAppliances: restockingRule("appliances", 0, [4, 6, 9, 11]),
  labelFee: defineRule({
    name: "label fee",
    default: 6.5,
    choices: [3.75, 4.9, 5.25, 7.8, 8.45],
    by: ["category", "region"],
    dated: "returns opened",
    days: 16,
    says: (fee) => [`the return label costs ${dollars(fee)}`, `we take ${dollars(fee)} off for the return label`],
    background: [
      "Our return carriers have revised their rates.",
      "What a return costs us depends on its bulk and on how far it travels.",
    ],
  }),
  madeToOrderDays: defineRule({
    name: "cancellation period for made-to-order goods",
    default: 2,
    choices: [1, 3, 4, 5],
    by: ["membership", "region"],
    says: (count) => `a made-to-order item can be cancelled up to ${days(count)} after the day the order was placed`,
    background: [
      "The workshop cuts timber in batches, and a piece that has been started can't be sold to anyone else.",
    ],
  }),
  cancellationPercent: defineRule({
    name: "cancellation deduction",
    default: 0,
    choices: [2, 3, 4, 5, 6],
    by: ["membership", "region", "payment"],
    dated: "orders placed",
    days: 7,
    says: (percent) => [
      `we keep ${percent}% of each payment for a cancellation`,
      `each payment for a cancellation is reduced by ${percent}%`,
    ],
    background: ["Our payment processors keep their commission when an order is cancelled."],
  }),
  priceDays: defineRule({
    name: "claim period for price adjustments",
    default: 14,
    choices: [9, 11, 18, 21, 25],
    by: ["category", "membership", "region"],
    dated: "orders placed",
    days: 30,
    says: (count) => [
      `a price adjustment can be claimed up to ${days(count)} after the day the order was placed`,
      `claims for a price adjustment close ${days(count)} after the order date`,
    ],
    background: ["Our promotions now follow one another more closely than they used to."],
  }),
  pricePercent: defineRule({
    name: "share of a price drop",
    default: 100,
    choices: [50, 60, 75, 80, 90],
    by: ["category", "region", "membership"],
    says: (percent) => [`we make up ${percent}% of the difference`, `the adjustment is ${percent}% of the difference`],
    background: ["Some suppliers fund a part of each markdown, and others none of it."],
  }),
  lateDays: defineRule({
    name: "delay that earns goodwill",
    default: 3,
    choices: [1, 2, 4, 5],
    by: ["shipping", "region"],
    says: (count) => [
      `goodwill is due when the order came ${days(count)} late or more`,
      `a delay of at least ${days(count)} earns goodwill`,
    ],
    background: ["We recover goodwill from the carrier only past the delay that its contract names."],
  }),
  goodwillPercent: defineRule({
    name: "goodwill rate",
    default: 10,
    choices: [5, 8, 12, 15, 20],
    by: ["membership", "region", "shipping"],
    dated: "orders placed",
    days: 20,
    says: (percent) => [
      `goodwill is ${percent}% of the order's total without its shipping fee`,
      `we give ${percent}% of the order's total, shipping left out, as goodwill`,
    ],
    background: ["Customers who are compensated promptly for a delay usually order again."],
  }),
  goodwillCap: defineRule({
    name: "ceiling on goodwill for one order",
    default: 25,
    choices: [15, 20, 30, 35, 40],
    by: ["membership", "shipping"],
    says: (amount) => `goodwill for one order is at most ${dollars(amount)}`,
    background: ["Finance has reviewed what we spent on late deliveries last winter."],
  }),
  allowance: defineRule({
    name: "credit allowance",
    default: NO_LIMIT,
    choices: [45, 60, 75, 90, 110],
    by: ["membership", "region"],
    says: (amount) => [
      `an account's credit allowance is ${dollars(amount)}`,
      `one account may have up to ${dollars(amount)} in goodwill and price adjustments together`,
    ],
    background: ["Discretionary credit is budgeted account by account."],
  }),
  allowanceDays: defineRule({
    name: "period of the credit allowance",
    default: 90,
    choices: [45, 60, 120, 150],
    by: ["region", "membership"],
    says: (count) =>
      `credit counts against the allowance until ${days(count)} after the day it was issued, that last day included`,
    background: ["The regional ledgers close on different cycles."],
  }),
  lostDays: defineRule({
    name: "waiting time for a lost parcel",
    default: 7,
    choices: [4, 5, 9, 10, 12],
    by: ["region", "shipping"],
    dated: "orders placed",
    days: 25,
    says: (count) => [
      `a parcel is lost once its last scan is ${days(count)} old or more`,
      `we treat a parcel as lost when ${days(count)} or more have passed since its last scan`,
    ],
    background: ["Parcels that go quiet often turn up at a depot, sooner on some routes than on others."],
  }),
  cardLimit: defineRule({
    name: "daily limit on card refunds",
    default: NO_LIMIT,
    choices: [150, 200, 250, 300, 400],
    by: ["membership", "region"],
    says: (amount) => [
      `the desk may put up to ${dollars(amount)} a day back on one customer's cards`,
      `card refunds to one customer may total ${dollars(amount)} in a day`,
    ],
    background: ["Our card acquirer holds a reserve against refunds, and sets limits to match."],
  }),
  redirectLimit: defineRule({
    name: "value limit for redirecting an order",
    default: 500,
    choices: [200, 300, 400, 650],
    by: ["membership", "payment"],
    says: (amount) => `the desk may itself redirect an order with a total of up to ${dollars(amount)}`,
    background: ["Redirecting a costly parcel is the commonest use of a stolen account."],
  }),
  redirectFee: defineRule({
    name: "redirection fee",
    default: 0,
    choices: [2.65, 3.95, 5.45, 6.75, 9.2],
    by: ["region", "membership", "payment"],
    says: (fee) => [
      `changing an order's address costs ${dollars(fee)}`,
      `we charge ${dollars(fee)} for each order whose address we change`,
    ],
    background: ["A redirected order has to be taken off the line and labelled again."],
  }),
  feeCap: defineRule({
    name: "daily ceiling on service fees",
    default: NO_LIMIT,
    choices: [8.3, 9.7, 11.1, 12.4],
    by: ["membership", "region"],
    says: (amount) => `a customer pays at most ${dollars(amount)} in service fees in one day`,
    background: ["Customers who bring several matters at once have told us that the fees mount up."],
  }),
  replaceBelow: defineRule({
    name: "threshold for replacing under warranty",
    default: 100,
    choices: [60, 80, 120, 150, 200],
    by: ["membership", "region"],
    says: (amount) => `an item priced under ${dollars(amount)} is replaced rather than repaired`,
    background: ["Bench time at our repair partners has a floor, below which a new unit is cheaper."],
  }),
  graceDays: defineRule({
    name: "grace period after the warranty",
    default: 0,
    choices: [10, 15, 30, 45],
    by: ["category", "membership", "region"],
    says: (count) => [
      `we honour a warranty for ${days(count)} after its last month ends`,
      `cover runs on for ${days(count)} past the end of the warranty`,
    ],
    background: ["Few things annoy a customer more than a fault in the week after the warranty ends."],
  }),
  repairFee: defineRule({
    name: "collection fee for a repair",
    default: 0,
    choices: [4.35, 5.75, 7.4, 9.6],
    by: ["region", "membership"],
    says: (fee) => `collecting an item for repair costs ${dollars(fee)}`,
    background: ["Manufacturers pay for parts and labour, but not for the van."],
  }),
};

export type Rules = typeof RULES;
