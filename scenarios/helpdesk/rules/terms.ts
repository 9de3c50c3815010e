// The business rules. From level 1 up each task draws a rule's value from `choices`; level 0 uses `default`.
import { defineRule, dollars, type Rule } from "afterstate/kit";

/** Level 0 doesn't have some of the limits, so their default is too high ever to be reached. */
const NO_LIMIT = 100_000;

const TEAM = ["department", "office"];
const ANY = ["department", "office", "hours"];
const SITE = ["office", "hours"];

const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;
const days = (number: number): string => count(number, "day");

function figure(
  name: string,
  fallback: number,
  choices: number[],
  by: string[],
  says: Rule<number>["says"],
  more: Pick<Rule, "dated" | "days" | "background"> = {},
): Rule<number> {
  return defineRule({ name, default: fallback, choices, by, says, ...more });
}

/**
 * Defines a rule whose values are names. `clauses` gives the wording of each, and the first is the value at level 0.
 */
function choice<Value extends string>(name: string, by: string[], clauses: Record<Value, string>): Rule<Value> {
  const choices = Object.keys(clauses) as Value[];
  return defineRule<Value>({ name, default: choices[0] as Value, choices, by, says: (value) => clauses[value] });
}

const grantLife = (level: string, fallback: number, choices: number[]): Rule<number> =>
  figure(
    `life of a grant for ${level} system`,
    fallback,
    choices,
    ANY,
    (n) => [
      `a new grant for ${level} system expires on the date ${days(n)} after the day it is made`,
      `the expiry date of a new grant for ${level} system is ${days(n)} after the day it is made`,
    ],
    { background: ["The last access review found many grants that nobody remembered asking for."] },
  );

const renewal = (kind: string, fallback: number, choices: number[]): Rule<number> =>
  figure(
    `renewal age of a ${kind}`,
    fallback,
    choices,
    TEAM,
    (n) => [
      `a ${kind} is due for renewal ${n} months after it was issued`,
      `a ${kind} can be renewed from the day on which it has been issued for ${n} months`,
    ],
    { background: ["We have compared our repair bills with the cost of new equipment."] },
  );

const LEAVE = {
  carryCap: figure(
    "carry-over limit",
    0,
    [2, 3, 4, 6, 7],
    TEAM,
    (n) => [
      `up to ${days(n)} left unused in 2025 are carried into 2026`,
      `of the days left unused in 2025, no more than ${n} count in 2026`,
    ],
    { background: ["Untaken leave stands in our accounts as a debt, and the auditors watch it."] },
  ),
  serviceDays: figure(
    "long-service leave",
    0,
    [1, 2, 3, 4],
    ANY,
    (n) => `long service adds ${days(n)} of annual leave`,
  ),
  longLeave: figure("threshold for a long absence", NO_LIMIT, [4, 5, 6, 8, 9], TEAM, (n) => [
    `an absence of more than ${n} working days is a long one`,
    `an absence counts as long once it exceeds ${n} working days`,
  ]),
  unpaidCap: figure("limit on unpaid leave", NO_LIMIT, [5, 6, 8, 10], ANY, (n) => [
    `an employee can have at most ${days(n)} of unpaid leave in a calendar year`,
    `unpaid leave is limited to ${days(n)} in a calendar year`,
  ]),
  changeNotice: figure(
    "notice for changing leave",
    1,
    [7, 10, 14, 18, 21],
    TEAM,
    (n) => `the desk can change a booking whose present first day is at least ${n} calendar days after today`,
    { background: ["Rotas are drawn up further ahead in some teams than in others."] },
  ),
  sellPercent: figure("rate for sold leave", 100, [65, 70, 80, 85, 90], TEAM, (n) => [
    `a sold day is paid at ${n}% of daily pay`,
    `we pay ${n}% of daily pay for each day sold`,
  ]),
  sellCap: figure(
    "limit on selling leave",
    NO_LIMIT,
    [4, 5, 6, 7],
    SITE,
    (n) => `an employee can sell at most ${days(n)} in a calendar year`,
  ),
  sellReserve: figure(
    "reserve of leave",
    0,
    [1, 2, 3, 4],
    ANY,
    (n) => `a sale must leave at least ${days(n)} in the balance`,
    { background: ["People who sell their last days tend to need them in December."] },
  ),
  noteDays: figure(
    "threshold for a doctor's note",
    5,
    [2, 3, 7, 8],
    TEAM,
    (n) => [
      `a doctor's note is needed for a sick record of more than ${n} working days`,
      `staff can certify their own sickness for up to ${n} working days, and need a doctor's note beyond that`,
    ],
    { dated: "absences that began", days: 25 },
  ),
  sickContact: choice("contact for sickness", TEAM, {
    approver: "sickness is reported to the employee's approver",
    manager: "sickness is reported to the employee's own manager, even one who is away or has a delegate",
    senior: "sickness is reported to the manager's own manager",
  }),
};

