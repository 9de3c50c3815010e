// The business rules. From level 1 up each task draws a rule's value from `choices`; level 0 uses `default`.
import { defineRule, dollars } from "afterstate/kit";
import { DISPUTE_RULES, NO_LIMIT } from "./dispute-terms.ts";

const days = (count: number, unit = "day"): string => `${count} ${unit}${count === 1 ? "" : "s"}`;

const CARD_RULES = {
  cardFee: defineRule({
    name: "price of a replacement card",
    default: 8,
    choices: [6.45, 9.55, 11.25, 12.75],
    by: ["plan", "region"],
    says: (fee) => [
      `a replacement card that isn't free costs ${dollars(fee)}`,
      `the card itself is priced at ${dollars(fee)}`,
    ],
    background: ["Our card printer has sent its new price list.", "Cards are now made of recycled plastic."],
  }),
  freeAfterDays: defineRule({
    name: "waiting period for a free card",
    default: 365,
    choices: [150, 210, 270, 450],
    by: ["plan", "region"],
    says: (count) => `the card is free if the customer's latest card order is more than ${days(count)} old`,
    background: ["A small number of customers account for most of the cards that we reissue."],
  }),
  expressFee: defineRule({
    name: "price of express delivery",
    default: 15,
    choices: [10.4, 13.6, 16.9, 18.3],
    by: ["region", "id_level"],
    says: (fee) => [`express delivery costs ${dollars(fee)}`, `we charge ${dollars(fee)} for the express courier`],
    background: ["The courier contract has been put out to tender again."],
  }),
  spendingLimit: defineRule({
    name: "base spending limit",
    default: 1500,
    choices: [1600, 1750, 1900, 2200],
    by: ["region", "plan"],
    says: (limit) => `the base spending limit, before the plan's multiple, is ${dollars(limit)}`,
    background: ["Risk has been through last quarter's card losses."],
  }),
  basicSpending: defineRule({
    name: "card maximum with basic ID",
    default: 1000,
    choices: [1150, 1250, 1350, 1450],
    by: ["region", "plan"],
    says: (limit) => `with basic ID the card maximum is ${dollars(limit)}`,
    background: ["We know less about customers who have not shown us a photo document."],
  }),
  cardMargin: defineRule({
    name: "margin for further cards",
    default: NO_LIMIT,
    choices: [650, 900, 1200, 1550],
    by: ["region", "plan"],
    says: (margin) => `the margin for further cards is ${dollars(margin)}`,
    background: ["A stolen wallet usually holds all of a customer's cards."],
  }),
};

const FEE_RULES = {
  feeCeiling: defineRule({
    name: "monthly fee ceiling",
    default: NO_LIMIT,
    choices: [65, 75, 90, 105],
    by: ["plan", "region"],
    says: (ceiling) => [
      `the fee ceiling is ${dollars(ceiling)} a calendar month`,
      `the desk charges a customer at most ${dollars(ceiling)} in a calendar month`,
    ],
    background: ["The board has promised that asking for help will never become expensive."],
  }),
  allowance: defineRule({
    name: "base allowance",
    default: 15,
    choices: [26, 32, 38, 44],
    by: ["region", "id_level"],
    says: (amount) => `the base allowance, before the plan's multiple, is ${dollars(amount)} a calendar year`,
    background: ["Finance has reviewed what the desk gives back."],
  }),
  refundDays: defineRule({
    name: "refund window for fees",
    default: 45,
    choices: [20, 30, 40, 55],
    by: ["plan", "region"],
    dated: "fees charged",
    says: (count) => [
      `a fee can be refunded while it is at most ${days(count)} old`,
      `we refund no fee that is more than ${days(count)} old`,
    ],
    background: ["Most customers notice a fee when their statement arrives."],
  }),
  refundOrder: defineRule<string>({
    name: "order of fee refunds",
    default: "oldest",
    choices: ["oldest", "newest", "largest"],
    by: ["plan", "region"],
    says: (first) => `fees are refunded in order, the ${first} fee first`,
    background: ["Customers have asked why one fee came back and another did not."],
  }),
  exchangePercent: defineRule({
    name: "refundable share of a foreign exchange fee",
    default: 100,
    choices: [50, 60, 75, 80],
    by: ["plan", "region"],
    dated: "fees charged",
    says: (percent) => `${percent}% of a foreign exchange fee is refundable`,
    background: ["Part of every exchange fee goes to the card scheme, which gives nothing back."],
  }),
  cashbackPercent: defineRule({
    name: "cashback rate",
    default: 1,
    choices: [1.5, 2, 2.5, 3, 4],
    by: ["sector", "plan"],
    dated: "purchases made",
    says: (percent) => [`cashback is ${percent}% of what was spent`, `a purchase earns ${percent}% in cashback`],
    background: ["Partner shops pay for cashback, and renegotiate it often."],
  }),
  cashbackDays: defineRule({
    name: "claim window for cashback",
    default: 30,
    choices: [21, 28, 35, 50],
    by: ["sector", "region"],
    dated: "purchases made",
    says: (count) => `cashback can be claimed up to ${days(count)} after the day of the purchase`,
    background: ["Partners close their books on our claims sooner or later."],
  }),
};

