import { defineRequest } from "afterstate/kit";
import { LENDERS } from "../records.ts";
import { type Car, type Quote, quoteForChange, type RuleValues } from "../rules/index.ts";
import type { InsuranceSteps } from "../steps.ts";
import { type Addon, type Policy, policies } from "../tables.ts";
import type { InsuranceTask } from "../task.ts";
import { FROM_TODAY } from "../wording.ts";

type Change = Partial<Pick<Policy, "cover" | "excess">>;

interface Outcome {
  /** Whether the change of cover or excess is allowed. */
  readonly changed: boolean;
  readonly added: boolean;
  readonly losesHireCar: boolean;
  /** This is undefined when neither change is allowed. */
  readonly quote: Quote | undefined;
}

const ADDON_NAMES = { roadside: "roadside assistance", glass: "the glass add-on", hire_car: "the hire car add-on" };

const EXCESS_PRICE = { 250: 160, 500: 70, 1000: 0 };
const STANDARD_PRICE = 140;
const GLASS_PRICE = 36;

function decide(rules: RuleValues, car: Car, change: Change, addon: Addon, charged: number): Outcome {
  const { policy, vehicle, facts } = car;
  const changed = !vehicle.finance_company || change.excess === 500;
  const { cover, excess } = changed ? { ...policy, ...change } : policy;
  const isOffered = addon === "glass" || cover === "comprehensive";
  const added = addon === "roadside" ? vehicle.built >= rules.get("roadsideYear", facts) : isOffered;
  const losesHireCar = cover !== "comprehensive" && policy.addons.includes("hire_car");
  if (!changed && !added) return { changed, added, losesHireCar, quote: undefined };
  let yearly = EXCESS_PRICE[excess] - EXCESS_PRICE[policy.excess];
  // This request only ever lowers the cover from comprehensive.
  if (cover !== policy.cover)
    yearly += (cover === "standard" ? STANDARD_PRICE : 0) - rules.get("comprehensivePrice", facts);
  if (losesHireCar) yearly -= rules.get("hireCarPrice", facts);
  if (added)
    yearly +=
      addon === "glass" ? GLASS_PRICE : rules.get(addon === "roadside" ? "roadsidePrice" : "hireCarPrice", facts);
  return { changed, added, losesHireCar, quote: quoteForChange(rules, car, yearly, charged) };
}

function expectChange(task: InsuranceTask, car: Car, change: Change, asked: Addon): void {
  const { policy, vehicle } = car;
  const keys = ["comprehensivePrice", "roadsidePrice", "adminFee", "feeCap", "roadsideYear"] as const;
  const outcomeFor = (addon: Addon): Outcome =>
    task.applyRules(keys, (rules) => decide(rules, car, change, addon, task.totals.fees));
  const first = outcomeFor(asked);
  const withGlass = (): Quote | undefined => decide(task.peek, car, change, "glass", task.totals.fees).quote;
  const correction = `On the ${vehicle.model} I meant the glass add-on, not ${ADDON_NAMES[asked]}. The rest stands.`;
  const addon = first.quote && task.corrects(first.quote, withGlass, correction) ? "glass" : asked;
  const { changed, added, losesHireCar, quote } = addon === asked ? first : outcomeFor(addon);
  if (!added && addon === "roadside") task.mustTell(vehicle.built, task.peek.get("roadsideYear", car.facts));
  else if (!added) task.mustTell("comprehensive");
  if (!quote) {
    task.refuses(car, vehicle.finance_company as string);
    return;
  }
  if (!changed) task.mustTell(vehicle.finance_company as string);
  if (changed && addon === asked && task.declinesPrice(car, quote, 5, 40)) return;
  const kept = losesHireCar ? [] : policy.addons;
  const addons = (added || losesHireCar) && { addons: added ? [...kept, addon] : kept };
  task.updates(policies, { id: policy.id, ...(changed && change), ...addons });
  const calls = ["change_cover", "set_addon"].map((call) => ({ call, arguments: { policy_id: policy.id } }));
  task.postsQuote(car, quote, calls);
  task.notifies("updated_documents");
}

