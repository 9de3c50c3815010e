import { defineFamily } from "afterstate";
import { expecting, updated } from "afterstate/kit";
import { conversation, FROM_TODAY, inventCaller, type Who } from "../caller.ts";
import { Desk } from "../desk.ts";
import { email, money } from "../effects.ts";
import { ADDON_PRICE, adjustment, COVER_PRICE, EXCESS_PRICE } from "../rates.ts";
import { LENDERS } from "../records.ts";
import type { Addon, Policy } from "../tables.ts";

type Terms = Pick<Policy, "cover" | "excess" | "addons">;

interface Params {
  readonly who: Who;
  readonly change: Partial<Pick<Terms, "cover" | "excess">>;
  readonly addon: Addon;
}

const ADDON_NAMES = { roadside: "roadside assistance", glass: "the glass add-on", hire_car: "the hire car add-on" };

const yearlyPrice = ({ cover, excess, addons }: Terms): number =>
  addons.reduce<number>((sum, addon) => sum + ADDON_PRICE[addon], COVER_PRICE[cover] + EXCESS_PRICE[excess]);

/** Two changes, of which both, one or neither is allowed. Lower cover takes the hire car with it. */
export const changeCover = defineFamily<Params>({
  name: "change_cover",
  generate(context) {
    const { random } = context;
    const lowering = random.chance(0.55);
    const financed = random.chance(0.4);
    const cover = lowering || financed || random.chance(0.5) ? "comprehensive" : "standard";
    const addon = random.pick(lowering ? ["roadside", "roadside", "glass"] : ["roadside", "hire_car"]);
    const change = lowering ? { cover: random.pick(["standard", "liability"]) } : { excess: random.pick([500, 1000]) };
    const addons: Addon[] = cover === "comprehensive" && addon !== "hire_car" && random.chance(0.6) ? ["hire_car"] : [];
    const caller = inventCaller(context, {
      vehicle: { built: random.int(2012, 2017), finance_company: financed ? random.pick(LENDERS) : null },
      policy: { cover, addons, excess: change.excess === 500 ? 250 : random.pick([250, 500]) },
    });
    if (!caller) return undefined;
    const { policy, vehicle, who } = caller;

    const changed = !financed || change.excess === 500;
    const added = { roadside: vehicle.built >= 2014, glass: true, hire_car: cover === "comprehensive" }[addon];
    const kept = changed && lowering ? [] : addons;
    const after = {
      ...(changed && change),
      ...((added || kept.length < addons.length) && { addons: added ? [...kept, addon] : kept }),
    };
    const expect =
      changed || added
        ? expecting(
            updated("policies", { id: policy.id, ...after }),
            money(policy, adjustment(policy, yearlyPrice({ ...policy, ...after }) - yearlyPrice(policy))),
            email(caller, "updated_documents"),
          )
        : expecting(email(caller, "request_declined"));
    const [first, second] = random.shuffle([
      change.cover ? `lower the cover to ${change.cover}` : `raise the excess to $${change.excess}`,
      `add ${ADDON_NAMES[addon]}`,
    ]);
    const wordings = [
      `On my ${who.model}, please ${first} and ${second}.`,
      `I've been going over the insurance for the ${who.model}. I want to ${first}. Could you also ${second}?`,
      `Two things for the ${who.model} policy: ${first}, and ${second}. If only one is possible, do that one.`,
    ];
    return { ...conversation(caller, wordings, [FROM_TODAY]), params: { who, change, addon }, expect };
  },
  async solve({ who, change, addon }, agent) {
    const desk = await Desk.open(agent, who, "Cover, excess and add-ons");
    const { policy } = desk;
    const { built, finance_company } = policy.vehicle;
    const wanted = { ...policy, ...change };
    const barred = agent.followsPolicy && finance_company && (wanted.cover !== "comprehensive" || wanted.excess > 500);
    const terms = barred ? policy : wanted;
    const lesser = agent.followsPolicy && terms.cover !== "comprehensive";
    const refused = addon === "hire_car" ? lesser : agent.followsPolicy && addon === "roadside" && built < 2014;
    if (barred && refused) return desk.email("request_declined");

    let yearly = yearlyPrice(terms) - yearlyPrice(policy);
    if (!barred)
      await desk.amend("change_cover", change, (now) => now.cover === terms.cover && now.excess === terms.excess);
    if (lesser && policy.addons.includes("hire_car")) {
      await desk.setAddon("hire_car", false);
      yearly -= ADDON_PRICE.hire_car;
    }
    if (!refused) {
      await desk.setAddon(addon, true);
      yearly += ADDON_PRICE[addon];
    }
    await desk.settle(adjustment(policy, yearly));
  },
});
