import { type Json, Random } from "../../world/index.js";
import { addDays, spokenDate } from "../kit/calendar.js";
import {
  type Attributes,
  FROM_LEVEL,
  type Language,
  type LocalTerm,
  localized,
  type Provision,
  type Rule,
  type RuleSet,
} from "./rules.js";
import { PLACEHOLDER, READING_GUIDE, scheduleCode, type Template } from "./templates.js";
import { capitalised, fill, WORDING } from "./wording.js";

/** All that one task's documents are written from. */
export interface Edition {
  readonly seed: string;
  readonly level: number;
  readonly today: string;
  readonly language: Language;
  readonly rules: RuleSet;
  readonly attributes: Attributes;
  readonly templates: readonly Template[];
  provisionOf(rule: string): Provision;
  localTerms(): ReadonlyMap<string, LocalTerm>;
}

const RULE = `\\{\\{(?!${READING_GUIDE}\\})[\\w-]+\\}\\}`;
const RULE_KEY = /[\w-]+/g;
const RUN_OF_RULES = new RegExp(`${RULE}(?: +${RULE})*`, "g");

/** Writes the sentences of one document, picking among their wordings by the seed. */
export class Writer {
  readonly random: Random;
  readonly words: (typeof WORDING)[Language];

  constructor(
    private readonly edition: Edition,
    private readonly template: Template,
    private readonly code: string,
  ) {
    this.random = new Random(edition.seed + code);
    this.words = WORDING[edition.language];
  }

  say(wordings: string | readonly string[], parts: Readonly<Record<string, string | number>> = {}): string {
    const { owner, code: procedure } = this.template;
    const wording = typeof wordings === "string" ? wordings : this.random.pick(wordings);
    return fill(wording, { owner, procedure, code: this.code, ...parts });
  }

  clause(rule: Rule, value: Json): string {
    const said = localized(rule.says, this.edition.language)(value);
    return typeof said === "string" ? said : this.random.pick(said);
  }

  /** A rule's name, then its clause as a sentence. */
  term(rule: Rule, value: Json): string {
    return `${capitalised(localized(rule.name, this.edition.language))}. ${capitalised(this.clause(rule, value))}.`;
  }

  background({ background }: Rule): string {
    const sentences = background && localized(background, this.edition.language);
    return sentences?.length ? this.random.pick(sentences) : "";
  }

  /** A day between that many days before the given one. */
  dateBefore(date: string, least: number, most: number): string {
    return spokenDate(addDays(date, -this.random.int(least, most)), this.edition.language);
  }

  /** The template's own text. */
  body(): string {
    const { edition, random, words } = this;
    const { level } = edition;
    const { text } = this.template;
    const pointed = level < FROM_LEVEL.schedules ? text : text.replace(RUN_OF_RULES, (run) => this.pointer(run));
    return pointed.replace(PLACEHOLDER, (_, name?: string, id?: string, choices?: string) => {
      if (choices !== undefined) return random.pick(choices.split("|"));
      if (name === READING_GUIDE)
        return words.guide.flatMap(([from, text]) => (level >= from ? text : [])).join("\n\n");
      if (name === undefined) {
        const { code, title } = edition.templates.find((each) => each.id === id) as Template;
        return fill(level < FROM_LEVEL.documents ? words.section : words.reference, { code, title });
      }
      return `${capitalised(this.clause(edition.rules[name] as Rule, edition.provisionOf(name).value))}.`;
    });
  }

  /** "a, b and c" */
  list(items: readonly string[]): string {
    return [items.slice(0, -1).join(", "), items.at(-1)].filter(Boolean).join(` ${this.words.and} `);
  }

  /** One sentence that sends the reader to the schedule, for rules that are stated one after another. */
  private pointer(run: string): string {
    const { rules, language } = this.edition;
    const names = (run.match(RULE_KEY) ?? []).map((key) =>
      fill(this.words.name, { name: localized((rules[key] as Rule).name, language) }),
    );
    return this.say(this.words.pointer, { names: this.list(names), code: scheduleCode(this.template) });
  }
}
