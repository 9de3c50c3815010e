import { type Json, Random } from "../../world/index.js";
import { addDays, spokenDate } from "../kit/calendar.js";
import type { LocalTerm, Provision } from "./provisions.js";
import { type Attributes, FEATURE_MIN_LEVEL, type Language, localize, type Rule, type RuleSet } from "./rules.js";
import { PLACEHOLDER, READING_GUIDE, scheduleCode, type Template } from "./templates.js";
import { capitalise, fill, WORDING } from "./wording.js";

/** Everything that one task's documents are written from. */
export interface LibrarySource {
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

/** Writes the sentences of one document. The task's seed and the document's code decide which wordings it picks. */
export class Writer {
  readonly random: Random;
  readonly words: (typeof WORDING)[Language];

  constructor(
    private readonly source: LibrarySource,
    private readonly template: Template,
    private readonly code: string,
  ) {
    this.random = new Random(source.seed + code);
    this.words = WORDING[source.language];
  }

  /** Picks one of the wordings and fills in its placeholders. */
  say(wordings: string | readonly string[], parts: Readonly<Record<string, string | number>> = {}): string {
    const { owner, code: procedure } = this.template;
    const wording = typeof wordings === "string" ? wordings : this.random.pick(wordings);
    return fill(wording, { owner, procedure, code: this.code, ...parts });
  }

  /** States a rule with the given value, as a clause. */
  clause(rule: Rule, value: Json): string {
    const said = localize(rule.says, this.source.language)(value);
    return typeof said === "string" ? said : this.random.pick(said);
  }

  /** States a rule as an entry of a list: its name, and then its clause as a sentence. */
  term(rule: Rule, value: Json): string {
    return `${capitalise(localize(rule.name, this.source.language))}. ${capitalise(this.clause(rule, value))}.`;
  }

  background({ background }: Rule): string {
    const sentences = background && localize(background, this.source.language);
    return sentences?.length ? this.random.pick(sentences) : "";
  }

  /** A random date from `minDays` to `maxDays` before the given one, written out. */
  dateBefore(date: string, minDays: number, maxDays: number): string {
    return spokenDate(addDays(date, -this.random.int(minDays, maxDays)), this.source.language);
  }

  /** The template's text, with its placeholders filled in. */
  body(): string {
    const { source, random, words } = this;
    const { level } = source;
    const { text } = this.template;
    const withPointers =
      level < FEATURE_MIN_LEVEL.schedules ? text : text.replace(RUN_OF_RULES, (run) => this.pointer(run));
    return withPointers.replace(PLACEHOLDER, (_, name?: string, id?: string, choices?: string) => {
      if (choices !== undefined) return random.pick(choices.split("|"));
      if (name === READING_GUIDE)
        return words.guide.flatMap(([from, text]) => (level >= from ? text : [])).join("\n\n");
      if (name === undefined) {
        const { code, title } = source.templates.find((each) => each.id === id) as Template;
        return fill(level < FEATURE_MIN_LEVEL.documents ? words.section : words.reference, { code, title });
      }
      return `${capitalise(this.clause(source.rules[name] as Rule, source.provisionOf(name).value))}.`;
    });
  }

  /** Joins items as in "a, b and c". */
  list(items: readonly string[]): string {
    return [items.slice(0, -1).join(", "), items.at(-1)].filter(Boolean).join(` ${this.words.and} `);
  }

  /** The sentence that refers the reader to the schedule. It replaces a run of consecutive `{{rule}}` placeholders. */
  private pointer(run: string): string {
    const { rules, language } = this.source;
    const names = (run.match(RULE_KEY) ?? []).map((key) =>
      fill(this.words.name, { name: localize((rules[key] as Rule).name, language) }),
    );
    return this.say(this.words.pointer, { names: this.list(names), code: scheduleCode(this.template) });
  }
}
