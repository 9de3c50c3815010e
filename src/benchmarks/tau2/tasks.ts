import { z } from "zod";
import { InputError } from "../../errors/index.js";
import { loadCached } from "../../files/index.js";
import { type PythonBridge, PythonError } from "../../process/index.js";
import type { Catalog, CatalogSplit, Task } from "../../scenario/index.js";
import type { Domain } from "./installation.js";
import { TAU2 } from "./settings.js";

const entriesSchema = z.array(
  z.object({
    id: z.string(),
    split: z.enum(["train", "test", "base"]),
    assertions: z.int(),
    idlePasses: z.boolean(),
    actions: z.array(z.object({ requestor: z.enum(["assistant", "user"]), name: z.string(), arguments: z.string() })),
    mustSay: z.array(z.string()),
  }),
);

/**
 * `assertions` is how many assertions the task has for a judge to decide. `actions` are the golden calls, with their
 * arguments as JSON text.
 */
export type Tau2Task = Task & z.infer<typeof entriesSchema>[number] & { readonly domain: Domain };

/** The tag of a task that an agent passes by doing nothing. */
const IDLE_PASSES = "idle_passes";

export const uidOf = (domain: string, id: string): string => `${TAU2}:${domain}/${id}`;

export const parseUid = (uid: string): [domain: string, id: string] | [] => {
  const [, domain, id] = new RegExp(`^${TAU2}:([^/]+)/(.*)$`, "s").exec(uid) ?? [];
  return domain === undefined || id === undefined ? [] : [domain, id];
};

/** Lists a domain's tasks. The name of `cacheFile` must change with everything that they depend on. */
export async function loadTasks(
  bridge: PythonBridge,
  domain: Domain,
  maxSteps: number,
  cacheFile: string,
): Promise<Tau2Task[]> {
  const entries = await loadCached(cacheFile, entriesSchema, () =>
    bridge.call("catalog", { domain: domain.name }).catch((error) => {
      if (!(error instanceof PythonError)) throw error;
      throw new InputError("bad_tau2_setup", `A task of the domain ${domain.name} can't be graded: ${error.message}`);
    }),
  );
  return entries.map((entry) => ({
    ...entry,
    domain,
    uid: uidOf(domain.name, entry.id),
    tags: entry.idlePasses ? [domain.name, IDLE_PASSES] : [domain.name],
    maxTurns: maxSteps,
    needsJudge: entry.assertions > 0,
  }));
}

/** The split `base` holds every task, including those of `train` and `test`. */
export function catalogOf(tasks: readonly Tau2Task[]): Catalog<Tau2Task> {
  const byUid = new Map(tasks.map((task) => [task.uid, task]));
  const inSplit = (split: CatalogSplit): readonly Tau2Task[] => tasks.filter((task) => task.split === split);
  const bySplit = new Map<CatalogSplit, readonly Tau2Task[]>([
    ["train", inSplit("train")],
    ["test", inSplit("test")],
    ["base", tasks],
  ]);
  const size = (split: CatalogSplit): number => bySplit.get(split)?.length ?? 0;
  return {
    splits: [...bySplit.keys()].filter(size),
    size,
    endless: () => false,
    uidAt(split, index) {
      const task = bySplit.get(split)?.[index];
      if (!task) throw new RangeError(`${TAU2} has no task ${index} in ${split}`);
      return task.uid;
    },
    get: (uid) => byUid.get(uid),
    whyAbsent(uid) {
      const [domain] = parseUid(uid);
      const loaded = [...new Set(tasks.map((task) => task.domain.name))];
      if (domain === undefined || loaded.includes(domain)) return undefined;
      return `Its domain is not loaded: --tau2-domains chooses them, and these are ${loaded.join(", ")}.`;
    },
  };
}
