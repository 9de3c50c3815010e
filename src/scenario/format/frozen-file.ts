// Reads frozen.json, in which `afterstate check --freeze` records the hashes of a scenario's frozen splits.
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
  /** The frozen splits of level 0. */
  splits: splitsSchema,
  /** The frozen splits of each higher level. */
  levels: z.record(z.string().regex(/^[1-9]$/), splitsSchema).optional(),
  /** Short hashes of the requests of level 0's generated frozen tasks, separated by spaces. */
  requests: z.string().optional(),
  /** For each level, the number of the draw that produced each frozen task, separated by spaces. */
  draws: z.record(z.string(), z.string().regex(/^\d{1,4}( \d{1,4})*$/)).optional(),
});

export type FrozenFile = z.output<typeof frozenSchema>;

export const frozenFilePath = (folder: string): string => join(folder, "frozen.json");

export function readFrozen(folder: string): FrozenFile | undefined {
  const file = frozenFilePath(folder);
  return existsSync(file) ? readYamlAs(file, frozenSchema)[0] : undefined;
}

/**
 * Reads the parts of frozen.json that speed up generation. They are only a cache, so a file that is invalid or of
 * another version is ignored here, and left for `afterstate check` to report.
 */
export function readGenerationCache(folder: string, version: number): Pick<Generators, "requestHashes" | "draws"> {
  try {
    const frozen = readFrozen(folder);
    return frozen?.version === version ? { requestHashes: frozen.requests?.split(" "), draws: frozen.draws } : {};
  } catch {
    return {};
  }
}
