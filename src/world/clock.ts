/** An episode's virtual time, in UTC. It stands still, so that no record depends on the route an agent took. */
export interface Clock {
  /** `2026-03-02T09:00:00Z` */
  readonly now: string;
  /** `2026-03-02` */
  readonly today: string;
}

export function clockAt(instant: string): Clock {
  const now = new Date(instant).toISOString().replace(".000Z", "Z");
  return Object.freeze({ now, today: now.slice(0, 10) });
}
