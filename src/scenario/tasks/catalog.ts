// The catalog of a scenario folder's tasks. It maps UIDs to tasks, generates them on demand, and keeps the frozen tasks
// out of training.
import { InputError } from "../../errors/index.js";
import { sha256 } from "../../files/index.js";
import { Random } from "../../world/index.js";
import type { ComputedTask, Family } from "../define/family.js";
import { type Catalog, SPLITS, type Split } from "../scenario.js";
import type { FolderTask, TaskContext } from "./folder-task.js";
import { generate } from "./generate.js";

/** The size that an endless split reports, for clients that need a dataset's length. */
const ENDLESS_SIZE = 1_000_000;

/**
 * When training tasks are narrowed to one family, index i maps to the first seed from i × FAMILY_STRIDE that draws that
 * family. The gap keeps different indexes from landing on the same seed.
 */
const FAMILY_STRIDE = 1000n;

/** Above level 0, one in this many combinations belongs to the frozen splits, and the rest to training. */
const HOLD_OUT_ONE_IN = 8;

export const FROZEN_SPLITS = ["test", "validation"] as const;
type FrozenSplit = (typeof FROZEN_SPLITS)[number];
export type SplitSizes = Readonly<Record<FrozenSplit, number>>;

/** A scenario's generators module, with the settings for generating tasks from it. */
export interface Generators {
  readonly file: string;
  readonly definitions: readonly (Family | ComputedTask)[];
  /** How many generated tasks each frozen split has at level 0. */
  readonly sizes: SplitSizes;
  /** The same for each level above 0. */
  readonly levelSizes: SplitSizes;
  /**
   * The request hashes of level 0's generated frozen tasks, from frozen.json. Without them, all those tasks have to be
   * generated before any other can be.
   */
  readonly requestHashes?: readonly string[] | undefined;
  /** For each level, the draw that produced each frozen task, from frozen.json. It lets rejected draws be skipped. */
  readonly draws?: Readonly<Record<string, string>> | undefined;
}

export const requestHash = (request: string): string => sha256(request).slice(0, 12);

/** Whether a combination belongs to the frozen splits rather than to training. */
const isHeldOut = (combination: string): boolean =>
  Number.parseInt(requestHash(combination), 16) % HOLD_OUT_ONE_IN === 0;

/** The tasks of one level. Each split lists the tasks that have a fixed id first, and then the generated ones. */
export class LevelCatalog implements Catalog<FolderTask> {
  readonly splits: readonly Split[];
  readonly families: readonly string[];
  private readonly fixed = new Map<string, FolderTask>();
  private readonly fixedUids: Record<Split, string[]> = { train: [], validation: [], test: [] };
  /** The families, each repeated as many times as its weight. */
  private readonly weightedFamilies: readonly Family[];
  private readonly sizes: SplitSizes;
  /** The prefix of generated ids at this level, such as `l3-`. */
  private readonly prefix: string;
  /** The family of each generated task of a frozen split, filled in on first use. */
  private readonly assignedFamilies: Record<FrozenSplit, Family[]> = { test: [], validation: [] };
  private readonly frozenTasks = new Map<string, FolderTask>();
  /** The request hashes of level 0's generated frozen tasks: the test split's, then the validation split's. */
  private hashes: readonly string[] | undefined;
  private frozenRequests: Set<string> | undefined;

  constructor(
    protected readonly context: TaskContext,
    private readonly generators: Generators,
    readonly level: number,
    fixed: readonly FolderTask[] = [],
  ) {
    const families = generators.definitions.filter(
      (each) => each.kind === "family" && (each.levels ?? [0]).includes(level),
    ) as Family[];
    this.families = families.map(({ name }) => name);
    this.weightedFamilies = families.flatMap((family) => Array<Family>(family.weight ?? 1).fill(family));
    this.sizes = !families.length ? { test: 0, validation: 0 } : level ? generators.levelSizes : generators.sizes;
    this.prefix = level ? `l${level}-` : "";
    const saved = generators.requestHashes;
    this.hashes = saved?.length === this.sizes.test + this.sizes.validation ? saved : undefined;
    for (const task of fixed) this.add(task);
    this.splits = SPLITS.filter((split) => this.size(split) > 0);
  }

  size(split: Split): number {
    if (split === "train") return this.endless(split) ? ENDLESS_SIZE : this.fixedUids.train.length;
    return this.fixedUids[split].length + this.sizes[split];
  }

