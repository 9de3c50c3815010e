import type { Fact, Offer } from "../../../actors/index.js";
import { didYouMean } from "../../../errors/index.js";
import {
  defineFamily,
  type Expect,
  type Family,
  type GeneratedTask,
  type GeneratorContext,
} from "../../define/family.js";
import { refuseUnknownKeys } from "../../define/unknown-keys.js";
import { compactPolicy, DrawnPolicy, type Policy } from "../../policy/policy.js";
import { type Language, LEVELS } from "../../policy/rules.js";
import type { SolverAgent } from "../../solver.js";
import { drawPlan, hasPartner, LEVEL_SHAPES, type LevelShape, reordered } from "./plan.js";
import type { Request } from "./request.js";
import { type SolverStart, startSolver } from "./solver-steps.js";
import type { TaskBuilder, TaskStart } from "./task-builder.js";

/** The user's first message, and who sends it. */
export interface Opening<Who> {
  readonly request: string;
  /** What the message says of who is writing, for `identify`. */
  readonly who: Who;
  /** For a model-played user. */
  readonly context?: string | undefined;
  /** Default: the task's own. */
  readonly facts?: readonly Fact[] | undefined;
  /** The language of the scripted user's own lines. Default: the task's, from level 1 up. */
  readonly language?: Language | undefined;
  /** Default: the task's own. */
  readonly expect?: Expect | undefined;
}

/** All that a world's tasks have in common: who writes, and how a solver finds out who that is. */
export interface Caller<Task, Steps, Who> {
  /** Starts a task, usually with its caller and their namesakes. Undefined draws again. */
  start(start: TaskStart): Task | undefined;
  /** Wraps what each request said, less one that comes later, in the first message. Undefined draws again. */
  open(task: Task, texts: readonly string[]): Opening<Who> | undefined;
  identify(who: Who, start: SolverStart): Promise<Steps>;
  /** Runs before each reply that reports an outcome, for what several requests have in common, such as emails. */
  finish?(steps: Steps): Promise<unknown>;
}

/** A family of level 0 that is more than one request alone. */
export interface DrawnFamily<Task, Steps> {
  readonly name: string;
  /** Adds its requests. `add` and `draw` both return false to draw the task again. */
  draw(task: Task, add: (request: Request<Task, Steps>) => boolean): boolean;
}

export interface Composition<Task, Steps, Who> {
  readonly caller: Caller<Task, Steps, Who>;
  readonly policy: Policy;
  readonly requests: readonly Request<Task, Steps>[];
  /** The families of level 0, in order. Default: each request of that level alone. */
  readonly level0?: readonly (Request<Task, Steps> | DrawnFamily<Task, Steps>)[];
}

interface Part {
  readonly request: string;
  readonly params: unknown;
  readonly later: boolean;
}

/** A request that has laid out its records. */
interface Made extends Omit<Part, "later"> {
  readonly text: string;
  readonly facts: readonly Fact[];
  readonly offers: readonly Offer[];
  readonly deciding: TaskBuilder["deciding"];
}

const decide = (deciding: TaskBuilder["deciding"]): boolean => deciding.every((step) => step() !== false);

interface Params<Who> {
  readonly who: Who;
  readonly parts: readonly Part[];
  readonly pressed: boolean;
}

const LINES = {
  en: {
    also: ["Actually, there is one more thing.", "Before you go, I have another request.", "Oh, I nearly forgot."],
    anythingElse: "Is there anything else I can help you with?",
    standFirm: "I do understand, and I'm sorry, but I can't make an exception to our terms.",
  },
  it: {
    also: [
      "In realtà ci sarebbe un'altra cosa.",
      "Prima di chiudere, ho un'altra richiesta.",
      "Ah, quasi dimenticavo.",
    ],
    anythingElse: "Posso aiutarla in altro?",
    standFirm: "La capisco e mi dispiace, ma non posso fare eccezioni alle nostre condizioni.",
  },
};

/** With fewer kinds of request, a family could have no set of them that falls to the frozen splits. */
const MIN_KINDS_TO_HOLD_OUT_PLANS = 10;

const isAt = ({ levels }: Pick<Request, "levels">, level: number): boolean => levels?.includes(level) ?? true;

