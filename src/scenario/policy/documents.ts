// Writes one task's documents from the author's templates and the drawn provisions. A text is made only when it is read.
import type { Json } from "../../world/json.js";
import { Random } from "../../world/random.js";
import { addDays, daysBetween, spokenDate } from "../kit/calendar.js";
import {
  type Attributes,
  FROM_LEVEL,
  type Language,
  localized,
  type Provision,
  type Rule,
  type RuleSet,
} from "./rules.js";
import { PLACEHOLDER, READING_GUIDE, type Template } from "./templates.js";
import { capitalised, fill, WORDING } from "./wording.js";

export interface Document {
  readonly code: string;
  readonly title: string;
  /** The code of the document that it amends, or of which it is an old edition. */
  readonly about?: string | undefined;
  /** The rule that it concerns, when it concerns only one. */
  readonly rule?: string | undefined;
  /** The first line says whose it is. */
  text(): string;
}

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
}

export const scheduleCode = ({ code }: Template): string => `${code}-S`;

const RULE = `\\{\\{(?!${READING_GUIDE}\\})[\\w-]+\\}\\}`;
const RUN_OF_RULES = new RegExp(`${RULE}(?: +${RULE})*`, "g");

/** Writes the sentences of one document, picking among their wordings by the seed. */
class Writer {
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
    const names = [...run.matchAll(PLACEHOLDER)].map(([, key = ""]) =>
      fill(this.words.name, { name: localized((rules[key] as Rule).name, language) }),
    );
    return this.say(this.words.pointer, { names: this.list(names), code: scheduleCode(this.template) });
  }
}

const paragraphs = (...parts: readonly (string | false)[]): string => parts.filter(Boolean).join("\n\n");
const sentences = (...parts: readonly (string | undefined)[]): string => parts.filter(Boolean).join(" ");

/** At level 1 every template is a section of one handbook, which takes the code of the first. */
export function handbook(edition: Edition): Document {
  const { code } = edition.templates[0] as Template;
  const section = (template: Template): string =>
    `## ${template.title}\n\n${new Writer(edition, template, template.code).body()}`;
  const title = WORDING[edition.language].handbook;
  return { code, title, text: () => paragraphs(`${code}. ${title}.`, ...edition.templates.map(section)) };
}

/** A template's own document, and every one that is written from its rules. */
export function documentsOf(edition: Edition, template: Template): Document[] {
  const { language, level, today } = edition;
  const words = WORDING[language];
  const documents: Document[] = [];
  const add = (document: Omit<Document, "text">, write: (writer: Writer) => string): void => {
    documents.push({ ...document, text: () => write(new Writer(edition, template, document.code)) });
  };
  const scopeOf = ({ scope }: Provision): string =>
    localized(edition.attributes[scope?.attribute ?? ""]?.[scope?.is ?? ""] ?? "", language);

  /** A document in its current edition and, if `hasOld`, in the one before. */
  function addEditions(
    head: Omit<Document, "text">,
    hasOld: boolean,
    write: (writer: Writer, old: boolean) => string,
  ): void {
    const number = 2 + (head.title.length % 4);
    add(head, (writer) => paragraphs(writer.say(words.current, { edition: number }), write(writer, false)));
    if (!hasOld) return;
    add({ ...head, code: `${head.code}/${number - 1}`, about: head.code }, (writer) => {
      const status = writer.say(words.superseded, { parent: head.code, date: writer.dateBefore(today, 60, 400) });
      return paragraphs(writer.say(words.edition, { edition: number - 1 }), write(writer, true), status);
    });
  }

  function addNotices(key: string, rule: Rule, { code: parent, amendments }: Provision): void {
    const name = localized(rule.name, language);
    const dated = rule.dated ? localized(rule.dated, language) : "";
    for (const { code, from, value } of amendments) {
      add({ code, title: fill(words.noticeTitle, { parent, name }), about: parent, rule: key }, (writer) => {
        const parts = { parent, name, dated, date: spokenDate(from, language), clause: writer.clause(rule, value) };
        return paragraphs(
          writer.say(words.issued, { date: writer.dateBefore(daysBetween(today, from) < 0 ? from : today, 2, 12) }),
          sentences(writer.background(rule), writer.say(dated ? words.datedNotice : words.notice, parts)),
          writer.say(words.noticeClosing, parts),
        );
      });
    }
  }

  function addAnnex(key: string, rule: Rule, annex: Provision): void {
    const [name, scope] = [localized(rule.name, language), scopeOf(annex)];
    const [exception] = annex.narrower;
    const head = { code: annex.code, title: fill(words.annexTitle, { name, scope }), rule: key };
    addEditions(head, annex.superseded !== undefined, (writer, old) => {
      const clause = writer.clause(rule, old ? (annex.superseded ?? null) : annex.value);
      return paragraphs(
        sentences(writer.background(rule), writer.say(words.annex, { scope, clause, parent: scheduleCode(template) })),
        sentences(
          exception && !old ? writer.say(words.exceptionPointer, { code: exception.code }) : "",
          writer.say(words.annexClosing),
        ),
      );
    });
    addNotices(key, rule, annex);
    if (!exception) return;
    const parts = { name, parent: annex.code, outer: scope, scope: scopeOf(exception) };
    add({ code: exception.code, title: fill(words.exceptionTitle, parts), rule: key }, (writer) =>
      paragraphs(
        writer.say(words.issued, { date: writer.dateBefore(today, 60, 300) }),
        writer.say(words.exception, { ...parts, clause: writer.clause(rule, exception.value) }),
      ),
    );
  }

  function scheduleEntry(writer: Writer, key: string, old: boolean): string {
    const rule = edition.rules[key] as Rule;
    const { value, superseded = value, narrower } = edition.provisionOf(key);
    const annexes = old ? [] : narrower.map((annex) => `${scopeOf(annex)} (${annex.code})`);
    const list = writer.list(annexes);
    return sentences(
      `${capitalised(localized(rule.name, language))}.`,
      `${capitalised(writer.clause(rule, old ? superseded : value))}.`,
      list && writer.say(words.annexes, { list }),
    );
  }

  addEditions({ code: template.code, title: template.title }, false, (writer) => writer.body());
  if (level < FROM_LEVEL.schedules || template.rules.length === 0) return documents;
  const schedule = { code: scheduleCode(template), title: fill(words.scheduleTitle, { title: template.title }) };
  addEditions(schedule, level >= FROM_LEVEL.superseded, (writer, old) =>
    paragraphs(
      writer.say(words.scheduleOpening, { parent: template.code }),
      ...template.rules.map((key, index) => `${index + 1}. ${scheduleEntry(writer, key, old)}`),
    ),
  );
  for (const key of template.rules) {
    const [rule, general] = [edition.rules[key] as Rule, edition.provisionOf(key)];
    addNotices(key, rule, general);
    for (const annex of general.narrower) addAnnex(key, rule, annex);
  }
  return documents;
}