  endless(split: Split): boolean {
    return split === "train" && this.weightedFamilies.length > 0;
  }

  uidAt(split: Split, index: number): string {
    const fixedUids = this.fixedUids[split];
    return fixedUids[index] ?? this.uidOf(split, split === "train" ? index : index - fixedUids.length);
  }

  familyAt(split: Split, index: number): string | undefined {
    const written = this.fixedUids[split].length;
    if (index < written) return undefined;
    return (
      split === "train" ? this.trainingFamily(this.uidOf(split, index)) : this.frozenFamilies(split)[index - written]
    )?.name;
  }

  /** The UIDs of a split's tasks that have a fixed id: those from files, and those from `defineTask`. */
  writtenUids(split: Split): readonly string[] {
    return this.fixedUids[split];
  }

  /** The UIDs of the training tasks that have a fixed id, followed by those of `seeds` generated ones. */
  trainingUids(seeds: number): string[] {
    const length = this.fixedUids.train.length + (this.endless("train") ? seeds : 0);
    return Array.from({ length }, (_, index) => this.uidAt("train", index));
  }

  get(uid: string): FolderTask | undefined {
    const known = this.fixed.get(uid) ?? this.frozenTasks.get(uid);
    const start = `${this.context.name}:${this.prefix}`;
    if (known || this.weightedFamilies.length === 0 || !uid.startsWith(start)) return known;
    const [, seed, split, number] =
      /^(?:train-(0|[1-9]\d{0,30})|(test|validation)-(\d+))$/.exec(uid.slice(start.length)) ?? [];
    if (seed !== undefined) return this.trainingTask(uid);
    const [frozen, index] = [split as FrozenSplit, Number(number)];
    return index < this.sizes[frozen] && uid === this.uidOf(frozen, index) ? this.frozenTask(frozen, index) : undefined;
  }

  /** A view of this catalog with only one family's tasks, which keep their UIDs. */
  ofFamily(name: string): Catalog<FolderTask> {
    const frozenUids = (split: FrozenSplit): string[] =>
      this.frozenFamilies(split).flatMap((family, index) => (family.name === name ? this.uidOf(split, index) : []));
    const uids = { test: frozenUids("test"), validation: frozenUids("validation") };
    const size = (split: Split): number => (split === "train" ? ENDLESS_SIZE : uids[split].length);
    return {
      splits: SPLITS.filter((split) => size(split) > 0),
      size,
      endless: (split) => split === "train",
      familyAt: () => name,
      get: (uid) => this.get(uid),
      uidAt: (split: Split, index) => {
        if (split !== "train") return uids[split][index] as string;
        for (let seed = BigInt(index) * FAMILY_STRIDE; ; seed++) {
          const uid = this.uidOf(split, seed);
          if (this.trainingFamily(uid).name === name) return uid;
        }
      },
    };
  }

  /** The UID of a generated task. Neither the UID nor its position in the split reveals the task's family. */
  private uidOf(split: Split, index: number | bigint): string {
    const number = split === "train" ? BigInt(index) : String(index).padStart(3, "0");
    return `${this.context.name}:${this.prefix}${split}-${number}`;
  }

  private generateTask(
    uid: string,
    split: Split,
    definition: Family,
    accepts: (identity: string) => boolean,
    firstDraw?: number,
  ): FolderTask {
    const id = uid.slice(this.context.name.length + 1);
    return generate(
      { definition, file: this.generators.file, id, split, level: this.level, accepts, firstDraw },
      this.context,
    );
  }

  private trainingFamily(uid: string): Family {
    return new Random(`${uid}/${this.context.version}`).pick(this.weightedFamilies);
  }

  /**
   * Generates a training task. It rejects a draw that belongs to the frozen splits, which it tells by the request at
   * level 0 and by the combination above.
   */
  private trainingTask(uid: string): FolderTask {
    if (this.level)
      return this.generateTask(uid, "train", this.trainingFamily(uid), (combination) => !isHeldOut(combination));
    this.frozenRequests ??= this.requestsBefore(Number.POSITIVE_INFINITY);
    const taken = this.frozenRequests;
    return this.generateTask(uid, "train", this.trainingFamily(uid), (request) => !taken.has(requestHash(request)));
  }

