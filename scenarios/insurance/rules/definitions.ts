// The business rules. From level 1 up each task draws a rule's value from `choices`; level 0 uses `default`.

import { defineRule, dollars, type Rule, type Ticket } from "afterstate/kit";

/** Level 0 doesn't have some of the limits, so their default is too high ever to be reached. */
const NO_LIMIT = 100_000;

const ACCOUNT_ATTRIBUTES = ["region", "contact"];
const DATED_BY_TERM = { dated: "policies with a start date", days: 300 };
const DATED_BY_INCIDENT = { dated: "incidents that happened", days: 36 };

const PRICING_BACKGROUND = [
  "Our actuaries have been through another year of claims.",
  "Parts and labour no longer cost what our rates assumed.",
  "Brokers tell us how our prices compare with the market's, and we have listened.",
];
const COSTS_BACKGROUND = [
  "Finance has costed the time that the desk spends on paperwork.",
  "We review our fees against complaints.",
];
const RISK_BACKGROUND = [
  "Our reinsurers have reviewed the risks that we take on.",
  "An audit looked at what the desk decides alone.",
];
const SERVICE_BACKGROUND = [
  "Customers have told us what matters to them when things go wrong.",
  "The ombudsman has issued new guidance.",
];

const priceRule = (item: string, defaultValue: number, choices: number[], by: string[]): Rule<number> =>
  defineRule({
    name: `yearly price of ${item}`,
    default: defaultValue,
    choices,
    by,
    ...DATED_BY_TERM,
    says: (amount) => [`${item} costs ${dollars(amount)} a year`, `the yearly price of ${item} is ${dollars(amount)}`],
    background: PRICING_BACKGROUND,
  });

const feeRule = (name: string, defaultValue: number, choices: number[], by: string[]): Rule<number> =>
  defineRule({
    name,
    default: defaultValue,
    choices,
    by,
    says: (amount) => [`the ${name} is ${dollars(amount)}`, `we set the ${name} at ${dollars(amount)}`],
    background: COSTS_BACKGROUND,
  });

const queueRule = (cases: string, defaultValue: string, by: string[]): Rule<string> =>
  defineRule<string>({
    name: `queue for ${cases}`,
    default: defaultValue,
    choices: ["claims_review", "claims_handling", "underwriting"],
    by,
    says: (name) => [`${cases} go to the \`${name}\` queue`, `the \`${name}\` queue takes ${cases}`],
    background: ["Work has been shared out afresh among the teams.", "Referrals were waiting too long for an owner."],
  });

const priorityRule = (cases: string, by: string[]): Rule<Ticket["priority"]> =>
  defineRule<Ticket["priority"]>({
    name: `priority of ${cases}`,
    default: "normal",
    choices: ["low", "high", "urgent"],
    by,
    says: (level) => [`${cases} have priority \`${level}\``, `the priority to give ${cases} is \`${level}\``],
    background: RISK_BACKGROUND,
  });