const TRANSFER_RULES = {
  dailyTransfers: defineRule({
    name: "base daily transfer limit",
    default: 2000,
    choices: [2400, 2750, 3200, 3600],
    by: ["region", "id_level"],
    says: (limit) => `the base daily transfer limit, before the plan's supplement, is ${dollars(limit)}`,
    background: ["Treasury has to fund each day's outgoing payments in advance."],
  }),
  firstPayment: defineRule({
    name: "first-payment cap",
    default: NO_LIMIT,
    choices: [420, 580, 760, 940],
    by: ["network", "id_level"],
    says: (cap) => `at most ${dollars(cap)} may go today to a payee that has never been paid`,
    background: ["Nearly all the money that customers lose goes in a first payment."],
  }),
  holdDays: defineRule({
    name: "delay for the rest of a payment",
    default: 1,
    choices: [1, 2, 3, 4],
    by: ["network", "plan"],
    says: (count) => `what can't go today is scheduled for ${days(count, "business day")} after today`,
    background: ["The clearing networks have changed their settlement timetables."],
  }),
  transferPercent: defineRule({
    name: "transfer fee rate",
    default: 0,
    choices: [0.45, 0.6, 0.75, 0.9, 1.15],
    by: ["network", "plan"],
    says: (percent) => [
      `the transfer fee is ${percent}% of the payment`,
      `a payment made through the desk costs ${percent}% of its amount`,
    ],
    background: [
      "Each network bills us in its own way.",
      "Payments keyed in by hand cost us more than those made in the app.",
    ],
  }),
  minimumFee: defineRule({
    name: "minimum transfer fee",
    default: 0,
    choices: [2.35, 3.15, 3.85, 4.65],
    by: ["network", "region"],
    says: (fee) => `the minimum transfer fee is ${dollars(fee)}`,
    background: ["A small payment takes the desk as long as a large one."],
  }),
  receiptFrom: defineRule({
    name: "receipt threshold",
    default: 1000,
    choices: [300, 500, 700, 1250],
    by: ["network", "plan"],
    says: (amount) => `a receipt is due for a transfer of ${dollars(amount)} or more`,
    background: ["Customers tell us both that we send too much mail and that we send too little."],
  }),
  scamPriority: defineRule<"normal" | "high" | "urgent">({
    name: "priority of a scam report",
    default: "urgent",
    choices: ["normal", "high", "urgent"],
    by: ["network", "region"],
    says: (priority) => `a scam is reported with the priority \`${priority}\``,
    background: ["The fraud team has reorganised its shifts."],
  }),
  changeFee: defineRule({
    name: "fee for cancelling or changing a transfer",
    default: 0,
    choices: [2.15, 3.45, 4.95, 5.65],
    by: ["network", "region"],
    says: (fee) => `cancelling or changing a scheduled transfer costs ${dollars(fee)}`,
    background: ["A scheduled transfer is lodged with its network as soon as it is set up."],
  }),
  recallFee: defineRule({
    name: "recall fee",
    default: 0,
    choices: [7.35, 9.85, 12.15, 14.45],
    by: ["network", "plan"],
    dated: "transfers sent",
    days: 10,
    says: (fee) => [`a recall costs ${dollars(fee)}`, `we charge ${dollars(fee)} to attempt a recall`],
    background: ["The receiving bank bills us for a recall whether or not it succeeds."],
  }),
  recallDays: defineRule({
    name: "age limit for a fast recall",
    default: 3,
    choices: [1, 2, 5, 7],
    by: ["network", "region"],
    dated: "transfers sent",
    days: 10,
    says: (count) => `a fast recall needs a transfer that is at most ${days(count)} old`,
    background: ["Money is seldom left for long in the account that received it."],
  }),
  recallAmount: defineRule({
    name: "least amount for a fast recall",
    default: 500,
    choices: [350, 450, 650, 750],
    by: ["network", "plan"],
    says: (amount) => `a fast recall needs a transfer of ${dollars(amount)} or more`,
    background: ["The payments team can telephone only so many banks in a day."],
  }),
};

export const RULES = { ...CARD_RULES, ...DISPUTE_RULES, ...FEE_RULES, ...TRANSFER_RULES };

export type Rules = typeof RULES;
