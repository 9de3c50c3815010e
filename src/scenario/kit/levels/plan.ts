// Which requests a task of each level holds.
import type { Random } from "../../../world/index.js";
import type { Request } from "./request.js";

type Plannable = Pick<Request, "name" | "shares" | "excludes" | "repeats">;

export interface LevelShape {
  readonly requests: readonly [least: number, most: number];
  /** The last request is made only when the agent first closes the conversation. */
  readonly later: boolean;
  readonly agentTurns: number;
  readonly userTurns: number;
  /** Training never draws the set of requests that a frozen task holds, whatever the rules' values. */
  readonly holdsOutPlans?: boolean;
}

export const LEVEL_SHAPES: Readonly<Record<number, LevelShape>> = {
  1: { requests: [1, 1], later: false, agentTurns: 60, userTurns: 20 },
  2: { requests: [2, 2], later: false, agentTurns: 100, userTurns: 25 },
  3: { requests: [2, 3], later: false, agentTurns: 150, userTurns: 30 },
  4: { requests: [3, 4], later: true, agentTurns: 200, userTurns: 40 },
  5: { requests: [4, 6], later: true, agentTurns: 300, userTurns: 50, holdsOutPlans: true },
};

export const interact = (a: Plannable, b: Plannable): boolean =>
  a.shares?.some((each) => b.shares?.includes(each)) ?? false;

function fitsWith(request: Plannable, plan: readonly Plannable[]): boolean {
  if (plan.filter((each) => each === request).length >= (request.repeats ? 2 : 1)) return false;
  return !plan.some((other) => other.excludes?.includes(request.name) || request.excludes?.includes(other.name));
}

export function hasPartner(request: Plannable, pool: readonly Plannable[]): boolean {
  return pool.some((other) => interact(request, other) && fitsWith(other, [request]));
}

/** The lead request and others from the pool, in the order in which they are made. Two interact wherever two can. */
export function drawPlan<Each extends Plannable>(
  random: Random,
  lead: Each,
  pool: readonly Each[],
  shape: LevelShape,
): Each[] {
  const [least, most] = shape.requests;
  const count = hasPartner(lead, pool) ? random.int(least, most) : random.int(Math.min(Math.max(least, 3), most), most);
  const plan = [lead];
  while (plan.length < count) {
    const open = pool.filter((request) => fitsWith(request, plan));
    const paired = plan.some((a, index) => plan.slice(0, index).some((b) => interact(a, b)));
    const partners = open.filter((request) => plan.some((other) => interact(request, other)));
    const sociable = paired ? [] : open.filter((request) => hasPartner(request, open));
    // Beyond the first pair, half of the further requests join in on something that is shared already.
    const wanted = paired && random.chance(0.5) ? open : [partners, sociable, open].find((list) => list.length > 0);
    if (!wanted?.length) break;
    plan.push(random.pick(wanted));
  }
  return random.shuffle(plan);
}

/** Another order that the policy allows: as far from the given one as it gets while requests that interact keep theirs. */
export function reordered<Item>(items: readonly Item[], requestOf: (item: Item) => Plannable): Item[] {
  const waiting = [...items];
  const order: Item[] = [];
  while (waiting.length > 0) {
    const isFree = (item: Item, index: number): boolean =>
      !waiting.slice(0, index).some((earlier) => interact(requestOf(earlier), requestOf(item)));
    order.push(...waiting.splice(waiting.findLastIndex(isFree), 1));
  }
  return order;
}