export const RULES = {
  adminFee: feeRule("administration fee", 15, [8.5, 11.25, 17.5, 19.75, 22.5], ["billing", "cover"]),
  cancelFee: feeRule("cancellation fee", 50, [18.75, 23.5, 27.5, 32.25, 38.5], ["make", "region"]),
  certificateFee: feeRule("certificate fee", 0, [6.75, 9.25, 12.75, 14.25], ["billing", "region"]),
  feeCap: defineRule({
    name: "fee ceiling",
    default: NO_LIMIT,
    choices: [23.9, 26.4, 29.9, 34.8, 39.6],
    by: ACCOUNT_ATTRIBUTES,
    says: (amount) => `a customer pays at most ${dollars(amount)} in fees in one conversation`,
    background: COSTS_BACKGROUND,
  }),
  freeDays: defineRule({
    name: "cooling-off period",
    default: 14,
    choices: [7, 10, 16, 21, 30],
    by: ["billing", "cover"],
    says: (days) => `a policy is in its cooling-off period if its start date is ${days} days ago or less`,
    background: SERVICE_BACKGROUND,
  }),
  underwritingPriority: priorityRule("underwriting referrals", ["make", "cover"]),
  youngPrice: priceRule("a named driver under 25", 420, [335, 380, 465, 510], ["make", "cover"]),
  adultPrice: priceRule("a named driver aged 25 to 69", 90, [72, 84, 105, 118], ["region", "billing"]),
  seniorPrice: priceRule("a named driver aged 70 or over", 160, [135, 148, 185, 210], ["contact", "billing"]),
  maxPoints: defineRule({
    name: "limit on penalty points",
    default: 6,
    choices: [4, 5, 7, 8],
    by: ["billing", "cover"],
    says: (points) => `the desk may accept a driver with up to ${points} penalty points`,
    background: RISK_BACKGROUND,
  }),
  groupPrice: priceRule("each insurance group", 12, [8, 9.5, 14, 16.5, 19], ["make", "region"]),
  maxValue: defineRule({
    name: "limit on a car's value",
    default: 60_000,
    choices: [45_000, 59_000, 62_000, 70_000],
    by: ["cover", "billing"],
    says: (amount) => `the desk may accept a car that is worth up to ${dollars(amount)}`,
    background: RISK_BACKGROUND,
  }),
  comprehensivePrice: priceRule("comprehensive cover", 380, [315, 345, 410, 455], ["make", "region"]),
  roadsidePrice: priceRule("the roadside add-on", 60, [44, 52, 68, 75], ["cover", "billing"]),
  hireCarPrice: priceRule("the hire car add-on", 84, [66, 78, 96, 110], ["contact", "billing"]),
  roadsideYear: defineRule({
    name: "age limit for roadside assistance",
    default: 2014,
    choices: [2012, 2013, 2015, 2016],
    by: ["make", "billing"],
    says: (year) => `roadside assistance can be added for a car built in ${year} or later`,
    background: ["Our recovery partner has looked at which cars it is called out to most."],
  }),
  middleBandPrice: priceRule("the middle postcode band", 55, [35, 48, 64, 80], ["cover", "billing"]),
  topBandPrice: priceRule("the top postcode band", 130, [105, 118, 150, 175], ["make", "cover"]),
  cancelQueue: queueRule("cancellations held up by a claim", "claims_handling", ["billing", "region"]),
  reportDays: defineRule({
    name: "reporting deadline",
    default: 30,
    choices: [14, 21, 25, 35, 40],
    by: ["type", "region"],
    says: (days) => `the desk may file a claim for an incident that was ${days} days ago or less`,
    background: RISK_BACKGROUND,
  }),
  lateQueue: queueRule("reports that the desk can't file", "claims_review", ["type", "cover"]),
  youngExcess: defineRule({
    name: "young driver's excess",
    default: 300,
    choices: [175, 225, 350, 425],
    by: ["make", "region"],
    ...DATED_BY_INCIDENT,
    says: (amount) => `a young driver adds ${dollars(amount)} to the excess`,
    background: PRICING_BACKGROUND,
  }),
  glassExcess: defineRule({
    name: "glass excess",
    default: 75,
    choices: [45, 60, 95, 115],
    by: ["make", "cover"],
    ...DATED_BY_INCIDENT,
    says: (amount) => `the glass excess is ${dollars(amount)}`,
    background: ["Windscreens now hold cameras that have to be calibrated."],
  }),
  loading: defineRule({
    name: "loading for recent claims",
    default: 0,
    choices: [35, 55, 65, 85, 110],
    by: ["type", "region", "billing"],
    ...DATED_BY_INCIDENT,
    says: (amount) => `each recent claim adds ${dollars(amount)} to the excess`,
    background: RISK_BACKGROUND,
  }),
  recentDays: defineRule({
    name: "period for recent claims",
    default: 0,
    choices: [45, 75, 120, 180],
    by: ACCOUNT_ATTRIBUTES,
    says: (days) => `a claim is recent if its incident was ${days} days ago or less`,
    background: RISK_BACKGROUND,
  }),
  totalLossPercent: defineRule({
    name: "total loss threshold",
    default: 70,
    choices: [55, 60, 65, 75, 80],
    by: ["make", "type"],
    ...DATED_BY_INCIDENT,
    says: (percent) => `a car is a total loss if the repair cost is more than ${percent}% of its value`,
    background: ["Prices at the salvage auctions have moved."],
  }),
  wearPercent: defineRule({
    name: "deduction for wear",
    default: 0,
    choices: [3, 4, 6, 8, 12],
    by: ["type", "billing"],
    ...DATED_BY_INCIDENT,
    says: (percent) => `we deduct ${percent}% for wear`,
    background: PRICING_BACKGROUND,
  }),
  lenderGets: defineRule<string>({
    name: "lender's share of settlements",
    default: "total losses",
    choices: ["total losses", "every settlement"],
    by: ["contact", "billing"],
    says: (which) =>
      which === "total losses"
        ? "a financed car's settlement goes to the finance company only for a total loss"
        : "a financed car's settlement goes to the finance company, for a repair as for a total loss",
    background: ["We have renewed our agreements with the finance companies."],
  }),
  payoutLimit: defineRule({
    name: "desk's settlement limit",
    default: 10_000,
    choices: [8000, 9000, 11_500, 13_000, 15_000],
    by: ACCOUNT_ATTRIBUTES,
    says: (amount) => `the desk may pay up to ${dollars(amount)} in settlements in one conversation`,
    background: RISK_BACKGROUND,
  }),
  payoutPriority: priorityRule("settlements over the limit", ["type", "billing"]),
  scheduleDays: defineRule({
    name: "handling time for a claim",
    default: 10,
    choices: [7, 9, 12, 14],
    by: ["type", "region"],
    dated: "claims reported",
    days: 30,
    says: (days) => `a claim is on schedule up to ${days} days after the day on which it was reported`,
    background: SERVICE_BACKGROUND,
  }),
  delayRate: defineRule({
    name: "goodwill for a delayed claim",
    default: 0,
    choices: [1.15, 1.45, 1.85, 2.35],
    by: ["type", "make"],
    says: (amount) => `we pay ${dollars(amount)} for each day of delay`,
    background: SERVICE_BACKGROUND,
  }),
  allowance: defineRule({
    name: "goodwill allowance",
    default: NO_LIMIT,
    choices: [55, 65, 70, 85, 95],
    by: ACCOUNT_ATTRIBUTES,
    says: (amount) => `a customer's goodwill allowance is ${dollars(amount)}`,
    background: COSTS_BACKGROUND,
  }),
  allowanceDays: defineRule({
    name: "period of the allowance",
    default: 0,
    choices: [60, 90, 120, 180],
    by: ["contact", "region"],
    says: (days) => `whatever was posted ${days} days ago or less counts against the allowance`,
    background: COSTS_BACKGROUND,
  }),
  bankChargeCap: defineRule({
    name: "limit on bank charges",
    default: 25,
    choices: [11, 16, 19, 29, 33],
    by: ["region", "cover"],
    says: (amount) => `we refund a bank's charge up to ${dollars(amount)}`,
    background: SERVICE_BACKGROUND,
  }),
  waiverDays: defineRule({
    name: "interval between waivers",
    default: 365,
    choices: [180, 270, 345, 385],
    by: ["cover", "contact"],
    says: (days) => `an earlier waived fee bars a waiver if it was posted ${days} days ago or less`,
    background: COSTS_BACKGROUND,
  }),
  postponeDays: defineRule({
    name: "longest postponement",
    default: 10,
    choices: [4, 6, 7, 12, 14],
    by: ["region", "cover"],
    says: (days) => `a payment may be postponed by at most ${days} days`,
    background: SERVICE_BACKGROUND,
  }),
  gapDays: defineRule({
    name: "longest gap in cover",
    default: 30,
    choices: [10, 21, 38, 60],
    by: ["region", "billing"],
    says: (days) => `a gap of up to ${days} days between two terms does no harm`,
    background: ["Other insurers have told us which of our certificates they will honour."],
  }),
};

export type Rules = typeof RULES;
