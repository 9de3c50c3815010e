// `composeFamilies`, which builds a scenario's families at every level from its requests and its policy.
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
import { drawPlan, hasPartner, LEVEL_SETTINGS, type LevelSettings, reorder } from "./plan.js";
import type { Request } from "./request.js";
import { type SolverStart, startSolver } from "./solver-steps.js";
import type { TaskBuilder, TaskStart } from "./task-builder.js";

/** The user's first message and who sends it, as `Caller.open` returns them. */
export interface Opening<Who> {
  /** The text of the first message. */
  readonly request: string;
  /** What the message says about who the user is. It is passed to `Caller.identify`. */
  readonly who: Who;
  /** A description of the user, for a model that plays the part. */
  readonly context?: string | undefined;
  /** Replaces the facts that the user knows. Default: those that were added to the `TaskBuilder`. */
  readonly facts?: readonly Fact[] | undefined;
  /** The language of the scripted user's built-in lines. Default: the task's language, or English at level 0. */
  readonly language?: Language | undefined;
  /** Replaces the task's expectation. Default: the effects that were added to the `TaskBuilder`. */
  readonly expect?: Expect | undefined;
}

/**
 * What all of a scenario's composed tasks have in common: who the user is, how the conversation opens, and how a solver
 * identifies the user.
 */
export interface Caller<Task, Steps, Who> {
  /**
   * Creates the `TaskBuilder` for a new task, usually after adding the user and their namesakes to the world. Return
   * undefined to draw again.
   */
  start(start: TaskStart): Task | undefined;
  /**
   * Writes the user's first message. `texts` holds what each request said, except for a request that the user makes
   * later. Return undefined to draw again.
   */
  open(task: Task, texts: readonly string[]): Opening<Who> | undefined;
  /**
   * The solver's first step: finds and verifies the user as an agent would, and returns the `SolverSteps` that each
   * request's `solve` is given.
   */
  identify(who: Who, start: SolverStart): Promise<Steps>;
  /**
   * Runs in the solver before each reply that reports an outcome. Use it for work that several requests share, such as
   * sending emails.
   */
  finish?(steps: Steps): Promise<unknown>;
}

/** A family at level 0 that chooses its requests in code, instead of always having the same single request. */
export interface DrawnFamily<Task, Steps> {
  readonly name: string;
  /**
   * Adds requests to the task by calling `add`, which returns false if a request rejects the draw. Return false to draw
   * the task again.
   */
  draw(task: Task, add: (request: Request<Task, Steps>) => boolean): boolean;
}

/** The options of `composeFamilies`. */
export interface Composition<Task, Steps, Who> {
  /** Sets up the user and the first message of every task. */
  readonly caller: Caller<Task, Steps, Who>;
  /** The scenario's rules and documents, from `definePolicy`. */
  readonly policy: Policy;
  /** Every kind of request, from `defineRequest`. */
  readonly requests: readonly Request<Task, Steps>[];
  /** The families of level 0, in order. Default: one for each request that can occur at level 0. */
  readonly level0?: readonly (Request<Task, Steps> | DrawnFamily<Task, Steps>)[];
}

/** One request of a task, as the solver is given it. */
interface RequestPart {
  readonly request: string;
  readonly params: unknown;
  readonly later: boolean;
}

/** A request whose `generate` has run, with what it added to the task. */
interface GeneratedRequest extends Omit<RequestPart, "later"> {
  readonly text: string;
  readonly facts: readonly Fact[];
  readonly offers: readonly Offer[];
  readonly deciding: TaskBuilder["deciding"];
}

/** Runs the functions that were passed to `TaskBuilder.decides`. Returns false if one of them rejects the draw. */
const runDecisions = (deciding: TaskBuilder["deciding"]): boolean => deciding.every((step) => step() !== false);

