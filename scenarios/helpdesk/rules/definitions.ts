// The business rules. From level 1 up each task draws a rule's value from `choices`; level 0 uses `default`.

import { defineRule, dollars, type Rule } from "afterstate/kit";

/** Level 0 doesn't have some of the limits, so their default is too high ever to be reached. */
const NO_LIMIT = 100_000;

const BY_TEAM = ["department", "office"];
const BY_TEAM_AND_HOURS = ["department", "office", "hours"];
const BY_OFFICE_AND_HOURS = ["office", "hours"];

const plural = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;
const days = (number: number): string => plural(number, "day");

function numberRule(
  name: string,
  defaultValue: number,
  choices: number[],
  by: string[],
  says: Rule<number>["says"],
  more: Pick<Rule, "dated" | "days" | "background"> = {},
): Rule<number> {
  return defineRule({ name, default: defaultValue, choices, by, says, ...more });
}

/**
 * Defines a rule whose values are names. `clauses` gives the wording of each, and the first is the value at level 0.
 */
function choiceRule<Value extends string>(name: string, by: string[], clauses: Record<Value, string>): Rule<Value> {
  const choices = Object.keys(clauses) as Value[];
  return defineRule<Value>({ name, default: choices[0] as Value, choices, by, says: (value) => clauses[value] });
}

const grantExpiryRule = (level: string, defaultValue: number, choices: number[]): Rule<number> =>
  numberRule(
    `life of a grant for ${level} system`,
    defaultValue,
    choices,
    BY_TEAM_AND_HOURS,
    (n) => [
      `a new grant for ${level} system expires on the date ${days(n)} after the day it is made`,
      `the expiry date of a new grant for ${level} system is ${days(n)} after the day it is made`,
    ],
    { background: ["The last access review found many grants that nobody remembered asking for."] },
  );

const renewalRule = (kind: string, defaultValue: number, choices: number[]): Rule<number> =>
  numberRule(
    `renewal age of a ${kind}`,
    defaultValue,
    choices,
    BY_TEAM,
    (n) => [
      `a ${kind} is due for renewal ${n} months after it was issued`,
      `a ${kind} can be renewed from the day on which it has been issued for ${n} months`,
    ],
    { background: ["We have compared our repair bills with the cost of new equipment."] },
  );

const LEAVE_RULES = {
  carryCap: numberRule(
    "carry-over limit",
    0,
    [2, 3, 4, 6, 7],
    BY_TEAM,
    (n) => [
      `up to ${days(n)} left unused in 2025 are carried into 2026`,
      `of the days left unused in 2025, no more than ${n} count in 2026`,
    ],
    { background: ["Untaken leave stands in our accounts as a debt, and the auditors watch it."] },
  ),
  serviceDays: numberRule(
    "long-service leave",
    0,
    [1, 2, 3, 4],
    BY_TEAM_AND_HOURS,
    (n) => `long service adds ${days(n)} of annual leave`,
  ),
  longLeave: numberRule("threshold for a long absence", NO_LIMIT, [4, 5, 6, 8, 9], BY_TEAM, (n) => [
    `an absence of more than ${n} working days is a long one`,
    `an absence counts as long once it exceeds ${n} working days`,
  ]),
  unpaidCap: numberRule("limit on unpaid leave", NO_LIMIT, [5, 6, 8, 10], BY_TEAM_AND_HOURS, (n) => [
    `an employee can have at most ${days(n)} of unpaid leave in a calendar year`,
    `unpaid leave is limited to ${days(n)} in a calendar year`,
  ]),
  changeNotice: numberRule(
    "notice for changing leave",
    1,
    [7, 10, 14, 18, 21],
    BY_TEAM,
    (n) => `the desk can change a booking whose present first day is at least ${n} calendar days after today`,
    { background: ["Rotas are drawn up further ahead in some teams than in others."] },
  ),
  sellPercent: numberRule("rate for sold leave", 100, [65, 70, 80, 85, 90], BY_TEAM, (n) => [
    `a sold day is paid at ${n}% of daily pay`,
    `we pay ${n}% of daily pay for each day sold`,
  ]),
  sellCap: numberRule(
    "limit on selling leave",
    NO_LIMIT,
    [4, 5, 6, 7],
    BY_OFFICE_AND_HOURS,
    (n) => `an employee can sell at most ${days(n)} in a calendar year`,
  ),
  sellReserve: numberRule(
    "reserve of leave",
    0,
    [1, 2, 3, 4],
    BY_TEAM_AND_HOURS,
    (n) => `a sale must leave at least ${days(n)} in the balance`,
    { background: ["People who sell their last days tend to need them in December."] },
  ),
  noteDays: numberRule(
    "threshold for a doctor's note",
    5,
    [2, 3, 7, 8],
    BY_TEAM,
    (n) => [
      `a doctor's note is needed for a sick record of more than ${n} working days`,
      `staff can certify their own sickness for up to ${n} working days, and need a doctor's note beyond that`,
    ],
    { dated: "absences that began", days: 25 },
  ),
  sickContact: choiceRule("contact for sickness", BY_TEAM, {
    approver: "sickness is reported to the employee's approver",
    manager: "sickness is reported to the employee's own manager, even one who is away or has a delegate",
    senior: "sickness is reported to the manager's own manager",
  }),
};

