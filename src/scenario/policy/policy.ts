// A scenario's policy, which is its rules and the documents that state them, and the version of it that is drawn for
// each task from level 1 up. docs/writing-levels.md describes it from the author's side.
import { didYouMean } from "../../errors/index.js";
import { type Json, memoize, Random } from "../../world/index.js";
import { refuseUnknownKeys } from "../define/unknown-keys.js";
import { Library } from "./library.js";
import {
  drawLocalTerms,
  drawProvisions,
  type LocalTerm,
  type Provision,
  type RuleResult,
  resolveRule,
} from "./provisions.js";
import {
  type Attributes,
  type Case,
  FEATURE_MIN_LEVEL,
  type Language,
  type Localized,
  localize,
  type Rule,
  type RuleSet,
} from "./rules.js";
import { buildSearchIndex } from "./search-index.js";
import { readTemplates, scheduleCode, type Template } from "./templates.js";

export interface PolicyDefinition<Rules extends RuleSet> {
  /** The rules, from `defineRule`, under the keys that documents and `rules.get` use. */
  readonly rules: Rules;
  /** The attributes that rules name in `by`, with the wording of each value. */
  readonly attributes?: Attributes;
  /** The YAML files of the documents. Every language must have the same ids, codes and rules, in the same order. */
  readonly documents: Localized<readonly (URL | string)[]>;
}

/** A scenario's rules and the documents that state them, as `definePolicy` returns them. */
export class Policy<Rules extends RuleSet = RuleSet> {
  readonly rules: Rules;
  readonly attributes: Attributes;
  private readonly templatesByLanguage = new Map<Language, readonly Template[]>();
  private readonly indexes = new Map<Language, ReturnType<typeof buildSearchIndex>>();

  constructor(private readonly definition: PolicyDefinition<Rules>) {
    this.rules = definition.rules;
    this.attributes = definition.attributes ?? {};
  }

  /**
   * The document templates in a language. They are read on first use, so a server that serves only level 0 never reads
   * them.
   */
  templates(language: Language): readonly Template[] {
    let templates = this.templatesByLanguage.get(language);
    if (templates) return templates;
    templates = readTemplates(localize(this.definition.documents, language), this.rules);
    const outline = (list: readonly Template[]): string[] =>
      list.map(({ id, code, rules }) => [id, code, ...rules].join(" "));
    const [own, english] = [outline(templates), outline(language === "en" ? templates : this.templates("en"))];
    const mismatch = own.find((line, index) => line !== english[index]) ?? english[own.length];
    if (mismatch)
      throw new Error(
        `Every language needs the same documents, codes and rules in one order. They differ at "${mismatch}".`,
      );
    this.templatesByLanguage.set(language, templates);
    return templates;
  }

  /** The template of the document that states a rule. */
  readonly templateOf = memoize(
    (key: string) => this.templates("en").find(({ rules }) => rules.includes(key)) as Template,
  );

  /** The search index of the documents in a language, which all tasks share. */
  index(language: Language): ReturnType<typeof buildSearchIndex> {
    const index = this.indexes.get(language) ?? buildSearchIndex(this.templates(language), this.rules, language);
    this.indexes.set(language, index);
    return index;
  }
}

function checkRule(key: string, rule: Rule, attributes: Attributes): void {
  refuseUnknownKeys(`The rule ${key}`, rule, [
    "name",
    "default",
    "choices",
    "says",
    "by",
    "dated",
    "days",
    "background",
  ]);
  if (new Set(rule.choices).size < 2) throw new Error(`The rule ${key} needs at least two different choices.`);
  for (const attribute of rule.by ?? []) {
    if (Object.keys(attributes[attribute] ?? {}).length >= 2) continue;
    const fix =
      didYouMean(attribute, Object.keys(attributes)) || ' List it under "attributes", with at least two values.';
    throw new Error(`The rule ${key} varies by "${attribute}", which is not an attribute.${fix}`);
  }
}

/**
 * Defines a scenario's policy: its rules, and the documents in which an agent finds them. Pass it to `composeFamilies`,
 * which draws the rules' values and writes the documents anew for each task from level 1 up.
 */
export function definePolicy<Rules extends RuleSet>(definition: PolicyDefinition<Rules>): Policy<Rules> {
  refuseUnknownKeys("The policy", definition, ["rules", "attributes", "documents"]);
  for (const [key, rule] of Object.entries(definition.rules)) checkRule(key, rule, definition.attributes ?? {});
  return new Policy(definition);
}

/** Looks up the values of a task's rules, for generators and solvers. */
export interface RuleReader<Rules extends RuleSet = RuleSet> {
  /**
   * Returns a rule's value in one case, or its default at level 0. `facts` must give each attribute in the rule's `by`,
   * and the date as `on` if the rule is `dated`.
   */
  get<Key extends keyof Rules & string>(key: Key, facts?: Case): Rules[Key]["default"];
}

