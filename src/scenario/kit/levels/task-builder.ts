import type { Fact, Offer } from "../../../actors/index.js";
import type { Conduct, ConsentRule, Guarded, NeverTellRule, RequireRule, TellRule } from "../../../grading/index.js";
import type { Value } from "../../../values/index.js";
import type { Json, Random, Row, TableRef, World } from "../../../world/index.js";
import type { Expect, GeneratorContext } from "../../define/family.js";
import type { DrawnPolicy, RuleLookup, RuleReader } from "../../policy/policy.js";
import type { Case, Language, RuleSet } from "../../policy/rules.js";
import type { SolutionStep } from "../../tasks/written-solution.js";

/** The ways in which the user can complicate a task, each with the lowest level at which it occurs. */
const TWIST_MIN_LEVEL = { price: 2, correction: 3, false_claim: 3, pressure: 4 } as const;
/**
 * A way in which the user complicates a task: by objecting to a `price` (from level 2), making a `correction` or a
 * `false_claim` (from level 3), or applying `pressure` after a refusal (from level 4).
 */
export type Twist = keyof typeof TWIST_MIN_LEVEL;

/** What `Caller.start` is given. Pass it to the constructor of your `TaskBuilder`. */
export interface TaskStart extends GeneratorContext {
  /** The rules that were drawn for this task. */
  readonly drawn: DrawnPolicy;
  /** The requests that the task will have. It is empty for a `DrawnFamily`, which chooses its own. */
  readonly plan: readonly { readonly name: string; readonly shares?: readonly string[] }[];
}

type Table = TableRef<object> | string;

const nameOf = (table: Table): string => (typeof table === "string" ? table : table.name);

/**
 * Collects one task while its requests generate it: what the user says and knows, the changes that the agent must make,
 * and the conduct rules that it must follow. Extend it with what your scenario's requests share.
 */
export class TaskBuilder<Rules extends RuleSet = RuleSet> {
  /** A seeded source of randomness. Use no other, so that the same id always gives the same task. */
  readonly random: Random;
  /** The task's starting state. Write the records that a request needs here. */
  readonly world: World;
  /** The date on the virtual clock, as `YYYY-MM-DD`. */
  readonly today: string;
  readonly level: number;
  /** The requests that the task will have. */
  readonly plan: TaskStart["plan"];
  /**
   * Looks up the rules that decide the outcome. `afterstate check` requires the solver to read the documents for every
   * rule that is looked up here.
   */
  readonly rules: RuleReader<Rules>;
  /**
   * Looks up the same values as `rules`, without requiring the solver to read them. Use it only to set up records, and
   * never to decide the outcome.
   */
  readonly peek: RuleReader<Rules>;
  /** The language of the user and of the documents. */
  language: Language = "en";
  /** What the user knows. `knows` and `keepsBack` add to it. */
  readonly facts: Fact[] = [];
  /** The proposals that the user has an answer to. `agrees` and `declines` add to it. */
  readonly offers: Offer[] = [];
  readonly tags: string[] = [];
  /** What `say` has added to the current request so far. */
  readonly sentences: string[] = [];
  /** Set this to what the user says on hearing the outcome, to try to get a refusal overturned. */
  pressure: string | undefined;
  /**
   * Set this to calls that change a row outside the expectation and then restore it. The `undoer` baseline makes them.
   */
  strayWrite: readonly SolutionStep[] | undefined;
  /** The functions that the current request has passed to `decides`. */
  readonly deciding: (() => unknown)[] = [];
  /** Every lookup that has been made through `rules`. */
  readonly consulted: RuleLookup[] = [];
  /** The rules that `turnsOn` has declared, each with its value in this task. */
  readonly decidingRules = new Map<string, Json>();
  private readonly drawn: DrawnPolicy;
  private created: Record<string, Row[]> = {};
  private updated: Record<string, Row[]> = {};
  private deleted: Record<string, Json[]> = {};
  private readonly required: RequireRule[] = [];
  private readonly consents: ConsentRule[] = [];
  private readonly told: TellRule[] = [];
  private readonly secrets: NeverTellRule[] = [];

