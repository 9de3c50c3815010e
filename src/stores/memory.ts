import { type Snapshot, WorldState as WorldStore } from "../world/index.js";
import type { StoreCopy } from "./store.js";

/** The copy-on-write world that in-process tools work on. */
export interface MemoryCopy extends StoreCopy {
  readonly world: WorldStore;
}

const nothing = async (): Promise<void> => {};

/** A task's snapshot holds its rows already, so there is nothing to load. Tables of other stores are out of reach. */
export function memoryCopy({ base, overlays }: Snapshot, holds: (table: string) => boolean): MemoryCopy {
  const held = <Value>(tables: ReadonlyMap<string, Value>) => new Map([...tables].filter(([table]) => holds(table)));
  const world = new WorldStore({ base: held(base), overlays: held(overlays) });
  return {
    world,
    placeholders: {},
    load: nothing,
    begin: nothing,
    effects: async () => world.effects(),
    close: nothing,
  };
}
