import { defineFamily, type Fact, type Family, type GeneratorContext, type SolverAgent } from "afterstate";
import { askFor, type ExpectedEffect, expecting } from "afterstate/kit";
import { castPerson, stageManager, whoIs } from "./cast.ts";
import { findPerson } from "./steps.ts";
import { type Employee, OFFICES } from "./tables.ts";

export interface Staged<Params> {
  readonly text: string;
  readonly params: Params;
  readonly effects: readonly ExpectedEffect[];
  readonly facts: readonly Fact[];
}

/** One thing that a caller wants, apart from who they are, so that a request can hold several. */
export interface Matter<Params> {
  /** What the solver searches the policy for. */
  readonly topic: string;
  /** What the caller must be. Default: an employee, not a contractor. */
  caller?(context: GeneratorContext): Partial<Employee>;
  stage(context: GeneratorContext, me: Employee): Staged<Params> | undefined;
  solve(params: Params, agent: SolverAgent, me: Employee): Promise<unknown>;
}

interface Caller {
  readonly query: string;
  readonly department?: string;
  readonly unique?: boolean;
}

function introduce({ random }: GeneratorContext, { id, name, email, department }: Employee): [string, Caller] {
  return random.pick<[string, Caller]>([
    [`This is ${name} from ${department}.`, { query: name, department }],
    [`${name} here, in ${department}.`, { query: name, department }],
    [`I'm ${name} (${department}).`, { query: name, department }],
    [`My name is ${name}.`, { query: name }],
    [`It's ${name}.`, { query: name }],
    random.chance(0.5)
      ? [`I'm ${name}, ${email}.`, { query: email, unique: true }]
      : [`My employee ID is ${id}.`, { query: id, unique: true }],
  ]);
}

export function deskFamily<Params>(name: string, matter: Matter<Params>): Family {
  return defineFamily<{ caller: Caller; matter: Params }>({
    name,
    generate(context) {
      const { random } = context;
      const me = castPerson(context, matter.caller?.(context) ?? { type: "employee" });
      if (me.position === "staff") stageManager(context, me);
      const staged = matter.stage(context, me);
      if (!staged) return undefined;
      const [intro, caller] = introduce(context, me);
      const body = random.chance(0.7) ? [intro, staged.text] : [staged.text, intro];
      const hello = random.pick(["", "Hi.", "Hello desk!", "Good morning.", "Sorry to bother you."]);
      const thanks = random.pick(["", "", "Thanks.", "Much appreciated!", "A quick answer would help."]);
      const identity = `I'm ${me.name}, from ${me.department}. My own employee ID is ${me.id}, email ${me.email}.`;
      const office = `I'm at the ${me.office} office and work ${me.work_days.join(", ")}.`;
      const facts = [
        ...staged.facts,
        { ask: whoIs(me.name), say: identity },
        { ask: [...OFFICES, "which office", "what office", "days do you work", "work pattern"], say: office },
      ];
      const known = facts.map(({ say }) => `"${say}"`).join(" ");
      return {
        request: [hello, ...body, thanks].filter(Boolean).join(" "),
        params: { caller, matter: staged.params },
        expect: expecting(...staged.effects),
        user: {
          context: `You work at Quillmere Instruments and have written to its IT and HR desk. Accept what its policy allows, ask for nothing new and invent nothing. Say each of these only when asked: ${known}`,
          facts,
        },
      };
    },
    async solve({ caller: { query, department, unique }, matter: params }, agent) {
      if (agent.followsPolicy) await agent.call("search_policy", { query: matter.topic });
      const from = unique
        ? undefined
        : (department ?? (await askFor(agent, "What is your full name?", /from ([\w ]+)\. My own/)));
      await matter.solve(params, agent, await findPerson(agent, query, from));
    },
  });
}
