import { InputError } from "../../errors/index.js";
import { sha256 } from "../../files/index.js";
import { Random } from "../../world/index.js";
import type { ComputedTask, Family } from "../define/family.js";
import { type Catalog, SPLITS, type Split } from "../scenario.js";
import type { FolderTask, TaskContext } from "./folder-task.js";
import { generate } from "./generate.js";

/** What an endless split reports, for clients that want a dataset's length. */
const ENDLESS_SIZE = 1_000_000;

/** Each index of a family's training tasks has this many seeds of its own in which to find one of that family. */
const FAMILY_STRIDE = 1000n;

/** Above level 0, one combination in this many belongs to the frozen splits, and the others to training. */
const FROZEN_SHARE = 8;

export const FROZEN_SPLITS = ["test", "validation"] as const;
type FrozenSplit = (typeof FROZEN_SPLITS)[number];
export type SplitSizes = Readonly<Record<FrozenSplit, number>>;

export interface Generators {
  readonly file: string;
  readonly recipes: readonly (Family | ComputedTask)[];
  readonly sizes: SplitSizes;
  /** Of each level above 0. */
  readonly levelSizes: SplitSizes;
  /** The requests of level 0's generated frozen tasks, as frozen.json lists them. With it, none has to be made to know them. */
  readonly requestHashes?: readonly string[] | undefined;
  /** By level, the draw that each frozen task came from, as frozen.json lists them. With it, the rejected ones are not made. */
  readonly draws?: Readonly<Record<string, string>> | undefined;
}

export const requestHash = (request: string): string => sha256(request).slice(0, 12);

const isHeldOut = (combination: string): boolean => Number.parseInt(requestHash(combination), 16) % FROZEN_SHARE === 0;

/** The tasks of one level. Each split holds those that have a fixed id first, then generated ones. */
export class LevelCatalog implements Catalog<FolderTask> {
  readonly splits: readonly Split[];
  readonly families: readonly string[];
  private readonly fixed = new Map<string, FolderTask>();
  private readonly listed: Record<Split, string[]> = { train: [], validation: [], test: [] };
  /** Each family, as many times as its weight. */
  private readonly deck: readonly Family[];
  private readonly sizes: SplitSizes;
  /** What a generated task's id starts with. */
  private readonly prefix: string;
  private readonly dealt: Record<FrozenSplit, Family[]> = { test: [], validation: [] };
  private readonly frozenTasks = new Map<string, FolderTask>();
  private hashes: readonly string[] | undefined;
  private frozenRequests: Set<string> | undefined;

  constructor(
    protected readonly context: TaskContext,
    private readonly generators: Generators,
    readonly level: number,
    fixed: readonly FolderTask[] = [],
  ) {
    const families = generators.recipes.filter(
      (each) => each.kind === "family" && (each.levels ?? [0]).includes(level),
    ) as Family[];
    this.families = families.map(({ name }) => name);
    this.deck = families.flatMap((family) => Array<Family>(family.weight ?? 1).fill(family));
    this.sizes = !families.length ? { test: 0, validation: 0 } : level ? generators.levelSizes : generators.sizes;
    this.prefix = level ? `l${level}-` : "";
    const saved = generators.requestHashes;
    this.hashes = saved?.length === this.sizes.test + this.sizes.validation ? saved : undefined;
    for (const task of fixed) this.add(task);
    this.splits = SPLITS.filter((split) => this.size(split) > 0);
  }

  size(split: Split): number {
    if (split === "train") return this.endless(split) ? ENDLESS_SIZE : this.listed.train.length;
    return this.listed[split].length + this.sizes[split];
  }

  endless(split: Split): boolean {
    return split === "train" && this.deck.length > 0;
  }

  uidAt(split: Split, index: number): string {
    const listed = this.listed[split];
    return listed[index] ?? this.uidOf(split, split === "train" ? index : index - listed.length);
  }

  familyAt(split: Split, index: number): string | undefined {
    const written = this.listed[split].length;
    if (index < written) return undefined;
    return (split === "train" ? this.trainingFamily(this.uidOf(split, index)) : this.deal(split)[index - written])
      ?.name;
  }

  /** The tasks of a split that were written out, in a file or with `defineTask`. */
  writtenUids(split: Split): readonly string[] {
    return this.listed[split];
  }

  /** The training tasks that have a fixed id, and those of the next `seeds` seeds. */
  trainingUids(seeds: number): string[] {
    const length = this.listed.train.length + (this.endless("train") ? seeds : 0);
    return Array.from({ length }, (_, index) => this.uidAt("train", index));
  }

  get(uid: string): FolderTask | undefined {
    const known = this.fixed.get(uid) ?? this.frozenTasks.get(uid);
    const start = `${this.context.name}:${this.prefix}`;
    if (known || this.deck.length === 0 || !uid.startsWith(start)) return known;
    const [, seed, split, number] =
      /^(?:train-(0|[1-9]\d{0,30})|(test|validation)-(\d+))$/.exec(uid.slice(start.length)) ?? [];
    if (seed !== undefined) return this.trainingTask(uid);
    const [frozen, index] = [split as FrozenSplit, Number(number)];
    return index < this.sizes[frozen] && uid === this.uidOf(frozen, index) ? this.frozenTask(frozen, index) : undefined;
  }

