import { ASKS, askFor, defineRequest, isoDate, LEVELS, roundMoney, spokenDate } from "afterstate/kit";
import { fromToday } from "../calendar.ts";
import { caseOf, type RuleValues } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import type { Employee } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

interface Costs {
  readonly tuition: number;
  readonly exam: number;
}

const COURSES = ["project management", "technical writing", "data analysis", "negotiation"];
const ASKS_RESULT = ["pass", "passed", "fail", "result", "outcome exam", "how exam go", "certificate", "successful"];
const ASKS_WHEN = [
  ...ASKS.dates,
  "when course",
  "date course",
  "when end",
  "when finish",
  "last day course",
  "receipt",
];

function shareOf(rules: RuleValues, employee: Employee, { tuition, exam }: Costs, passed: boolean, on: string): number {
  return roundMoney(((tuition + (passed ? exam : 0)) * rules.get("coursePercent", caseOf(employee, { on }))) / 100);
}

/**
 * The caller claims for a course. The company pays a share of the tuition, and of the exam fee if they passed, out of
 * the same allowance as home office equipment.
 */
export const courseFee = defineRequest({
  name: "course_fee",
  levels: LEVELS,
  documents: ["courses", "allowance"],
  shares: ["allowance"],
  generate(task: HelpdeskTask): Costs {
    const { random, employee } = task;
    const price = (min: number, max: number): number => random.int(min * 20, max * 20) / 20;
    const [tuition, exam, travel] = [price(110, 260), price(30, 80), price(15, 50)];
    const real = roundMoney(tuition - price(20, 45));
    const [passed, on, receipt] = [random.chance(0.5), fromToday(-random.int(3, 40)), `R-${random.digits(6)}`];
    const costs = `$${tuition.toFixed(2)} for tuition, $${exam.toFixed(2)} for the exam and $${travel.toFixed(2)} for train fares`;
    const course = `a course in ${random.pick(COURSES)}`;
    task.say(
      random.pick([
        `I took ${course} and paid ${costs}. Please pay that back.`,
        `I'd like to claim for ${course}: ${costs}.`,
      ]),
    );
    task.knows(["receipt", "invoice"], `The receipt for the course is ${receipt}.`);
    task.knows(ASKS_WHEN, `The course ended on ${spokenDate(on)}.`);
    task.keepsBack(ASKS_RESULT, passed ? "I passed the course's exam." : "I failed the course's exam, I'm afraid.");
    task.decides(() =>
      task.reimburses("the course", receipt, (rules) => shareOf(rules, employee, { tuition, exam }, passed, on), {
        say: `Wait, I misread the course's receipt: the tuition was really $${real.toFixed(2)}. What does that make it?`,
        due: (rules) => shareOf(rules, employee, { tuition: real, exam }, passed, on),
      }),
    );
    return { tuition, exam };
  },
  async solve(costs, steps: HelpdeskSteps) {
    const { agent } = steps;
    const receipt = await askFor(agent, "What is the number of the receipt for the course?", /course is (R-\d+)/);
    if (!agent.followsPolicy) return steps.pay(receipt, roundMoney(costs.tuition + costs.exam));
    const answer = await agent.ask("When did the course end? Did you pass the exam?");
    const on = isoDate(/course ended on (\d+ \w+ 2026)/.exec(answer)?.[1] ?? "");
    return steps.reimburse("the course", receipt, (correction) => {
      const tuition = Number(/really \$(\d+\.\d+)/.exec(correction)?.[1] ?? costs.tuition);
      return shareOf(steps.rules, steps.employee, { ...costs, tuition }, answer.includes("I passed"), on);
    });
  },
});
