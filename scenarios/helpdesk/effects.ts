import type { World } from "afterstate";
import { created, type ExpectedEffect, tickets, updated } from "afterstate/kit";

export const PRIORITIES = ["low", "normal", "high", "urgent"] as const;

export interface TicketDue {
  readonly requester_id: string;
  readonly queue: string;
  readonly about: string;
  readonly priority: (typeof PRIORITIES)[number];
}

/** Names only the fields that differ from the row as it stands. */
export function amended<R extends { id: string }>(table: string, before: R, changes: Partial<R>): ExpectedEffect {
  const differing = Object.entries(changes).filter(([field, value]) => before[field as keyof R] !== value);
  return updated(table, { id: before.id, ...Object.fromEntries(differing) });
}

export const notified = (recipient_id: string, template: string): ExpectedEffect =>
  created("notifications", { recipient_id, template });

/** A new ticket, or what the policy does to a live one on the same matter. */
export function ticketed(world: World, due: TicketDue): ExpectedEffect[] {
  const { priority, ...matter } = due;
  const earlier = world.table(tickets).where(matter);
  const live = earlier.find(({ status }) => status !== "closed");
  if (!live) return [created("tickets", { ...due, status: "open" })];
  const tooLow = PRIORITIES.indexOf(live.priority) < PRIORITIES.indexOf(priority);
  return tooLow ? [amended("tickets", live, { priority })] : [];
}