  /** The same tasks under the same UIDs, less those of other families. */
  ofFamily(name: string): Catalog<FolderTask> {
    const frozenUids = (split: FrozenSplit): string[] =>
      this.deal(split).flatMap((family, index) => (family.name === name ? this.uidOf(split, index) : []));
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

  /** Opaque: neither the id nor its place in the split tells the family. */
  private uidOf(split: Split, index: number | bigint): string {
    const number = split === "train" ? BigInt(index) : String(index).padStart(3, "0");
    return `${this.context.name}:${this.prefix}${split}-${number}`;
  }

  private make(
    uid: string,
    split: Split,
    recipe: Family,
    accepts: (identity: string) => boolean,
    firstDraw?: number,
  ): FolderTask {
    const id = uid.slice(this.context.name.length + 1);
    return generate(
      { recipe, file: this.generators.file, id, split, level: this.level, accepts, firstDraw },
      this.context,
    );
  }

  private trainingFamily(uid: string): Family {
    return new Random(`${uid}/${this.context.version}`).pick(this.deck);
  }

  /** No training task repeats the request of a frozen one, nor from level 2 up its combination. */
  private trainingTask(uid: string): FolderTask {
    if (this.level) return this.make(uid, "train", this.trainingFamily(uid), (combination) => !isHeldOut(combination));
    this.frozenRequests ??= this.requestsBefore(Number.POSITIVE_INFINITY);
    const taken = this.frozenRequests;
    return this.make(uid, "train", this.trainingFamily(uid), (request) => !taken.has(requestHash(request)));
  }

  private deal(split: FrozenSplit): readonly Family[] {
    const dealt = this.dealt[split];
    if (dealt.length === this.sizes[split]) return dealt;
    const random = new Random(`${this.context.name}/${this.context.version}/${this.prefix}${split}`);
    // Whole decks keep the families in proportion.
    while (dealt.length < this.sizes[split]) dealt.push(...random.shuffle(this.deck));
    dealt.length = this.sizes[split];
    return dealt;
  }

  private frozenTask(split: FrozenSplit, index: number): FolderTask {
    const taken = this.level ? undefined : this.requestsBefore(split === "test" ? index : this.sizes.test + index);
    const uid = this.uidOf(split, index);
    return this.frozenTasks.get(uid) ?? this.makeFrozen(split, index, taken);
  }

  private makeFrozen(split: FrozenSplit, index: number, taken: ReadonlySet<string> | undefined): FolderTask {
    const accepts = taken ? (request: string) => !taken.has(requestHash(request)) : isHeldOut;
    const saved = this.generators.draws?.[this.level]?.split(" ")[split === "test" ? index : this.sizes.test + index];
    const firstDraw = this.level ? Number(saved ?? 0) : undefined;
    const task = this.make(this.uidOf(split, index), split, this.deal(split)[index] as Family, accepts, firstDraw);
    this.frozenTasks.set(task.uid, task);
    return task;
  }

  /** At level 0 no two frozen requests are alike, so each task is drawn against the fixed ones and those before it. */
  private requestsBefore(count: number): Set<string> {
    const fixed = [...this.fixed.values()].map(({ request }) => requestHash(request));
    this.hashes ??= this.makeAllFrozen(new Set(fixed));
    return new Set([...fixed, ...this.hashes.slice(0, count)]);
  }

  private makeAllFrozen(taken: Set<string>): string[] {
    return FROZEN_SPLITS.flatMap((split) =>
      this.deal(split).map((_, index) => {
        const hash = requestHash(this.makeFrozen(split, index, taken).request);
        taken.add(hash);
        return hash;
      }),
    );
  }

  private add(task: FolderTask): void {
    const { file, line } = task;
    const refuse = (problem: string): InputError => new InputError("bad_file", problem, { file, line });
    const twin = this.fixed.get(task.uid);
    if (twin)
      throw refuse(`${twin.file}${twin.line ? `:${twin.line}` : ""} also defines ${task.uid}. Rename one of them.`);
    const [id, level = "0"] = /:(?:l([1-9])-)?(?:train|validation|test)-\d+$/.exec(task.uid) ?? [];
    if (id && levelsOf(this.generators).includes(Number(level))) {
      throw refuse(`${task.uid} is the kind of id that generated tasks have. Rename it.`);
    }
    this.fixed.set(task.uid, task);
    this.listed[task.split].push(task.uid);
  }
}

/** The levels that have families. */
function levelsOf({ recipes }: Generators): number[] {
  return [...new Set(recipes.flatMap((recipe) => (recipe.kind === "family" ? (recipe.levels ?? 0) : [])))].sort();
}

/** A scenario's tasks. Its splits are those of level 0, and it knows the UIDs of every level. */
export class FolderCatalog extends LevelCatalog {
  readonly levels: ReadonlyMap<number, LevelCatalog>;

  constructor(context: TaskContext, fromFiles: readonly FolderTask[], generators: Generators) {
    const { file, recipes } = generators;
    const computed = recipes.flatMap((recipe) =>
      recipe.kind === "task"
        ? [generate({ recipe, file, id: recipe.id, split: recipe.split ?? "test", level: 0 }, context)]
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
