import { didYouMean } from "../../errors/index.js";
import { type Json, memoized, Random } from "../../world/index.js";
import { refuseUnknownKeys } from "../define/unknown-keys.js";
import { Library } from "./library.js";
import {
  type Attributes,
  type Case,
  drawLocalTerms,
  drawProvisions,
  FROM_LEVEL,
  type Language,
  type Localized,
  type LocalTerm,
  localized,
  type Provision,
  type Rule,
  type RuleSet,
  type Ruling,
  ruleOn,
} from "./rules.js";
import { searchIndex } from "./search-index.js";
import { readTemplates, scheduleCode, type Template } from "./templates.js";

export interface PolicyDefinition<Rules extends RuleSet> {
  readonly rules: Rules;
  readonly attributes?: Attributes;
  /** YAML files of documents. Each language has the same ids and codes. */
  readonly documents: Localized<readonly (URL | string)[]>;
}

/** A scenario's rules, and the documents that state them. Every task draws its own values from it. */
export class Policy<Rules extends RuleSet = RuleSet> {
  readonly rules: Rules;
  readonly attributes: Attributes;
  private readonly read = new Map<Language, readonly Template[]>();
  private readonly indexes = new Map<Language, ReturnType<typeof searchIndex>>();

  constructor(private readonly definition: PolicyDefinition<Rules>) {
    this.rules = definition.rules;
    this.attributes = definition.attributes ?? {};
  }

  /** Read on first use, so that a server for level 0 alone doesn't pay for them. */
  templates(language: Language): readonly Template[] {
    let templates = this.read.get(language);
    if (templates) return templates;
    templates = readTemplates(localized(this.definition.documents, language), this.rules);
    const outline = (list: readonly Template[]): string[] =>
      list.map(({ id, code, rules }) => [id, code, ...rules].join(" "));
    const [own, english] = [outline(templates), outline(language === "en" ? templates : this.templates("en"))];
    const odd = own.find((line, index) => line !== english[index]) ?? english[own.length];
    if (odd)
      throw new Error(
        `Every language needs the same documents, codes and rules in one order. They differ at "${odd}".`,
      );
    this.read.set(language, templates);
    return templates;
  }

  /** The document whose text brings a rule in. */
  readonly templateOf = memoized(
    (key: string) => this.templates("en").find(({ rules }) => rules.includes(key)) as Template,
  );

  index(language: Language): ReturnType<typeof searchIndex> {
    const index = this.indexes.get(language) ?? searchIndex(this.templates(language), this.rules, language);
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

export function definePolicy<Rules extends RuleSet>(definition: PolicyDefinition<Rules>): Policy<Rules> {
  refuseUnknownKeys("The policy", definition, ["rules", "attributes", "documents"]);
  for (const [key, rule] of Object.entries(definition.rules)) checkRule(key, rule, definition.attributes ?? {});
  return new Policy(definition);
}

/** How generators and solvers learn a rule's value for a case. */
export interface RuleReader<Rules extends RuleSet = RuleSet> {
  get<Key extends keyof Rules & string>(key: Key, facts?: Case): Rules[Key]["default"];
}

/** A rule that was looked up for a case. */
export interface Consulted extends Ruling {
  readonly rule: string;
  readonly facts: Case;
  /** The document whose text brings the rule in. */
  readonly template: Template;
}

const NO_TERMS: ReadonlyMap<string, LocalTerm> = new Map();

interface Drawn {
  readonly provisions: Map<string, Provision>;
  local?: ReadonlyMap<string, LocalTerm>;
}

/** The rules of one task. */
export class DrawnPolicy {
  /** All of it follows from the seed, so an open episode doesn't hold on to it. */
  private cache: WeakRef<Drawn> | undefined;

  constructor(
    readonly policy: Policy,
    readonly seed: string,
    readonly level: number,
    readonly today: string,
  ) {}

  consult(key: string, facts: Case = {}): Consulted {
    const rule = this.rule(key);
    const needed = [...(rule.by ?? []), ...(rule.dated ? ["on"] : [])].find((name) => facts[name] === undefined);
    if (needed)
      throw new Error(`The rule ${key} depends on "${needed}". Give it: rules.get("${key}", { ${needed}: … }).`);
    const date = rule.dated ? (facts.on as string).slice(0, 10) : this.today;
    const { value, path, amendment, isLocal } = ruleOn(this.provisionOf(key), this.localTerms().get(key), facts, date);
    return { value, path, amendment, isLocal, rule: key, facts, template: this.policy.templateOf(key) };
  }

  rule(key: string): Rule {
    const { rules } = this.policy;
    if (Object.hasOwn(rules, key)) return rules[key] as Rule;
    throw new Error(`There is no rule "${key}".${didYouMean(key, Object.keys(rules))}`);
  }

  library(language: Language): Library {
    const { seed, level, today, policy } = this;
    const templates = policy.templates(language).filter(({ from_level }) => from_level <= level);
    const provisionOf = (key: string): Provision => this.provisionOf(key);
    const edition = {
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
    return new Library(edition, (query) => policy.index(language)(query));
  }

  private drawnSoFar(): Drawn {
    const kept = this.cache?.deref();
    if (kept) return kept;
    const drawn = { provisions: new Map() };
    this.cache = new WeakRef(drawn);
    return drawn;
  }

  private localTerms(): ReadonlyMap<string, LocalTerm> {
    const { level, policy } = this;
    if (level < FROM_LEVEL.local) return NO_TERMS;
    const { code } = policy.templates("en")[0] as Template;
    const drawn = this.drawnSoFar();
    drawn.local ??= drawLocalTerms(policy.rules, policy.attributes, new Random(this.seed + code), code);
    return drawn.local;
  }

  /** Each rule has a random source of its own, so it is drawn only when it is needed, and the same in any order. */
  private provisionOf(key: string): Provision {
    const { provisions } = this.drawnSoFar();
    let general = provisions.get(key);
    if (general) return general;
    const { level, today, policy } = this;
    const template = policy.templateOf(key);
    const holder = level < FROM_LEVEL.documents ? (policy.templates("en")[0] as Template) : template;
    general = drawProvisions(this.rule(key), {
      random: new Random(this.seed + key),
      level,
      today,
      attributes: policy.attributes,
      ruleCount: Object.keys(policy.rules).length,
      code: level < FROM_LEVEL.schedules ? holder.code : scheduleCode(template),
      codeOf: (letter, count) =>
        `${template.code}-${letter}${template.rules.indexOf(key) + 1}${String.fromCharCode(96 + count)}`,
    });
    provisions.set(key, general);
    return general;
  }
}

/** What a task keeps of its drawn rules. Private, but for what the document tools give out. */
export interface TaskPolicy {
  readonly drawn: DrawnPolicy;
  readonly language: Language;
  /** Every rule that the expectation was computed from. */
  readonly consulted: readonly Consulted[];
  /** The rules that the task is meant to turn on, each with the value that it has there. */
  readonly turnsOn: ReadonlyMap<string, Json>;
}

/** Keeps only which rules were consulted for which cases. Their rulings are worked out again for whoever asks. */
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
