// Chooses a task's plan: which requests it has, and in what order.
import type { Random } from "../../../world/index.js";
import type { Request } from "./request.js";

type PlanEntry = Pick<Request, "name" | "shares" | "excludes" | "repeats">;

/** The size and limits of the tasks at one level. */
export interface LevelSettings {
  readonly requests: readonly [min: number, max: number];
  /** Whether the user holds the last request back until the agent first tries to close the conversation. */
  readonly later: boolean;
  readonly agentTurns: number;
  readonly userTurns: number;
  /**
   * Whether whole sets of requests are held out, so that training never draws the same set as a frozen task, even with
   * other values for the rules.
   */
  readonly holdsOutPlans?: boolean;
}

export const LEVEL_SETTINGS: Readonly<Record<number, LevelSettings>> = {
  1: { requests: [1, 1], later: false, agentTurns: 60, userTurns: 20 },
  2: { requests: [2, 2], later: false, agentTurns: 100, userTurns: 25 },
  3: { requests: [2, 3], later: false, agentTurns: 150, userTurns: 30 },
  4: { requests: [3, 4], later: true, agentTurns: 200, userTurns: 40 },
  5: { requests: [4, 6], later: true, agentTurns: 300, userTurns: 50, holdsOutPlans: true },
};

/** Whether two requests use the same limit, balance, allowance or fee. */
export const interact = (a: PlanEntry, b: PlanEntry): boolean =>
  a.shares?.some((each) => b.shares?.includes(each)) ?? false;

function fitsWith(request: PlanEntry, plan: readonly PlanEntry[]): boolean {
  if (plan.filter((each) => each === request).length >= (request.repeats ? 2 : 1)) return false;
  return !plan.some((other) => other.excludes?.includes(request.name) || request.excludes?.includes(other.name));
}

/** Whether the pool has a request that interacts with this one and can be in the same task. */
export function hasPartner(request: PlanEntry, pool: readonly PlanEntry[]): boolean {
  return pool.some((other) => interact(request, other) && fitsWith(other, [request]));
}

/**
 * Draws a plan of `lead` and other requests from the pool, in the order in which the user makes them. It includes two
 * requests that interact whenever that is possible.
 */
export function drawPlan<Each extends PlanEntry>(
  random: Random,
  lead: Each,
  pool: readonly Each[],
  settings: LevelSettings,
): Each[] {
  const [min, max] = settings.requests;
  const count = hasPartner(lead, pool) ? random.int(min, max) : random.int(Math.min(Math.max(min, 3), max), max);
  const plan = [lead];
  while (plan.length < count) {
    const candidates = pool.filter((request) => fitsWith(request, plan));
    const hasPair = plan.some((a, index) => plan.slice(0, index).some((b) => interact(a, b)));
    const partners = candidates.filter((request) => plan.some((other) => interact(request, other)));
    const pairable = hasPair ? [] : candidates.filter((request) => hasPartner(request, candidates));
    // Once two requests interact, each further one has an even chance of being drawn from those that interact with the
    // plan.
    const choices =
      hasPair && random.chance(0.5) ? candidates : [partners, pairable, candidates].find((list) => list.length > 0);
    if (!choices?.length) break;
    plan.push(random.pick(choices));
  }
  return random.shuffle(plan);
}

/**
 * Reorders the items as close to their reverse order as possible, while requests that interact keep their relative
 * order.
 */
export function reorder<Item>(items: readonly Item[], requestOf: (item: Item) => PlanEntry): Item[] {
  const waiting = [...items];
  const order: Item[] = [];
  while (waiting.length > 0) {
    const isFree = (item: Item, index: number): boolean =>
      !waiting.slice(0, index).some((earlier) => interact(requestOf(earlier), requestOf(item)));
    order.push(...waiting.splice(waiting.findLastIndex(isFree), 1));
  }
  return order;
}
