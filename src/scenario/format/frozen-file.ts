import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readYamlAs } from "../../files/index.js";
import { FROZEN_SPLITS, type Generators } from "../tasks/catalog.js";

const splitsSchema = z.partialRecord(
  z.enum(FROZEN_SPLITS),
  z.strictObject({ tasks: z.int().min(1), sha256: z.string() }),
);

const frozenSchema = z.strictObject({
  version: z.int().min(1),
  /** Of level 0. */
  splits: splitsSchema,
  levels: z.record(z.string().regex(/^[1-9]$/), splitsSchema).optional(),
  /** Short hashes of the requests of level 0's generated tasks, with spaces between them. */
  requests: z.string().optional(),
  /** By level, the number of the draw that each frozen task came from. */
  draws: z.record(z.string(), z.string().regex(/^\d{1,4}( \d{1,4})*$/)).optional(),
});

export type FrozenFile = z.output<typeof frozenSchema>;

export const frozenFileIn = (folder: string): string => join(folder, "frozen.json");

export function readFrozen(folder: string): FrozenFile | undefined {
  const file = frozenFileIn(folder);
  return existsSync(file) ? readYamlAs(file, frozenSchema)[0] : undefined;
}

/** What the file lists only spares work, so one that can't be used is left for `check` to report. */
export function savedShortcuts(folder: string, version: number): Pick<Generators, "requestHashes" | "draws"> {
  try {
    const frozen = readFrozen(folder);
    return frozen?.version === version ? { requestHashes: frozen.requests?.split(" "), draws: frozen.draws } : {};
  } catch {
    return {};
  }
}