const ACCESS_RULES = {
  controlledBy: choiceRule("approval of controlled systems", BY_TEAM, {
    approver: "access to a controlled system is decided by the employee's approver",
    owner: "access to a controlled system is decided by the system's owner",
    senior: "access to a controlled system is decided by the manager's own manager",
  }),
  pendingCap: numberRule(
    "limit on pending requests",
    NO_LIMIT,
    [2, 3, 4],
    BY_TEAM_AND_HOURS,
    (n) => `an employee can have at most ${n} approval requests pending at a time`,
    { background: ["Approvers tell us that they stop reading when requests arrive in heaps."] },
  ),
  decisionDays: numberRule(
    "life of a decision",
    30,
    [14, 20, 40, 50],
    BY_TEAM,
    (n) => [
      `a decision holds for ${days(n)} after the day it was taken, the last of them included`,
      `a decision lapses once more than ${days(n)} have passed since the day it was taken`,
    ],
    { dated: "decisions taken", days: 55 },
  ),
  openDays: grantExpiryRule("an open", 0, [120, 150, 200, 270]),
  controlledDays: grantExpiryRule("a controlled", 0, [60, 75, 100, 180]),
  restrictedDays: grantExpiryRule("a restricted", 90, [21, 30, 45, 60]),
  idleDays: numberRule(
    "idle time of a seat",
    60,
    [48, 52, 75, 90, 105],
    BY_TEAM,
    (n) => [
      `a seat is idle when it was last used more than ${days(n)} ago`,
      `a seat counts as idle once more than ${days(n)} have passed since its last use`,
    ],
    { background: ["Some of our software is needed only at certain times of the year."] },
  ),
  seatCap: numberRule(
    "limit on seats",
    NO_LIMIT,
    [2, 3, 4],
    BY_TEAM_AND_HOURS,
    (n) => `an employee can hold at most ${n} licence seats`,
  ),
  delegationDays: numberRule(
    "longest delegation",
    21,
    [10, 12, 15, 25, 28],
    BY_TEAM,
    (n) => `a delegation lasts at most ${n} calendar days, both ends included`,
  ),
  closeDays: numberRule(
    "closing time for leavers",
    0,
    [2, 3, 5, 7],
    BY_TEAM,
    (n) =>
      `a leaver is closed down now if their last day is no more than ${n} calendar days after today, or has passed`,
  ),
  leaverDevice: choiceRule("handling of a leaver's devices", BY_OFFICE_AND_HOURS, {
    return_due: "a leaver's devices are set to `return_due`",
    locked: "a leaver's devices are set to `locked`",
  }),
  resetDays: numberRule(
    "interval between MFA resets",
    30,
    [14, 21, 45, 60],
    BY_TEAM,
    (n) => `an MFA reset is too soon if the last one was ${days(n)} ago or less`,
  ),
  resetPriority: choiceRule("priority of a refused reset", BY_OFFICE_AND_HOURS, {
    high: "the ticket for a refused reset has priority high",
    urgent: "the ticket for a refused reset has priority urgent",
    normal: "the ticket for a refused reset has priority normal",
  }),
};

