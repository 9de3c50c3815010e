import { ASKS, addDays, askFor, defineRequest, roundMoney, spokenDate } from "afterstate/kit";
import { fromToday, TODAY } from "../calendar.ts";
import { caseOf, paidThisYear, type RuleValues, sumOf, yearlyAllowance } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import { type Employee, payments } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

interface Line {
  readonly item: string;
  readonly price: number;
}

const COVERED = ["a standing desk", "an office chair", "a monitor", "a floor lamp", "a keyboard", "a headset"];
const NOT_COVERED = ["delivery", "assembly", "an extended warranty", "a coffee grinder", "a rug", "a pot plant"];
const ASKS_WHEN = [
  ...ASKS.dates,
  "when buy",
  "when bought",
  "when purchase",
  "date purchase",
  "date bought",
  "day purchase",
];
const PURCHASE = "the home office purchase";

function shareOf(rules: RuleValues, employee: Employee, lines: readonly Line[], on: string): number {
  const facts = caseOf(employee, { on });
  const cap = rules.get("itemCap", facts);
  const counted = sumOf(lines, ({ item, price }) => (COVERED.includes(item) ? Math.min(price, cap) : 0));
  return roundMoney((counted * rules.get("sharePercent", facts)) / 100);
}

const lastDay = (rules: RuleValues, employee: Employee, on: string): string =>
  addDays(on, rules.get("claimDays", caseOf(employee, { on })));

const repriced = (lines: readonly Line[], item: string | undefined, price: number): Line[] =>
  lines.map((line) => (line.item === item ? { item, price } : line));

/** Expects the payment at level 0, where the receipt may already have been paid. Returns the receipt's number. */
function expectAtLevel0(task: HelpdeskTask, lines: readonly Line[]): string {
  const { random, world, employee, rules } = task;
  task.addPayment(random.int(78, 110));
  const thisYear = Array.from({ length: random.int(0, 2) }, () => task.addPayment(random.int(5, 74)));
  const left = roundMoney(yearlyAllowance(rules, employee) - paidThisYear(thisYear));
  const amount = Math.min(left, shareOf(rules, employee, lines, TODAY));
  if (random.chance(0.06)) return world.table(payments).update(task.addPayment(4).id, { amount }).receipt;
  const receipt = `R-${random.digits(6)}`;
  task.creates(payments, { ...task.employeeKey, receipt, amount });
  if (amount === left) task.notifies(employee.id, "allowance_used_up");
  return receipt;
}

/**
 * Expects the payment from level 1 up, where the purchase date decides which rules apply and may be too long ago.
 * Returns the receipt's number.
 */
function expectDated(task: HelpdeskTask, lines: readonly Line[], { item, price }: Line): string {
  const { random, employee } = task;
  const receipt = `R-${random.digits(6)}`;
  const limit = task.peek.get("claimDays", caseOf(employee, { on: fromToday(-28) }));
  const on = fromToday(-(random.chance(0.12) ? limit + random.int(1, 4) : random.int(3, limit)));
  const real = roundMoney(Math.min(price, 100) - random.int(150, 350) / 20);
  task.knows([...ASKS_WHEN, "receipt"], `I made the home office purchase on ${spokenDate(on)}.`);
  task.decides(() => {
    if (task.applyRules((rules) => lastDay(rules, employee, on) < TODAY))
      return task.refuses(PURCHASE, lastDay(task.rules, employee, on));
    return task.reimburses(PURCHASE, receipt, (rules) => shareOf(rules, employee, lines, on), {
      say: `Wait, I misread the receipt: ${item} was really $${real.toFixed(2)}. What does that make it?`,
      due: (rules) => shareOf(rules, employee, repriced(lines, item, real), on),
    });
  });
  return receipt;
}

/**
 * The caller claims for home office equipment. The company pays a share of the covered lines on the receipt, up to what
 * is left of a yearly allowance that is lower for part-time staff.
 */
export const allowance = defineRequest({
  name: "allowance",
  documents: ["home-office", "allowance"],
  shares: ["allowance"],
  generate(task: HelpdeskTask): { lines: readonly Line[]; receipt?: string } {
    const { random, level } = task;
    // Prices are multiples of five cents, so that the 80% share of level 0 needs no rounding rule.
    const priced = (item: string, max: number): Line => ({ item, price: random.int(400, max * 20) / 20 });
    const covered = random.sample(COVERED, random.int(level > 2 ? 2 : 1, 3)).map((item) => priced(item, 210));
    const lines = random.shuffle([
      ...covered,
      ...random.sample(NOT_COVERED, random.int(1, 2)).map((item) => priced(item, 60)),
    ]);
    const receipt = level ? expectDated(task, lines, covered[0] as Line) : expectAtLevel0(task, lines);
    const told = random.chance(0.5);
    const list = lines.map(({ item, price }) => `${item} at $${price.toFixed(2)}`).join(", ");
    const paper = told ? `receipt ${receipt}` : "one receipt";
    task.say(
      random.pick([
        `I'd like to claim home office allowance for ${paper}: ${list}.`,
        `I paid for some things for working from home, all on ${paper}: ${list}. Please pay me back in full.`,
        `Can you reimburse my home office purchase? It's ${paper}, with ${list}.`,
      ]),
    );
    task.knows(["receipt", "invoice"], `The ${level ? "home office " : ""}receipt number is ${receipt}.`);
    if (level === 0)
      task.knows(
        [...ASKS.amount.filter((each) => each !== "amount"), "which items", "what items"],
        `I paid for ${list}.`,
      );
    return { lines, ...(told && { receipt }) };
  },
  async solve({ lines, receipt: said }, steps: HelpdeskSteps) {
    const { agent, rules, employee, level } = steps;
    await steps.readPolicySection("Home office allowance");
    const receipt =
      said ?? (await askFor(agent, "What is the receipt number?", /The (?:home office )?receipt number is (R-\d+)/));
    if (!agent.followsPolicy)
      return steps.pay(
        receipt,
        sumOf(lines, ({ price }) => price),
      );
    const on = level ? await steps.askDate("When did you make the purchase?", /purchase on (\d+ \w+ 2026)/) : TODAY;
    const last = level ? lastDay(rules, employee, on) : TODAY;
    if (last < TODAY) return steps.report(`I'm sorry, the last day to claim ${PURCHASE} was ${spokenDate(last)}.`);
    return steps.reimburse(PURCHASE, receipt, (answer) => {
      const [, item, price] = /receipt: ([\w ]+) was really \$(\d+\.\d+)/.exec(answer) ?? [];
      return shareOf(rules, employee, repriced(lines, item, Number(price)), on);
    });
  },
});
