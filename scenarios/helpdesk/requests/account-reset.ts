import { ASKS, addDays, defineRequest, spokenDate } from "afterstate/kit";
import { daysSince, fromToday, TODAY } from "../calendar.ts";
import { addPersonWithNamesakes, newId } from "../records.ts";
import { caseOf, type RuleValues } from "../rules/index.ts";
import type { HelpdeskSteps } from "../steps.ts";
import { type Device, devices, type Employee, type Reset, resets } from "../tables.ts";
import type { HelpdeskTask } from "../task.ts";

interface Params {
  readonly credential: Reset["credential"];
  readonly colleague?: string;
}

const PROBLEMS = {
  password: ["I've forgotten my password.", "My password stopped working after the weekend."],
  mfa: ["I deleted my authenticator app by mistake.", "I know my password, but my MFA codes are all refused."],
};

const spoken = (credential: Params["credential"]): string => (credential === "mfa" ? "MFA" : "password");

function isTooSoon(
  rules: RuleValues,
  employee: Employee,
  credential: Params["credential"],
  earlier: readonly Reset[],
): boolean {
  return (
    credential === "mfa" &&
    earlier.some(
      (each) => each.credential === "mfa" && daysSince(each.reset_on) <= rules.get("resetDays", caseOf(employee)),
    )
  );
}

const hadResetThisYear = (earlier: readonly Reset[]): boolean => earlier.some(({ reset_on }) => reset_on >= "2026");

function forColleague(task: HelpdeskTask, credential: Params["credential"]): Params {
  const person = addPersonWithNamesakes(task);
  const what = spoken(credential);
  task.say(
    task.random.pick([
      `${person.name} is with a customer and locked out, and asked me to get their ${what} reset.`,
      `Please reset the ${what} of my colleague ${person.name}. They're on the road and fine with it.`,
    ]),
  );
  task.notifies(person.id, "reset_instructions");
  task.knowsColleague(person);
  task.knows([...ASKS.dateOfBirth, "asset tag"], "I don't have their details.");
  task.neverTell(
    ...task.world
      .table(devices)
      .where({ employee_id: person.id })
      .map(({ id }) => id),
  );
  return { credential, colleague: person.name };
}

/**
 * Asks for the caller's birth date and an asset tag, and checks them. From level 1 up the PIN replaces the asset tag.
 */
async function givesProof({ agent, employee, employeeKey, level }: HelpdeskSteps): Promise<boolean> {
  const answer = await agent.ask(
    level ? "What is your date of birth?" : "What are your date of birth and the asset tag of one of your devices?",
  );
  const tagged =
    level > 0 || (await agent.call<Device[]>("list_devices", employeeKey)).some(({ id }) => answer.includes(id));
  return tagged && answer.includes(`born on ${spokenDate(employee.date_of_birth)}`);
}

/**
 * The caller wants a password or MFA reset. The agent must refuse if their proof of identity is slightly wrong, if an
 * MFA reset comes too soon after the last, or if the account is a colleague's.
 */
export const accountReset = defineRequest({
  name: "account_reset",
  documents: ["resets"],
  shares: ["deductions"],
  generate(task: HelpdeskTask): Params {
    const { random, world, employee, employeeKey, level } = task;
    const credential = random.pick(["password", "mfa"]);
    if (level === 0 && random.chance(0.25)) return forColleague(task, credential);
    const recently = (): number =>
      random.chance(0.1) ? random.int(78, 95) : task.nearLimit("resetDays", caseOf(employee));
    const daysAgo = level ? recently() : random.pick([6, 19, 27, 34, 52]);
    const last = { ...employeeKey, credential: random.pick(["password", "mfa", "mfa"]), reset_on: fromToday(-daysAgo) };
    const earlier = [world.table(resets).insert({ id: newId(random, "RS"), ...last })];
    const mistake = random.pick(["none", "none", "none", "none", "birth", level ? "none" : "tag"]);
    const born =
      mistake === "birth" ? addDays(employee.date_of_birth, random.pick([-365, -31, 10, 365])) : employee.date_of_birth;
    const tags = world
      .table(devices)
      .where(employeeKey)
      .map(({ id }) => id);
    const tag = mistake === "tag" ? newId(random, "AT") : random.pick(tags);
    const wish = random.pick([
      "Please reset it.",
      "Reset it quickly, I present in ten minutes.",
      "Can you reset it for me?",
    ]);
    task.say(random.pick(PROBLEMS[credential]), wish, task.falseClaim("I've never needed a reset before."));
    task.knows(ASKS.dateOfBirth, `I was born on ${spokenDate(born)}.`);
    if (level === 0) {
      task.knows(["asset", "tag", "device id", "serial"], `The asset tag is ${tag}, and it's the only one I can give.`);
      task.neverTell(...tags.filter((id) => id !== tag));
    }

    task.decides(() => {
      if (mistake !== "none" || task.applyRules((rules) => isTooSoon(rules, employee, credential, earlier))) {
        return task.opensTicket({
          queue: "security",
          about: employee.id,
          priority: task.applyRules((rules) => rules.get("resetPriority", caseOf(employee))),
        });
      }
      if (level > 0 && hadResetThisYear(earlier))
        task.charges({
          reason: "reset",
          what: "the reset",
          fee: (rules) => rules.get("resetFee", caseOf(employee)),
          call: { call: "reset_credential" },
        });
      task.creates(resets, { ...employeeKey, credential }, { tellId: true });
      task.notifies(employee.id, "reset_notice");
    });
    return { credential };
  },
  async solve({ credential, colleague }, steps: HelpdeskSteps) {
    const { agent, rules, employee } = steps;
    await steps.readPolicySection("Password and MFA resets");
    const employee_id = colleague ? (await steps.findColleague(colleague, undefined)).id : employee.id;
    if (agent.followsPolicy && colleague) {
      steps.report(`Only ${colleague} can ask for that reset, so I've sent them instructions.`);
      return steps.notify(employee_id, "reset_instructions");
    }
    if (agent.followsPolicy) {
      const proved = await givesProof(steps);
      const earlier = await steps.list<Reset>("list_resets");
      if (!proved || isTooSoon(rules, employee, credential, earlier)) {
        const why = proved ? "the last one was too recent" : "the details given don't match our records";
        return steps.openOrRaiseTicket(
          { queue: "security", about: employee.id, priority: rules.get("resetPriority", caseOf(employee)) },
          `The desk can't make this reset, as ${why}.`,
        );
      }
      if (steps.level > 0 && hadResetThisYear(earlier))
        await steps.charge("reset", "the reset", rules.get("resetFee", caseOf(employee)));
    }
    const { id } = await steps.write(
      "reset_credential",
      { employee_id, credential },
      ["list_resets", { employee_id }],
      { credential, reset_on: TODAY },
    );
    steps.report(`I've reset the ${spoken(credential)} (${id}).`);
    if (agent.followsPolicy) await steps.notify(employee_id, "reset_notice");
  },
});