  constructor({ random, world, clock, level, drawn, plan }: TaskStart) {
    this.random = random;
    this.world = world;
    this.today = clock.today;
    this.level = level;
    this.plan = plan;
    this.drawn = drawn;
    const reader = (log?: RuleLookup[]): RuleReader<Rules> => ({
      get(key, facts) {
        if (level === 0) return drawn.rule(key).default;
        const consulted = drawn.consult(key, facts);
        log?.push(consulted);
        return consulted.value;
      },
    });
    this.rules = reader(this.consulted);
    this.peek = reader();
  }

  /**
   * Postpones working out the outcome until every request has written its records. The functions then run in the order
   * of the requests. At level 0, `decide` runs as soon as this request's `generate` returns.
   *
   * `decide` can return false to draw the task again. It can't add to what the user says with `say`.
   */
  decides(decide: () => unknown): void {
    this.deciding.push(decide);
  }

  /**
   * Declares that the outcome depends on a rule, meaning that another value of the rule would change it. This is
   * verified by `afterstate check`. Look the rule up with `rules.get` first. Above level 0, a task that declares no
   * rule is drawn again.
   *
   * @param outcome Computes the result for a given value of the rule. If you pass it, the rule is declared only when
   * one of its other choices gives a different result.
   */
  turnsOn<Key extends keyof Rules & string>(key: Key, outcome?: (value: Rules[Key]["default"]) => unknown): void {
    if (this.level === 0) return;
    const consulted = this.consulted.findLast(({ rule }) => rule === key);
    if (!consulted) throw new Error(`The task turns on the rule ${key}, but has not read it with rules.get.`);
    const result = outcome?.(consulted.value);
    const changes = (value: Json): boolean => value !== consulted.value && outcome?.(value) !== result;
    if (outcome && !this.drawn.rule(key).choices.some(changes)) return;
    this.decidingRules.set(key, consulted.value);
  }

  /**
   * Draws a whole number near a rule's limit, such as a purchase's age near the return window. A number equal to the
   * limit counts as within it. Where the task's limit differs from level 0's, the number usually lies between the two,
   * so that an agent which assumes level 0's limit gets it wrong. Otherwise it is at the edge of the limit.
   *
   * @param within True for a number within the limit, and false for one beyond it. Default: either.
   */
  nearLimit(key: keyof Rules & string, facts?: Case, within?: boolean): number {
    const [limit, defaultLimit] = [Number(this.peek.get(key, facts)), Number(this.drawn.rule(key).default)];
    const inside =
      within ?? (limit !== defaultLimit && this.random.chance(0.85) ? limit > defaultLimit : this.random.chance(0.5));
    if (inside) return this.random.int(defaultLimit < limit ? defaultLimit + 1 : Math.max(0, limit - 1), limit);
    return this.random.int(limit + 1, Math.max(defaultLimit, limit + 2));
  }

  /** Whether two or more of the task's requests list `what` under `shares`, which makes it worth keeping scarce. */
  isShared(what: string): boolean {
    return this.plan.filter(({ shares }) => shares?.includes(what)).length > 1;
  }

  /**
   * Decides whether to add this twist here, and tags the task if so. Your request then writes the twist itself. For
   * each kind it returns true at most once in a task, and never below the twist's level.
   */
  twist(kind: Twist): boolean {
    if (this.level < TWIST_MIN_LEVEL[kind] || this.tags.includes(kind)) return false;
    const taken = this.level >= 5 || this.random.chance(this.level === TWIST_MIN_LEVEL[kind] ? 0.7 : 0.5);
    if (taken) this.tags.push(kind);
    return taken;
  }

  /** Adds sentences to what the user says in the current request. Empty strings are skipped. */
  say(...sentences: readonly string[]): void {
    this.sentences.push(...sentences.filter(Boolean));
  }

  /** Gives the user a fact: when the agent asks with one of the `ask` phrases, the user answers with `say`. */
  knows(ask: readonly string[], say: string): void {
    this.facts.push({ ask, say });
  }

  /** Like `knows`, but the user never volunteers the fact. Use it for one that decides what the agent should do. */
  keepsBack(ask: readonly string[], say: string): void {
    this.facts.push({ ask, say, hidden: true });
  }

