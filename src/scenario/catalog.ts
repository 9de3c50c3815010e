import { InputError } from "../errors/input-error.js";
import { Random } from "../world/random.js";
import type { ComputedTask, Family } from "./define-family.js";
import type { FolderTask, TaskContext } from "./folder-task.js";
import { generate } from "./generate.js";
import { type Catalog, SPLITS, type Split } from "./scenario.js";

/** What an endless split reports, for clients that want a dataset's length. */
const ENDLESS_SIZE = 1_000_000;

export const FROZEN_SPLITS = ["test", "validation"] as const;

export interface Generators {
  readonly file: string;
  readonly recipes: readonly (Family | ComputedTask)[];
  readonly sizes: Readonly<Record<(typeof FROZEN_SPLITS)[number], number>>;
}

/** Opaque: neither the id nor its place in the split tells the family. */
function generatedId(split: Split, index: number): string {
  return `${split}-${split === "train" ? BigInt(index) : String(index).padStart(3, "0")}`;
}

/** Each split holds the tasks that have a fixed id first, then generated ones. */
export class FolderCatalog implements Catalog<FolderTask> {
  readonly splits: readonly Split[];
  private readonly fixed = new Map<string, FolderTask>();
  private readonly listed: Record<Split, string[]> = { train: [], validation: [], test: [] };
  /** Each family, as many times as its weight. */
  private readonly deck: readonly Family[];
  private frozenTasks: { byUid: Map<string, FolderTask>; requests: Set<string> } | undefined;

  constructor(
    private readonly context: TaskContext,
    fromFiles: readonly FolderTask[],
    private readonly generators: Generators,
  ) {
    const { file, recipes } = generators;
    this.deck = recipes.flatMap((each) => (each.kind === "family" ? Array<Family>(each.weight ?? 1).fill(each) : []));
    const computed = recipes.flatMap((recipe) =>
      recipe.kind === "task" ? [generate({ recipe, file, id: recipe.id, split: recipe.split ?? "test" }, context)] : [],
    );
    for (const task of [...fromFiles, ...computed]) this.add(task);
    this.splits = SPLITS.filter((split) => this.size(split) > 0);
  }

  size(split: Split): number {
    if (split === "train") return this.endless(split) ? ENDLESS_SIZE : this.listed.train.length;
    return this.listed[split].length + (this.deck.length ? this.generators.sizes[split] : 0);
  }

  endless(split: Split): boolean {
    return split === "train" && this.deck.length > 0;
  }

  uidAt(split: Split, index: number): string {
    const listed = this.listed[split];
    return (
      listed[index] ?? `${this.context.name}:${generatedId(split, split === "train" ? index : index - listed.length)}`
    );
  }

  /** The training tasks that have a fixed id, and those of the next `seeds` seeds. */
  trainingUids(seeds: number): string[] {
    const length = this.listed.train.length + (this.endless("train") ? seeds : 0);
    return Array.from({ length }, (_, index) => this.uidAt("train", index));
  }

  get(uid: string): FolderTask | undefined {
    const fixed = this.fixed.get(uid);
    const prefix = `${this.context.name}:`;
    if (fixed || this.deck.length === 0 || !uid.startsWith(prefix)) return fixed;
    const id = uid.slice(prefix.length);
    if (!/^train-(0|[1-9]\d{0,30})$/.test(id)) return this.frozen().byUid.get(uid);
    const recipe = new Random(`${uid}/${this.context.version}`).pick(this.deck);
    const taken = this.frozen().requests;
    return generate({ recipe, file: this.generators.file, id, split: "train", taken }, this.context);
  }

  private add(task: FolderTask): void {
    const refuse = (problem: string): InputError => new InputError("bad_file", problem, { file: task.file });
    const twin = this.fixed.get(task.uid);
    if (twin) throw refuse(`${twin.file} also defines ${task.uid}. Rename one of them.`);
    if (this.deck.length && /:(train|validation|test)-\d+$/.test(task.uid)) {
      throw refuse(`${task.uid} is the kind of id that generated tasks have. Rename it.`);
    }
    this.fixed.set(task.uid, task);
    this.listed[task.split].push(task.uid);
  }

  /** The frozen splits, made on first use. No two of their requests are alike, and no training seed repeats one. */
  private frozen(): NonNullable<FolderCatalog["frozenTasks"]> {
    if (this.frozenTasks) return this.frozenTasks;
    const { file, sizes } = this.generators;
    const byUid = new Map<string, FolderTask>();
    const requests = new Set([...this.fixed.values()].map((task) => task.request));
    for (const split of FROZEN_SPLITS) {
      const random = new Random(`${this.context.name}/${this.context.version}/${split}`);
      // Whole decks keep the families in proportion.
      const dealt: Family[] = [];
      while (dealt.length < sizes[split]) dealt.push(...random.shuffle(this.deck));
      dealt.slice(0, sizes[split]).forEach((recipe, index) => {
        const task = generate({ recipe, file, id: generatedId(split, index), split, taken: requests }, this.context);
        byUid.set(task.uid, task);
        requests.add(task.request);
      });
    }
    this.frozenTasks = { byUid, requests };
    return this.frozenTasks;
  }
}
