import { type Snapshot, WorldState } from "../world/index.js";
import type { StoreCopy } from "./store.js";

/** The copy-on-write world that in-process tools work on. */
export interface MemoryCopy extends StoreCopy {
  readonly world: WorldState;
}

const nothing = async (): Promise<void> => {};

/**
 * Presents the in-memory world as a `StoreCopy`, with only the tables that `holds` accepts. The task's snapshot already
 * has its rows, so there is nothing to load.
 */
export function memoryCopy({ base, overlays }: Snapshot, holds: (table: string) => boolean): MemoryCopy {
  const onlyHeld = <Value>(tables: ReadonlyMap<string, Value>) =>
    new Map([...tables].filter(([table]) => holds(table)));
  const world = new WorldState({ base: onlyHeld(base), overlays: onlyHeld(overlays) });
  return {
    world,
    placeholders: {},
    load: nothing,
    begin: nothing,
    effects: async () => world.effects(),
    close: nothing,
  };
}