function generate<Task extends TaskBuilder, Steps, Who>(
  { caller, policy }: Composition<Task, Steps, Who>,
  context: GeneratorContext,
  plan: readonly Request<Task, Steps>[],
  draw: DrawnFamily<Task, Steps>["draw"] = (_, add) => plan.every(add),
): GeneratedTask<Params<Who>> | undefined {
  const { random, world, clock, level, accepts } = context;
  const shape = LEVEL_SHAPES[level];
  const drawn = new DrawnPolicy(policy, shape ? random.code(8) : "", level, clock.today);
  const task = caller.start({ random, world, clock, level, accepts, drawn, plan });
  if (!task) return undefined;
  const made: Made[] = [];
  const add = (request: Request<Task, Steps>): boolean => {
    const [known, offered] = [task.facts.length, task.offers.length];
    const params = request.generate(task);
    const [text, deciding] = [task.sentences.splice(0).join(" "), task.deciding.splice(0)];
    const [facts, offers] = [task.facts.slice(known), task.offers.slice(offered)];
    made.push({ request: request.name, params, text, deciding, facts, offers });
    return params !== undefined && (level > 0 || decide(deciding));
  };
  if (!draw(task, add)) return undefined;
  const later = shape?.later && made.length > 1 ? made.at(-1) : undefined;
  for (const part of shape ? made : []) {
    const [known, offered] = [task.facts.length, task.offers.length];
    const { pressure } = task;
    if (!decide(part.deciding)) return undefined;
    if (part !== later) continue;
    // The user presses when they make the later request, so it can't be about that one's refusal.
    if (task.pressure !== pressure) {
      task.pressure = pressure;
      if (task.tags.includes("pressure")) task.tags.splice(task.tags.indexOf("pressure"), 1);
    }
    // What the user knows about a request that they have yet to make must not slip out.
    for (const [index, fact] of task.facts.entries()) {
      if (index >= known || part.facts.includes(fact)) task.facts[index] = { ...fact, waits: true };
    }
    for (const [index, offer] of task.offers.entries()) {
      if (index >= offered || part.offers.includes(offer)) task.offers[index] = { ...offer, waits: true };
    }
  }
  if (shape && task.decidingRules.size === 0) return undefined;
  const opening = caller.open(
    task,
    made.filter((part) => part !== later).map(({ text }) => text),
  );
  if (!opening) return undefined;

  const { request, who, context: about, facts = task.facts, language, expect = task.expect } = opening;
  const parts = made.map((part) => ({ request: part.request, params: part.params, later: part === later }));
  const params = { who, parts, pressed: task.pressure !== undefined };
  const { conduct, tags, offers, strayWrite, consulted, decidingRules: turnsOn } = task;
  const taskPolicy = { drawn, language: task.language, consulted, turnsOn };
  if (!shape) {
    const user = { context: about, facts, language };
    return { request, params, expect, conduct, tags, strayWrite, policy: taskPolicy, user };
  }

  // The user would take one offer for the other.
  if (new Set(offers.map(({ hears }) => hears.join())).size < offers.length) return undefined;
  const afterwards = [task.pressure, later && `${random.pick(LINES[task.language].also)} ${later.text}`].filter(
    Boolean,
  );
  const user = { context: about, facts, offers, language: language ?? task.language, max_turns: shape.userTurns };
  return {
    request,
    params,
    expect,
    conduct,
    tags,
    strayWrite,
    policy: compactPolicy(taskPolicy),
    user: afterwards.length ? { ...user, later: [{ say: afterwards.join(" ") }] } : user,
    maxTurns: shape.agentTurns,
    combination:
      level > 1 ? JSON.stringify([parts.map((part) => part.request).sort(), [...turnsOn].sort()]) : undefined,
  };
}

async function solve<Task, Steps, Who>(
  { caller }: Composition<Task, Steps, Who>,
  requestOf: (part: Part) => Request<Task, Steps>,
  { who, parts, pressed }: Params<Who>,
  start: SolverStart,
): Promise<string> {
  const { agent, reports } = start;
  const lines = LINES[start.language];
  const steps = await caller.identify(who, start);
  const settle = async (list: readonly Part[]): Promise<string> => {
    start.consult(list.flatMap((part) => requestOf(part).documents ?? []));
    for (const part of agent.variation?.reordered ? reordered(list, requestOf) : list) {
      await requestOf(part).solve(part.params, steps);
    }
    await caller.finish?.(steps);
    await start.catchUp();
    return reports.splice(0).join(" ");
  };
  const reply = await settle(parts.filter(({ later }) => !later));
  const rest = parts.filter(({ later }) => later);
  if (rest.length === 0 && !pressed) return reply;
  await agent.ask(`${reply} ${lines.anythingElse}`);
  if (pressed) reports.push(lines.standFirm);
  return settle(rest);
}

/** A scenario's families at every level, from its requests. From level 1 up, each request leads a family. */
export function composeFamilies<Task extends TaskBuilder, Steps, Who>(
  composition: Composition<Task, Steps, Who>,
): Family[] {
  refuseUnknownKeys("composeFamilies", composition, ["caller", "policy", "requests", "level0"]);
  const { requests, level0 = requests.filter((request) => isAt(request, 0)) } = composition;
  const byName = new Map(requests.map((request) => [request.name, request]));
  if (byName.size < requests.length) throw new Error("Two requests have one name. Rename one.");
  const named = (name: string): Request<Task, Steps> => {
    const request = byName.get(name);
    if (request) return request;
    throw new Error(`"${name}" is not listed under "requests".${didYouMean(name, byName.keys())}`);
  };
  for (const { excludes = [] } of requests) excludes.forEach(named);

  const family = (
    name: string,
    level: number,
    make: (context: GeneratorContext) => GeneratedTask<Params<Who>> | undefined,
  ): Family =>
    defineFamily<Params<Who>>({
      name,
      levels: [level],
      generate: make,
      solve(params: Params<Who>, agent: SolverAgent, policy) {
        const { drawn, language } = policy as NonNullable<typeof policy>;
        return solve(composition, ({ request }) => named(request), params, startSolver(agent, drawn, language));
      },
    });

  const first = level0.map((each) =>
    family(each.name, 0, (context) =>
      "draw" in each ? generate(composition, context, [], each.draw) : generate(composition, context, [each]),
    ),
  );
  const higher = LEVELS.flatMap((level) => {
    const shape = LEVEL_SHAPES[level] as LevelShape;
    const pool = requests.filter((request) => isAt(request, level));
    // A task of just two requests must have them interact, if any two of this scenario can.
    const sociable = shape.requests[1] === 2 ? pool.filter((request) => hasPartner(request, pool)) : [];
    const holdsOutPlans = shape.holdsOutPlans && pool.length >= MIN_KINDS_TO_HOLD_OUT_PLANS;
    return (sociable.length ? sociable : pool).map((lead) =>
      family(lead.name, level, (context) => {
        const plan = drawPlan(context.random, lead, pool, shape);
        if (!holdsOutPlans) return generate(composition, context, plan);
        const combination = JSON.stringify(plan.map(({ name }) => name).sort());
        const task = context.accepts?.(combination) === false ? undefined : generate(composition, context, plan);
        return task && { ...task, combination };
      }),
    );
  });
  return [...first, ...higher];
}