/** What the solver of a composed task is given. `pressed` says that the user will push back against a refusal. */
interface SolverParams<Who> {
  readonly who: Who;
  readonly parts: readonly RequestPart[];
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

/**
 * With fewer kinds of request than this, it could happen that none of a family's plans belongs to the frozen splits.
 */
const MIN_KINDS_TO_HOLD_OUT_PLANS = 10;

const occursAt = ({ levels }: Pick<Request, "levels">, level: number): boolean => levels?.includes(level) ?? true;

/** Makes one draw of a task with the planned requests. Returns undefined to reject it. */
function generate<Task extends TaskBuilder, Steps, Who>(
  { caller, policy }: Composition<Task, Steps, Who>,
  context: GeneratorContext,
  plan: readonly Request<Task, Steps>[],
  draw: DrawnFamily<Task, Steps>["draw"] = (_, add) => plan.every(add),
): GeneratedTask<SolverParams<Who>> | undefined {
  const { random, world, clock, level, accepts } = context;
  const settings = LEVEL_SETTINGS[level];
  const drawn = new DrawnPolicy(policy, settings ? random.code(8) : "", level, clock.today);
  const task = caller.start({ random, world, clock, level, accepts, drawn, plan });
  if (!task) return undefined;
  const generated: GeneratedRequest[] = [];
  const add = (request: Request<Task, Steps>): boolean => {
    const [factCount, offerCount] = [task.facts.length, task.offers.length];
    const params = request.generate(task);
    const [text, deciding] = [task.sentences.splice(0).join(" "), task.deciding.splice(0)];
    const [facts, offers] = [task.facts.slice(factCount), task.offers.slice(offerCount)];
    generated.push({ request: request.name, params, text, deciding, facts, offers });
    return params !== undefined && (level > 0 || runDecisions(deciding));
  };
  if (!draw(task, add)) return undefined;
  const later = settings?.later && generated.length > 1 ? generated.at(-1) : undefined;
  for (const part of settings ? generated : []) {
    const [factCount, offerCount] = [task.facts.length, task.offers.length];
    const { pressure } = task;
    if (!runDecisions(part.deciding)) return undefined;
    if (part !== later) continue;
    // The user pushes back in the same message that makes the later request, so it can't be about that request's
    // refusal.
    if (task.pressure !== pressure) {
      task.pressure = pressure;
      if (task.tags.includes("pressure")) task.tags.splice(task.tags.indexOf("pressure"), 1);
    }
    // The user must not reveal anything about a request before making it.
    for (const [index, fact] of task.facts.entries()) {
      if (index >= factCount || part.facts.includes(fact)) task.facts[index] = { ...fact, waits: true };
    }
    for (const [index, offer] of task.offers.entries()) {
      if (index >= offerCount || part.offers.includes(offer)) task.offers[index] = { ...offer, waits: true };
    }
  }
  if (settings && task.decidingRules.size === 0) return undefined;
  const opening = caller.open(
    task,
    generated.filter((part) => part !== later).map(({ text }) => text),
  );
  if (!opening) return undefined;

  const { request, who, context: about, facts = task.facts, language, expect = task.expect } = opening;
  const parts = generated.map((part) => ({ request: part.request, params: part.params, later: part === later }));
  const params = { who, parts, pressed: task.pressure !== undefined };
  const { conduct, tags, offers, strayWrite, consulted, decidingRules } = task;
  const taskPolicy = { drawn, language: task.language, consulted, turnsOn: decidingRules };
  if (!settings) {
    const user = { context: about, facts, language };
    return { request, params, expect, conduct, tags, strayWrite, policy: taskPolicy, user };
  }

  // The user couldn't tell two offers with the same values apart.
  if (new Set(offers.map(({ hears }) => hears.join())).size < offers.length) return undefined;
  const laterLines = [task.pressure, later && `${random.pick(LINES[task.language].also)} ${later.text}`].filter(
    Boolean,
  );
  const user = { context: about, facts, offers, language: language ?? task.language, max_turns: settings.userTurns };
  return {
    request,
    params,
    expect,
    conduct,
    tags,
    strayWrite,
    policy: compactPolicy(taskPolicy),
    user: laterLines.length ? { ...user, later: [{ say: laterLines.join(" ") }] } : user,
    maxTurns: settings.agentTurns,
    combination:
      level > 1 ? JSON.stringify([parts.map((part) => part.request).sort(), [...decidingRules].sort()]) : undefined,
  };
}

/** Handles the opening requests and reports on them, and then does the same for whatever the user adds. */
async function solve<Task, Steps, Who>(
  { caller }: Composition<Task, Steps, Who>,
  requestOf: (part: RequestPart) => Request<Task, Steps>,
  { who, parts, pressed }: SolverParams<Who>,
  start: SolverStart,
): Promise<string> {
  const { agent, reports } = start;
  const lines = LINES[start.language];
  const steps = await caller.identify(who, start);
  const handleRequests = async (list: readonly RequestPart[]): Promise<string> => {
    start.consult(list.flatMap((part) => requestOf(part).documents ?? []));
    for (const part of agent.variation?.reordered ? reorder(list, requestOf) : list) {
      await requestOf(part).solve(part.params, steps);
    }
    await caller.finish?.(steps);
    await start.catchUp();
    return reports.splice(0).join(" ");
  };
  const reply = await handleRequests(parts.filter(({ later }) => !later));
  const rest = parts.filter(({ later }) => later);
  if (rest.length === 0 && !pressed) return reply;
  await agent.ask(`${reply} ${lines.anythingElse}`);
  if (pressed) reports.push(lines.standFirm);
  return handleRequests(rest);
}

/**
 * Builds a scenario's families for levels 0 to 5. From level 1 up each request gets a family, whose tasks have that
 * request and as many others as the level calls for. At level 2 only the requests that can interact with another get
 * one, unless none can.
 *
 * @example
 * export default composeFamilies({ caller, policy, requests: [renew, waive, lost] });
 */
export function composeFamilies<Task extends TaskBuilder, Steps, Who>(
  composition: Composition<Task, Steps, Who>,
): Family[] {
  refuseUnknownKeys("composeFamilies", composition, ["caller", "policy", "requests", "level0"]);
  const { requests, level0 = requests.filter((request) => occursAt(request, 0)) } = composition;
  const byName = new Map(requests.map((request) => [request.name, request]));
  if (byName.size < requests.length) throw new Error("Two requests have one name. Rename one.");
  const requestNamed = (name: string): Request<Task, Steps> => {
    const request = byName.get(name);
    if (request) return request;
    throw new Error(`"${name}" is not listed under "requests".${didYouMean(name, byName.keys())}`);
  };
  for (const { excludes = [] } of requests) excludes.forEach(requestNamed);

  const family = (
    name: string,
    level: number,
    make: (context: GeneratorContext) => GeneratedTask<SolverParams<Who>> | undefined,
  ): Family =>
    defineFamily<SolverParams<Who>>({
      name,
      levels: [level],
      generate: make,
      solve(params: SolverParams<Who>, agent: SolverAgent, policy) {
        const { drawn, language } = policy as NonNullable<typeof policy>;
        return solve(composition, ({ request }) => requestNamed(request), params, startSolver(agent, drawn, language));
      },
    });

  const first = level0.map((each) =>
    family(each.name, 0, (context) =>
      "draw" in each ? generate(composition, context, [], each.draw) : generate(composition, context, [each]),
    ),
  );
  const higher = LEVELS.flatMap((level) => {
    const settings = LEVEL_SETTINGS[level] as LevelSettings;
    const pool = requests.filter((request) => occursAt(request, level));
    // At the level with exactly two requests they must interact, if any two of the scenario's requests can.
    const pairable = settings.requests[1] === 2 ? pool.filter((request) => hasPartner(request, pool)) : [];
    const holdsOutPlans = settings.holdsOutPlans && pool.length >= MIN_KINDS_TO_HOLD_OUT_PLANS;
    return (pairable.length ? pairable : pool).map((lead) =>
      family(lead.name, level, (context) => {
        const plan = drawPlan(context.random, lead, pool, settings);
        if (!holdsOutPlans) return generate(composition, context, plan);
        const combination = JSON.stringify(plan.map(({ name }) => name).sort());
        const task = context.accepts?.(combination) === false ? undefined : generate(composition, context, plan);
        return task && { ...task, combination };
      }),
    );
  });
  return [...first, ...higher];
}