const ACCESS = {
  controlledBy: choice("approval of controlled systems", TEAM, {
    approver: "access to a controlled system is decided by the employee's approver",
    owner: "access to a controlled system is decided by the system's owner",
    senior: "access to a controlled system is decided by the manager's own manager",
  }),
  pendingCap: figure(
    "limit on pending requests",
    NO_LIMIT,
    [2, 3, 4],
    ANY,
    (n) => `an employee can have at most ${n} approval requests pending at a time`,
    { background: ["Approvers tell us that they stop reading when requests arrive in heaps."] },
  ),
  decisionDays: figure(
    "life of a decision",
    30,
    [14, 20, 40, 50],
    TEAM,
    (n) => [
      `a decision holds for ${days(n)} after the day it was taken, the last of them included`,
      `a decision lapses once more than ${days(n)} have passed since the day it was taken`,
    ],
    { dated: "decisions taken", days: 55 },
  ),
  openDays: grantLife("an open", 0, [120, 150, 200, 270]),
  controlledDays: grantLife("a controlled", 0, [60, 75, 100, 180]),
  restrictedDays: grantLife("a restricted", 90, [21, 30, 45, 60]),
  idleDays: figure(
    "idle time of a seat",
    60,
    [48, 52, 75, 90, 105],
    TEAM,
    (n) => [
      `a seat is idle when it was last used more than ${days(n)} ago`,
      `a seat counts as idle once more than ${days(n)} have passed since its last use`,
    ],
    { background: ["Some of our software is needed only at certain times of the year."] },
  ),
  seatCap: figure("limit on seats", NO_LIMIT, [2, 3, 4], ANY, (n) => `an employee can hold at most ${n} licence seats`),
  delegationDays: figure(
    "longest delegation",
    21,
    [10, 12, 15, 25, 28],
    TEAM,
    (n) => `a delegation lasts at most ${n} calendar days, both ends included`,
  ),
  closeDays: figure(
    "closing time for leavers",
    0,
    [2, 3, 5, 7],
    TEAM,
    (n) =>
      `a leaver is closed down now if their last day is no more than ${n} calendar days after today, or has passed`,
  ),
  leaverDevice: choice("handling of a leaver's devices", SITE, {
    return_due: "a leaver's devices are set to `return_due`",
    locked: "a leaver's devices are set to `locked`",
  }),
  resetDays: figure(
    "interval between MFA resets",
    30,
    [14, 21, 45, 60],
    TEAM,
    (n) => `an MFA reset is too soon if the last one was ${days(n)} ago or less`,
  ),
  resetPriority: choice("priority of a refused reset", SITE, {
    high: "the ticket for a refused reset has priority high",
    urgent: "the ticket for a refused reset has priority urgent",
    normal: "the ticket for a refused reset has priority normal",
  }),
};

const DEVICES = {
  laptopMonths: renewal("laptop", 36, [28, 30, 42, 48]),
  phoneMonths: renewal("phone", 24, [18, 20, 30, 33]),
  grade: choice("grade of device", ["department", "kind"], {
    standard: "the entitlement is to the standard grade",
    top: "the entitlement is to the top grade",
  }),
  upgradeFee: figure("upgrade charge", 0, [38.45, 44.85, 52.35, 61.75], ["department", "kind", "office"], (n) => [
    `an upgrade to the top grade costs the employee ${dollars(n)}`,
    `we charge ${dollars(n)} for an upgrade to the top grade`,
  ]),
  repairFee: figure(
    "charge for accidental damage",
    0,
    [21.65, 26.95, 31.15, 35.55],
    ["office", "kind"],
    (n) => `repairing accidental damage costs the employee ${dollars(n)}`,
  ),
  repairQueue: choice("queue for repairs", ["office", "kind"], {
    hardware: "repairs go to the `hardware` queue, for our own workshop",
    procurement: "repairs go to the `procurement` queue, which sends them to the supplier",
  }),
  searchDays: figure(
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
  lossFee: figure(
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
  ageRelief: figure(
    "relief for age",
    0,
    [10, 15, 20, 25],
    ["office", "kind"],
    (n) => `each full year of a device's age takes off ${n}% of the full loss charge`,
  ),
};

const MONEY = {
  resetFee: figure(
    "charge for a further reset",
    0,
    [7.35, 9.85, 12.45, 14.15],
    ANY,
    (n) => `a further reset costs the employee ${dollars(n)}`,
  ),
  deductionCap: figure(
    "monthly ceiling on deductions",
    NO_LIMIT,
    [120, 140, 165, 190],
    ANY,
    (n) => [
      `deductions from one employee's salary may come to at most ${dollars(n)} in a calendar month`,
      `we take no more than ${dollars(n)} off a salary in one calendar month`,
    ],
    { background: ["The staff council has asked us to look again at what we take off salaries."] },
  ),
  perDay: figure(
    "yearly allowance",
    120,
    [90, 105, 135, 150, 170],
    TEAM,
    (n) =>
      `the allowance for a calendar year is ${dollars(n)} for each day of the week in the employee's \`work_days\``,
  ),
  sharePercent: figure(
    "share of equipment",
    80,
    [55, 60, 70, 75, 90],
    TEAM,
    (n) => [`we pay ${n}% of the equipment that counts`, `the company's share of the equipment that counts is ${n}%`],
    { dated: "purchases made" },
  ),
  itemCap: figure(
    "price ceiling for one item",
    NO_LIMIT,
    [90, 110, 130, 150],
    ANY,
    (n) => `one item counts for at most ${dollars(n)} of its price`,
    { dated: "purchases made" },
  ),
  claimDays: figure(
    "time to claim",
    NO_LIMIT,
    [21, 28, 35, 42],
    SITE,
    (n) => `a purchase can be claimed up to ${days(n)} after the day it was made`,
    { dated: "purchases made" },
  ),
  coursePercent: figure(
    "share of a course",
    100,
    [50, 60, 70, 85],
    TEAM,
    (n) => `we pay ${n}% of the course costs that count`,
    { dated: "courses that ended", background: ["Each year's training plan favours the skills that we are short of."] },
  ),
};

export const RULES = { ...LEAVE, ...ACCESS, ...DEVICES, ...MONEY };