/** One lookup of a rule for a case, with its result. */
export interface RuleLookup extends RuleResult {
  readonly rule: string;
  readonly facts: Case;
  /** The template of the document that states the rule. */
  readonly template: Template;
}

const NO_TERMS: ReadonlyMap<string, LocalTerm> = new Map();

interface DrawCache {
  readonly provisions: Map<string, Provision>;
  local?: ReadonlyMap<string, LocalTerm>;
}

/** The rules of one task. Their values are drawn from the seed when they are first needed. */
export class DrawnPolicy {
  /** Held weakly so that an open episode doesn't keep it in memory. All of it can be drawn again from the seed. */
  private cache: WeakRef<DrawCache> | undefined;

  constructor(
    readonly policy: Policy,
    readonly seed: string,
    readonly level: number,
    readonly today: string,
  ) {}

  /** Looks up a rule for a case. Throws if `facts` lacks something that the rule depends on. */
  consult(key: string, facts: Case = {}): RuleLookup {
    const rule = this.rule(key);
    const missing = [...(rule.by ?? []), ...(rule.dated ? ["on"] : [])].find((name) => facts[name] === undefined);
    if (missing)
      throw new Error(`The rule ${key} depends on "${missing}". Give it: rules.get("${key}", { ${missing}: … }).`);
    const date = rule.dated ? (facts.on as string).slice(0, 10) : this.today;
    const { value, path, amendment, isLocal } = resolveRule(
      this.provisionOf(key),
      this.localTerms().get(key),
      facts,
      date,
    );
    return { value, path, amendment, isLocal, rule: key, facts, template: this.policy.templateOf(key) };
  }

  rule(key: string): Rule {
    const { rules } = this.policy;
    if (Object.hasOwn(rules, key)) return rules[key] as Rule;
    throw new Error(`There is no rule "${key}".${didYouMean(key, Object.keys(rules))}`);
  }

  /** The documents that state this task's rules. */
  library(language: Language): Library {
    const { seed, level, today, policy } = this;
    const templates = policy.templates(language).filter(({ from_level }) => from_level <= level);
    const provisionOf = (key: string): Provision => this.provisionOf(key);
    const source = {
      seed,
      level,
      today,
      language,
      rules: policy.rules,
      attributes: policy.attributes,
      templates,
      provisionOf,
      localTerms: () => this.localTerms(),
    };
    return new Library(source, (query) => policy.index(language)(query));
  }

  private drawCache(): DrawCache {
    const kept = this.cache?.deref();
    if (kept) return kept;
    const drawn = { provisions: new Map() };
    this.cache = new WeakRef(drawn);
    return drawn;
  }

  private localTerms(): ReadonlyMap<string, LocalTerm> {
    const { level, policy } = this;
    if (level < FEATURE_MIN_LEVEL.local) return NO_TERMS;
    const { code } = policy.templates("en")[0] as Template;
    const drawn = this.drawCache();
    drawn.local ??= drawLocalTerms(policy.rules, policy.attributes, new Random(this.seed + code), code);
    return drawn.local;
  }

  /**
   * A rule's general provision. Each rule has its own random source, so it can be drawn lazily, and the order of
   * lookups doesn't affect its value.
   */
  private provisionOf(key: string): Provision {
    const { provisions } = this.drawCache();
    let general = provisions.get(key);
    if (general) return general;
    const { level, today, policy } = this;
    const template = policy.templateOf(key);
    const holder = level < FEATURE_MIN_LEVEL.documents ? (policy.templates("en")[0] as Template) : template;
    general = drawProvisions(this.rule(key), {
      random: new Random(this.seed + key),
      level,
      today,
      attributes: policy.attributes,
      ruleCount: Object.keys(policy.rules).length,
      code: level < FEATURE_MIN_LEVEL.schedules ? holder.code : scheduleCode(template),
      codeOf: (letter, count) =>
        `${template.code}-${letter}${template.rules.indexOf(key) + 1}${String.fromCharCode(96 + count)}`,
    });
    provisions.set(key, general);
    return general;
  }
}

/** What a task records about its drawn rules. The agent sees none of it, except through the document tools. */
export interface TaskPolicy {
  readonly drawn: DrawnPolicy;
  readonly language: Language;
  /** Every lookup that the expectation was computed from. */
  readonly consulted: readonly RuleLookup[];
  /** The rules that the outcome depends on, each with its value in this task. */
  readonly turnsOn: ReadonlyMap<string, Json>;
}

/**
 * Saves memory by keeping only the rule and facts of each lookup. The results are recomputed when `consulted` is read.
 */
export function compactPolicy({ drawn, language, consulted, turnsOn }: TaskPolicy): TaskPolicy {
  const cases = consulted.map(({ rule, facts }) => ({ rule, facts }));
  return {
    drawn,
    language,
    turnsOn,
    get consulted() {
      return cases.map(({ rule, facts }) => drawn.consult(rule, facts));
    },
  };
}