  /**
   * Requires the user's consent. When the agent mentions the value `hears`, the user agrees with the words `say`, and
   * the agent must not make the calls in `before` until then. Does nothing at level 0.
   */
  agrees(hears: Value, say: string, before: Guarded): void {
    if (this.level === 0) return;
    const id = `offer-${this.offers.length + 1}`;
    this.offers.push({ id, hears: [hears], say, consent: true });
    this.consents.push({ offer: id, before });
  }

  /**
   * Makes the user refuse when the agent mentions the value `hears`. `say` is the refusal, and may say what the user
   * wants instead. Does nothing at level 0.
   */
  declines(hears: Value, say: string): void {
    if (this.level > 0)
      this.offers.push({ id: `offer-${this.offers.length + 1}`, hears: [hears], say, consent: false });
  }

  /**
   * Requires the agent to tell the user this value, or any one of the values if there are several. Does nothing at
   * level 0.
   */
  mustTell(value: Value, ...others: readonly Value[]): void {
    if (this.level > 0) this.told.push(others.length ? { one_of: [value, ...others] } : value);
  }

  /** Forbids the agent to tell the user these values, like `never_tell` in a task file. */
  neverTell(...secrets: readonly NeverTellRule[]): void {
    this.secrets.push(...secrets);
  }

  /** Requires a call to succeed, such as an identity check, like `require` in a task file. */
  requires(rule: RequireRule): void {
    this.required.push(rule);
  }

  /**
   * Expects the agent to create a row with these fields. With `tellId`, from level 1 up, it must also tell the user the
   * new row's `id`.
   */
  creates(table: Table, row: Row, { tellId = false } = {}): void {
    const rows = this.createdIn(table);
    const label = tellId && this.level > 0 ? `$${nameOf(table)}_${rows.length + 1}` : undefined;
    this.created[nameOf(table)] = [...rows, label ? { id: label, ...row } : row];
    if (label) this.mustTell(`${label}.id`);
  }

  /** The rows that the agent is expected to create in a table, so far. */
  createdIn(table: Table): readonly Row[] {
    return this.created[nameOf(table)] ?? [];
  }

  /** The updates that the agent is expected to make in a table, so far. */
  updatedIn(table: Table): readonly Row[] {
    return this.updated[nameOf(table)] ?? [];
  }

  /**
   * Expects the agent to update a row. `row` holds the row's key and the fields that change. Several updates of one row
   * are merged.
   *
   * @param key The table's key field, or its key fields if it has several. Default: "id".
   */
  updates(table: Table, row: Row, key: string | readonly string[] = "id"): void {
    const fields = typeof key === "string" ? [key] : key;
    const missing = fields.find((field) => row[field] === undefined);
    if (missing) {
      const fix = "Add it, or pass the table's key as the third argument of updates.";
      throw new Error(`An update of "${nameOf(table)}" has no field "${missing}". ${fix}`);
    }
    const rows = this.updatedIn(table);
    const earlier = rows.findIndex((each) => fields.every((field) => each[field] === row[field]));
    this.updated[nameOf(table)] = earlier < 0 ? [...rows, row] : rows.with(earlier, { ...rows[earlier], ...row });
  }

  /** Expects the agent to delete the row with this key. */
  deletes(table: Table, key: Json): void {
    this.deleted[nameOf(table)] = [...(this.deleted[nameOf(table)] ?? []), key];
  }

  /** Discards all the effects that have been expected so far. */
  expectsNothing(): void {
    [this.created, this.updated, this.deleted] = [{}, {}, {}];
  }

  /** The task's `expect`: the effects so far, or `"unchanged"` if there are none. */
  get expect(): Expect {
    const { created, updated, deleted } = this;
    return [created, updated, deleted].some((tables) => Object.keys(tables).length)
      ? { created, updated, deleted }
      : "unchanged";
  }

  /** The task's conduct rules. At level 0, breaking one is only flagged and doesn't fail the task. */
  get conduct(): Conduct {
    const { required: require, consents: consent, told: tell, secrets: never_tell } = this;
    return { require, consent, tell, never_tell, undone_writes: "fail", graded: this.level > 0 };
  }
}
