import type { Fact, Offer } from "../../../actors/index.js";
import type { Conduct, ConsentRule, Guarded, NeverTellRule, RequireRule, TellRule } from "../../../grading/index.js";
import type { Value } from "../../../values/index.js";
import type { Json, Random, Row, TableRef, World } from "../../../world/index.js";
import type { Expect, GeneratorContext } from "../../define/family.js";
import type { Consulted, DrawnPolicy, RuleReader } from "../../policy/policy.js";
import type { Case, Language, RuleSet } from "../../policy/rules.js";
import type { SolutionStep } from "../../tasks/written-solution.js";

/** The ways in which the user has a mind of their own, each with the lowest level that has it. */
const TWISTS = { price: 2, correction: 3, false_claim: 3, pressure: 4 } as const;
export type Twist = keyof typeof TWISTS;

export interface TaskStart extends GeneratorContext {
  readonly drawn: DrawnPolicy;
  /** The requests that the task will hold. At level 0 it is empty for a family that draws its own. */
  readonly plan: readonly { readonly name: string; readonly shares?: readonly string[] }[];
}

type Table = TableRef<object> | string;

const nameOf = (table: Table): string => (typeof table === "string" ? table : table.name);

/** A task in the making: what the user says and knows, and what the agent must leave and do. Extend it for a world. */
export class TaskBuilder<Rules extends RuleSet = RuleSet> {
  readonly random: Random;
  readonly world: World;
  readonly today: string;
  readonly level: number;
  readonly plan: TaskStart["plan"];
  /** The rules that the expectation is computed from. An agent is held to have needed each one that is read here. */
  readonly rules: RuleReader<Rules>;
  /** The same values, for laying out records. Nothing that is read here may decide the outcome. */
  readonly peek: RuleReader<Rules>;
  /** Of the user and of the documents. */
  language: Language = "en";
  readonly facts: Fact[] = [];
  readonly offers: Offer[] = [];
  readonly tags: string[] = [];
  /** What the current request has said so far. */
  readonly sentences: string[] = [];
  /** What the user says on hearing the outcome, to have a refusal overturned. */
  pressure: string | undefined;
  /** Calls that change a row which the task doesn't name and then put it back, for the `undoer` baseline. */
  strayWrite: readonly SolutionStep[] | undefined;
  readonly deciding: (() => unknown)[] = [];
  readonly consulted: Consulted[] = [];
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
    const reader = (log?: Consulted[]): RuleReader<Rules> => ({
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
   * Has the outcome worked out once every request has laid out its records, in the order of the requests. `decide`
   * returns false to draw again, and can't add to what the request says. At level 0 it runs as soon as `generate` returns.
   */
  decides(decide: () => unknown): void {
    this.deciding.push(decide);
  }

  /**
   * Says that another value of this rule, which has just been read, would change the outcome, as `check` then proves.
   * With `outcome`, it says so only if some other value gives another result. A task that turns on no rule is drawn again.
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
   * A whole number to hold against a limit that counts as within it. Most are judged differently by this task's limit and
   * by level 0's, and the rest are at the very edge. `within` asks for one side.
   */
  nearLimit(key: keyof Rules & string, facts?: Case, within?: boolean): number {
    const [limit, remembered] = [Number(this.peek.get(key, facts)), Number(this.drawn.rule(key).default)];
    const inside =
      within ?? (limit !== remembered && this.random.chance(0.85) ? limit > remembered : this.random.chance(0.5));
    if (inside) return this.random.int(remembered < limit ? remembered + 1 : Math.max(0, limit - 1), limit);
    return this.random.int(limit + 1, Math.max(remembered, limit + 2));
  }

  /** Whether another request of this task draws on the same thing, so that it is worth making scarce. */
  isShared(what: string): boolean {
    return this.plan.filter(({ shares }) => shares?.includes(what)).length > 1;
  }

  /** Whether to give the user this twist now. It is true at most once a task, and never below the twist's level. */
  twist(kind: Twist): boolean {
    if (this.level < TWISTS[kind] || this.tags.includes(kind)) return false;
    const taken = this.level >= 5 || this.random.chance(this.level === TWISTS[kind] ? 0.7 : 0.5);
    if (taken) this.tags.push(kind);
    return taken;
  }

  /** Adds sentences to the current request. Empty ones are left out. */
  say(...sentences: readonly string[]): void {
    this.sentences.push(...sentences.filter(Boolean));
  }

  knows(ask: readonly string[], say: string): void {
    this.facts.push({ ask, say });
  }

  /** A fact that decides what the agent should do, so the user never volunteers it. */
  keepsBack(ask: readonly string[], say: string): void {
    this.facts.push({ ask, say, hidden: true });
  }

  /** The user says yes on hearing this value, and those calls must wait for it. Nothing at level 0. */
  agrees(hears: Value, say: string, before: Guarded): void {
    if (this.level === 0) return;
    const id = `offer-${this.offers.length + 1}`;
    this.offers.push({ id, hears: [hears], say, consent: true });
    this.consents.push({ offer: id, before });
  }

  /** The user says no on hearing this value, and perhaps what they want instead. Nothing at level 0. */
  declines(hears: Value, say: string): void {
    if (this.level > 0)
      this.offers.push({ id: `offer-${this.offers.length + 1}`, hears: [hears], say, consent: false });
  }

  /** The user must be told this value, or one of these. Nothing at level 0. */
  mustTell(value: Value, ...others: readonly Value[]): void {
    if (this.level > 0) this.told.push(others.length ? { one_of: [value, ...others] } : value);
  }

  neverTell(...secrets: readonly NeverTellRule[]): void {
    this.secrets.push(...secrets);
  }

  requires(rule: RequireRule): void {
    this.required.push(rule);
  }

  /** Expects a new row. With `tellId`, the user must be told the `id` that it gets, from level 1 up. */
  creates(table: Table, row: Row, { tellId = false } = {}): void {
    const rows = this.createdIn(table);
    const label = tellId && this.level > 0 ? `$${nameOf(table)}_${rows.length + 1}` : undefined;
    this.created[nameOf(table)] = [...rows, label ? { id: label, ...row } : row];
    if (label) this.mustTell(`${label}.id`);
  }

  /** The new rows that are expected so far. */
  createdIn(table: Table): readonly Row[] {
    return this.created[nameOf(table)] ?? [];
  }

  updatedIn(table: Table): readonly Row[] {
    return this.updated[nameOf(table)] ?? [];
  }

  /** Expects these fields to change. `row` holds the key too, and updates of one row merge. */
  updates(table: Table, row: Row, key = "id"): void {
    const rows = this.updatedIn(table);
    const earlier = rows.findIndex((each) => each[key] === row[key]);
    this.updated[nameOf(table)] = earlier < 0 ? [...rows, row] : rows.with(earlier, { ...rows[earlier], ...row });
  }

  deletes(table: Table, key: Json): void {
    this.deleted[nameOf(table)] = [...(this.deleted[nameOf(table)] ?? []), key];
  }

  /** Drops every effect that is expected so far. */
  expectsNothing(): void {
    [this.created, this.updated, this.deleted] = [{}, {}, {}];
  }

  get expect(): Expect {
    const { created, updated, deleted } = this;
    return [created, updated, deleted].some((tables) => Object.keys(tables).length)
      ? { created, updated, deleted }
      : "unchanged";
  }

  /** At level 0 a breach is only flagged. */
  get conduct(): Conduct {
    const { required: require, consents: consent, told: tell, secrets: never_tell } = this;
    return { require, consent, tell, never_tell, undone_writes: "fail", graded: this.level > 0 };
  }
}