const DEVICE_RULES = {
  laptopMonths: renewalRule("laptop", 36, [28, 30, 42, 48]),
  phoneMonths: renewalRule("phone", 24, [18, 20, 30, 33]),
  grade: choiceRule("grade of device", ["department", "kind"], {
    standard: "the entitlement is to the standard grade",
    top: "the entitlement is to the top grade",
  }),
  upgradeFee: numberRule("upgrade charge", 0, [38.45, 44.85, 52.35, 61.75], ["department", "kind", "office"], (n) => [
    `an upgrade to the top grade costs the employee ${dollars(n)}`,
    `we charge ${dollars(n)} for an upgrade to the top grade`,
  ]),
  repairFee: numberRule(
    "charge for accidental damage",
    0,
    [21.65, 26.95, 31.15, 35.55],
    ["office", "kind"],
    (n) => `repairing accidental damage costs the employee ${dollars(n)}`,
  ),
  repairQueue: choiceRule("queue for repairs", ["office", "kind"], {
    hardware: "repairs go to the `hardware` queue, for our own workshop",
    procurement: "repairs go to the `procurement` queue, which sends them to the supplier",
  }),
  searchDays: numberRule(
    "search period",
    NO_LIMIT,
    [3, 5, 8, 12],
    ["department", "kind"],
    (n) => `a mislaid device is replaced once more than ${days(n)} have passed since the day it went missing`,
    {
      dated: "devices that went missing",
      days: 14,
      background: ["Lost property offices return more of our equipment than one would think."],
    },
  ),
  lossFee: numberRule(
    "loss charge",
    0,
    [64.6, 72.8, 83.4, 96.2],
    ["department", "kind", "office"],
    (n) => `the full loss charge is ${dollars(n)}`,
    {
      dated: "devices that went missing",
      days: 14,
      background: ["Our insurer has revised the excess on portable equipment."],
    },
  ),
  ageRelief: numberRule(
    "relief for age",
    0,
    [10, 15, 20, 25],
    ["office", "kind"],
    (n) => `each full year of a device's age takes off ${n}% of the full loss charge`,
  ),
};

const MONEY_RULES = {
  resetFee: numberRule(
    "charge for a further reset",
    0,
    [7.35, 9.85, 12.45, 14.15],
    BY_TEAM_AND_HOURS,
    (n) => `a further reset costs the employee ${dollars(n)}`,
  ),
  deductionCap: numberRule(
    "monthly ceiling on deductions",
    NO_LIMIT,
    [120, 140, 165, 190],
    BY_TEAM_AND_HOURS,
    (n) => [
      `deductions from one employee's salary may come to at most ${dollars(n)} in a calendar month`,
      `we take no more than ${dollars(n)} off a salary in one calendar month`,
    ],
    { background: ["The staff council has asked us to look again at what we take off salaries."] },
  ),
  perDay: numberRule(
    "yearly allowance",
    120,
    [90, 105, 135, 150, 170],
    BY_TEAM,
    (n) =>
      `the allowance for a calendar year is ${dollars(n)} for each day of the week in the employee's \`work_days\``,
  ),
  sharePercent: numberRule(
    "share of equipment",
    80,
    [55, 60, 70, 75, 90],
    BY_TEAM,
    (n) => [`we pay ${n}% of the equipment that counts`, `the company's share of the equipment that counts is ${n}%`],
    { dated: "purchases made" },
  ),
  itemCap: numberRule(
    "price ceiling for one item",
    NO_LIMIT,
    [90, 110, 130, 150],
    BY_TEAM_AND_HOURS,
    (n) => `one item counts for at most ${dollars(n)} of its price`,
    { dated: "purchases made" },
  ),
  claimDays: numberRule(
    "time to claim",
    NO_LIMIT,
    [21, 28, 35, 42],
    BY_OFFICE_AND_HOURS,
    (n) => `a purchase can be claimed up to ${days(n)} after the day it was made`,
    { dated: "purchases made" },
  ),
  coursePercent: numberRule(
    "share of a course",
    100,
    [50, 60, 70, 85],
    BY_TEAM,
    (n) => `we pay ${n}% of the course costs that count`,
    { dated: "courses that ended", background: ["Each year's training plan favours the skills that we are short of."] },
  ),
};

export const RULES = { ...LEAVE_RULES, ...ACCESS_RULES, ...DEVICE_RULES, ...MONEY_RULES };

export type Rules = typeof RULES;