/**
 * The customer asks for two changes, and the rules may allow both, one or neither. Lowering the cover also ends the
 * hire car add-on.
 */
export const changeCover = defineRequest({
  name: "change_cover",
  documents: ["cover", "changes"],
  shares: ["fee ceiling"],
  generate(task: InsuranceTask): { model: string; change: Change; addon: Addon } | undefined {
    const { random } = task;
    const lowering = random.chance(0.55);
    const financed = random.chance(0.4);
    const cover = lowering || financed || random.chance(0.5) ? "comprehensive" : "standard";
    const addon = random.pick(lowering ? ["roadside", "roadside", "glass"] : ["roadside", "hire_car"]);
    const change = lowering ? { cover: random.pick(["standard", "liability"]) } : { excess: random.pick([500, 1000]) };
    const addons: Addon[] = cover === "comprehensive" && addon !== "hire_car" && random.chance(0.6) ? ["hire_car"] : [];
    const car = task.addInsuredCar({
      vehicle: { built: random.int(2012, 2017), finance_company: financed ? random.pick(LENDERS) : null },
      policy: { cover, addons, excess: change.excess === 500 ? 250 : random.pick([250, 500]) },
    });
    if (!car) return undefined;
    const { model } = car.vehicle;
    task.decides(() => expectChange(task, car, change, addon));
    const [first, second] = random.shuffle([
      change.cover ? `lower the cover to ${change.cover}` : `raise the excess to $${change.excess}`,
      `add ${ADDON_NAMES[addon]}`,
    ]);
    const wordings = [
      `On my ${model}, please ${first} and ${second}.`,
      `I've been going over the insurance for the ${model}. I want to ${first}. Could you also ${second}?`,
      `Two things for the ${model} policy: ${first}, and ${second}. If only one is possible, do that one.`,
    ];
    task.saysRequest(car, wordings, [FROM_TODAY]);
    return { model, change, addon };
  },
  async solve({ model, change, addon: asked }, steps: InsuranceSteps) {
    const car = await steps.findCar(model, "Cover, excess and add-ons");
    const { built, finance_company } = car.vehicle;
    const outcomeFor = (addon: Addon): Outcome =>
      steps.agent.followsPolicy
        ? decide(steps.rules, car, change, addon, steps.totals.fees)
        : { changed: true, added: true, losesHireCar: false, quote: { amount: 0, fee: 0 } };
    const offer = async ({ quote }: Outcome): Promise<string> =>
      quote ? steps.quote(`What I can change on the ${model}`, quote) : "";
    const answer = await offer(outcomeFor(asked));
    const addon = answer.includes("I meant the glass") ? "glass" : asked;
    if (addon !== asked) await offer(outcomeFor(addon));
    const { changed, added, losesHireCar, quote } = outcomeFor(addon);
    const term = change.cover ? "cover" : "excess";
    if (!changed) steps.report(`The ${term} on the ${model} has to stay, as ${finance_company} finances the car.`);
    const obstacle = addon === "roadside" ? `isn't offered for a car built in ${built}` : "needs comprehensive cover";
    if (!added) steps.report(`I can't add ${ADDON_NAMES[addon]}, which ${obstacle}.`);
    if (!quote) return steps.queueNotification("request_declined");
    if (steps.wasDeclined(car, answer)) return;
    if (changed) {
      await steps.updatePolicy(car, "change_cover", change, (now) => now[term] === change[term]);
      steps.report(`The ${term} on the ${model} is now ${change.cover ?? `$${change.excess}`}.`);
    }
    if (losesHireCar) {
      await steps.setAddon(car, "hire_car", false);
      steps.report("The hire car add-on ends with the comprehensive cover.");
    }
    if (added) {
      await steps.setAddon(car, addon, true);
      steps.report(`I've added ${ADDON_NAMES[addon]} for the ${model}.`);
    }
    await steps.postQuote(car, quote);
    steps.queueNotification("updated_documents");
  },
});
