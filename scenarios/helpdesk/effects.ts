import type { Expect, Row, World } from "afterstate";
import { tickets } from "afterstate/kit";

export interface Effect {
  readonly kind: "created" | "updated";
  readonly table: string;
  readonly row: Row;
}

export const PRIORITIES = ["low", "normal", "high", "urgent"] as const;

export interface TicketDue {
  readonly requester_id: string;
  readonly queue: string;
  readonly about: string;
  readonly priority: (typeof PRIORITIES)[number];
}

export const created = (table: string, row: object): Effect => ({ kind: "created", table, row: row as Row });

/** Names only the fields that differ from the row as it stands. */
export function updated<R extends { id: string }>(table: string, before: R, changes: Partial<R>): Effect {
  const differing = Object.entries(changes).filter(([field, value]) => before[field as keyof R] !== value);
  return { kind: "updated", table, row: { id: before.id, ...Object.fromEntries(differing) } };
}

export const notified = (recipient_id: string, template: string): Effect =>
  created("notifications", { recipient_id, template });

/** A new ticket, or what the policy does to a live one on the same matter. */
export function ticketed(world: World, due: TicketDue): Effect[] {
  const { priority, ...matter } = due;
  const earlier = world.table(tickets).where(matter);
  const live = earlier.find(({ status }) => status !== "closed");
  if (!live) return [created("tickets", { ...due, status: "open" })];
  const tooLow = PRIORITIES.indexOf(live.priority) < PRIORITIES.indexOf(priority);
  return tooLow ? [updated("tickets", live, { priority })] : [];
}

export function expectationOf(effects: readonly Effect[]): Expect {
  if (effects.length === 0) return "unchanged";
  const outcome: Record<Effect["kind"], Record<string, Row[]>> = { created: {}, updated: {} };
  for (const { kind, table, row } of effects) outcome[kind][table] = [...(outcome[kind][table] ?? []), row];
  return outcome;
}