  /** The family of each generated task of a frozen split, in order. */
  private frozenFamilies(split: FrozenSplit): readonly Family[] {
    const assignedFamilies = this.assignedFamilies[split];
    if (assignedFamilies.length === this.sizes[split]) return assignedFamilies;
    const random = new Random(`${this.context.name}/${this.context.version}/${this.prefix}${split}`);
    // Appending whole shuffled copies of the list keeps the families in proportion to their weights.
    while (assignedFamilies.length < this.sizes[split]) assignedFamilies.push(...random.shuffle(this.weightedFamilies));
    assignedFamilies.length = this.sizes[split];
    return assignedFamilies;
  }

  private frozenTask(split: FrozenSplit, index: number): FolderTask {
    const taken = this.level ? undefined : this.requestsBefore(split === "test" ? index : this.sizes.test + index);
    const uid = this.uidOf(split, index);
    return this.frozenTasks.get(uid) ?? this.generateFrozen(split, index, taken);
  }

  private generateFrozen(split: FrozenSplit, index: number, taken: ReadonlySet<string> | undefined): FolderTask {
    const accepts = taken ? (request: string) => !taken.has(requestHash(request)) : isHeldOut;
    const saved = this.generators.draws?.[this.level]?.split(" ")[split === "test" ? index : this.sizes.test + index];
    const firstDraw = this.level ? Number(saved ?? 0) : undefined;
    const task = this.generateTask(
      this.uidOf(split, index),
      split,
      this.frozenFamilies(split)[index] as Family,
      accepts,
      firstDraw,
    );
    this.frozenTasks.set(task.uid, task);
    return task;
  }

  /**
   * The request hashes of the tasks with a fixed id, and of the first `count` generated frozen tasks. At level 0, each
   * frozen task must differ from all of those before it.
   */
  private requestsBefore(count: number): Set<string> {
    const fixed = [...this.fixed.values()].map(({ request }) => requestHash(request));
    this.hashes ??= this.generateAllFrozen(new Set(fixed));
    return new Set([...fixed, ...this.hashes.slice(0, count)]);
  }

  /** Generates all of level 0's frozen tasks in order, and returns their request hashes. */
  private generateAllFrozen(taken: Set<string>): string[] {
    return FROZEN_SPLITS.flatMap((split) =>
      this.frozenFamilies(split).map((_, index) => {
        const hash = requestHash(this.generateFrozen(split, index, taken).request);
        taken.add(hash);
        return hash;
      }),
    );
  }

  /** Adds a task that has a fixed id. */
  private add(task: FolderTask): void {
    const { file, line } = task;
    const refuse = (problem: string): InputError => new InputError("bad_file", problem, { file, line });
    const duplicate = this.fixed.get(task.uid);
    if (duplicate)
      throw refuse(
        `${duplicate.file}${duplicate.line ? `:${duplicate.line}` : ""} also defines ${task.uid}. Rename one of them.`,
      );
    const [id, level = "0"] = /:(?:l([1-9])-)?(?:train|validation|test)-\d+$/.exec(task.uid) ?? [];
    if (id && levelsOf(this.generators).includes(Number(level))) {
      throw refuse(`${task.uid} is the kind of id that generated tasks have. Rename it.`);
    }
    this.fixed.set(task.uid, task);
    this.fixedUids[task.split].push(task.uid);
  }
}

/** The levels that have families. */
function levelsOf({ definitions }: Generators): number[] {
  return [
    ...new Set(definitions.flatMap((definition) => (definition.kind === "family" ? (definition.levels ?? 0) : []))),
  ].sort();
}

/** All of a scenario folder's tasks. Its own splits are those of level 0, but `get` finds a task of any level. */
export class FolderCatalog extends LevelCatalog {
  readonly levels: ReadonlyMap<number, LevelCatalog>;

  constructor(context: TaskContext, fromFiles: readonly FolderTask[], generators: Generators) {
    const { file, definitions } = generators;
    const computed = definitions.flatMap((definition) =>
      definition.kind === "task"
        ? [generate({ definition, file, id: definition.id, split: definition.split ?? "test", level: 0 }, context)]
        : [],
    );
    super(context, generators, 0, [...fromFiles, ...computed]);
    const higher = levelsOf(generators).filter((level) => level > 0);
    this.levels = new Map([
      [0, this],
      ...higher.map((level) => [level, new LevelCatalog(context, generators, level)] as const),
    ]);
  }

  override get(uid: string): FolderTask | undefined {
    const level = Number(/^:l([1-9])-/.exec(uid.slice(this.context.name.length))?.[1]);
    return this.levels.get(level)?.get(uid) ?? super.get(uid);
  }
}
