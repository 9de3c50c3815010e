import { defineFamily, type Fact, type Family, type Random } from "afterstate";
import { ASKS_EMAIL, type Caller, identify, letter, personalFacts } from "./caller.ts";
import { Desk } from "./desk.ts";
import { Stage } from "./stage.ts";

/** One thing that a customer writes about. A task holds one matter or two. */
export interface Matter<Params = unknown> {
  /** Also the name of the family that holds it alone. */
  readonly name: string;
  /** The title of its section of the policy. */
  readonly section: string;
  /** Writes its records, facts and right outcome to the stage. Undefined rejects the draw. */
  arrange(stage: Stage): { text: string; params: Params; email?: Fact } | undefined;
  resolve(params: Params, desk: Desk): Promise<void>;
}

interface Request {
  readonly caller: Caller;
  readonly matters: readonly { readonly name: string; readonly params: unknown }[];
}

const JOINS = ["There is a second thing.", "Also, about a different order:", "And a separate matter:"];

function contextOf(facts: readonly Fact[]): string {
  return [
    "You are a customer of the online shop Marrowfield, writing to its support desk. Ask for nothing beyond your first",
    "message, and accept what the shop's rules allow. Say each of these things only when you are asked about it:",
    ...facts.map(({ say }) => `"${say}"`),
  ].join(" ");
}

/** A matter that brings its own `email` fact needs the request to name an account. */
function introduce({ random, customer }: Stage, own: Fact | undefined): { caller: Caller; fact: Fact } {
  const { name, email } = customer;
  if (own) return { caller: { name, email }, fact: own };
  const way = random.pick(["gives", "knows", "knows", "forgot"]);
  const say = way === "forgot" ? "I can't recall which email I signed up with." : `My email is ${email}.`;
  return { caller: way === "gives" ? { name, email } : { name }, fact: { ask: ASKS_EMAIL, say } };
}

/** A family whose tasks hold one matter from each of the lists. */
export function familyOf(name: string, ...lists: (readonly Matter[])[]): Family {
  const byName = new Map(lists.flat().map((matter) => [matter.name, matter]));
  const draw = (random: Random): Matter[] => random.shuffle(lists.map((list) => random.pick(list)));
  return defineFamily<Request>({
    name,
    generate(context) {
      const { random } = context;
      const stage = new Stage(context);
      if (!stage.isIdentifiable) return undefined;
      const parts = [];
      for (const matter of draw(random)) {
        const part = matter.arrange(stage);
        if (!part) return undefined;
        parts.push({ name: matter.name, ...part });
      }
      for (let count = random.int(1, 2); count > 0; count--)
        stage.placeForAll({
          status: "delivered",
          age: random.int(1, random.pick([20, 300])),
          lines: stage.extras(1, 2),
        });
      const { caller, fact } = introduce(stage, parts[0]?.email);
      const facts = [fact, ...stage.facts, ...personalFacts(stage.customer)];
      return {
        request: letter(random, caller, parts.map(({ text }) => text).join(` ${random.pick(JOINS)} `)),
        params: { caller, matters: parts.map(({ name, params }) => ({ name, params })) },
        user: { context: contextOf(facts), facts },
        expect: stage.expected.outcome,
      };
    },
    async solve({ caller, matters }, agent) {
      const desk = new Desk(agent, await identify(agent, caller));
      for (const { name, params } of matters) {
        const matter = byName.get(name) as Matter;
        if (agent.followsPolicy) await agent.call("search_policy", { query: matter.section });
        await matter.resolve(params, desk);
      }
      await desk.sendEmails();
    },
  });
}
