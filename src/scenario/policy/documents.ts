// Writes one task's documents from the author's templates and the drawn provisions. A text is made only when it is read.
import { groupBy } from "../../grading/index.js";
import { daysBetween, spokenDate } from "../kit/calendar.js";
import { FROM_LEVEL, localized, type Provision, type Rule } from "./rules.js";
import { scheduleCode, type Template } from "./templates.js";
import { fill, WORDING } from "./wording.js";
import { type Edition, Writer } from "./writer.js";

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

/** What local instructions have in place of the name of a rule, since each concerns several. */
export const LOCAL = "~local";

type Optional = string | false | undefined;

/** A loop, since filtering and joining showed in the profile of a level 5 episode. */
function joined(parts: readonly Optional[], joint: string): string {
  let text = "";
  for (const part of parts) if (part) text = text ? text + joint + part : part;
  return text;
}

const paragraphs = (...parts: readonly Optional[]): string => joined(parts, "\n\n");
const sentences = (...parts: readonly Optional[]): string => joined(parts, " ");

/** At level 1 every template is a section of one handbook, which takes the code of the first. */
export function handbook(edition: Edition): Document {
  const { code } = edition.templates[0] as Template;
  const section = (template: Template): string =>
    `## ${template.title}\n\n${new Writer(edition, template, template.code).body()}`;
  const title = WORDING[edition.language].handbook;
  return { code, title, text: () => paragraphs(`${code}. ${title}.`, ...edition.templates.map(section)) };
}

/**
 * Some of the documents that come from a template: its own with its schedule, those with the schedule's notices too, the
 * local instructions, or all that are written from one rule.
 */
export type Part = "procedure" | "schedule" | "local" | { readonly rule: string };

export function documentsOf(edition: Edition, template: Template, part: Part): Document[] {
  const { language, level, today } = edition;
  const words = WORDING[language];
  const documents: Document[] = [];
  const add = (document: Omit<Document, "text">, write: (writer: Writer) => string): void => {
    const { code, title, about, rule } = document;
    documents.push({ code, title, about, rule, text: () => write(new Writer(edition, template, code)) });
  };
  const scopeOf = ({ scope }: Pick<Provision, "scope">): string =>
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
    add({ code: `${head.code}/${number - 1}`, title: head.title, about: head.code, rule: head.rule }, (writer) => {
      const status = writer.say(words.superseded, { parent: head.code, date: writer.dateBefore(today, 60, 400) });
      return paragraphs(writer.say(words.edition, { edition: number - 1 }), write(writer, true), status);
    });
  }

  function addNotices(key: string, rule: Rule, { code: parent, amendments }: Provision): void {
    const name = localized(rule.name, language);
    const dated = rule.dated ? localized(rule.dated, language) : "";
    const named = level < FROM_LEVEL.exceptions;
    for (const { code, from, value, until, scope, followUp } of amendments) {
      const issued = (): string => (daysBetween(today, from) < 0 ? from : today);
      const partsOf = (): Record<string, string> => ({
        parent,
        name,
        dated,
        date: spokenDate(from, language),
        notice: code,
      });
      add(
        {
          code,
          title: named ? fill(words.noticeTitle, partsOf()) : fill(words.plainTitle, { parent }),
          about: parent,
          rule: key,
        },
        (writer) => {
          const parts = partsOf();
          parts.clause = writer.clause(rule, value);
          return paragraphs(
            writer.say(words.issued, { date: writer.dateBefore(issued(), 4, 12) }),
            sentences(writer.background(rule), writer.say(dated ? words.datedNotice : words.notice, parts)),
            sentences(
              scope && writer.say(words.noticeScope, { scope: scopeOf({ scope }) }),
              until &&
                writer.say(dated ? words.datedEnd : words.noticeEnd, { dated, date: spokenDate(until, language) }),
              writer.say(words.noticeClosing, parts),
            ),
          );
        },
      );
      if (!followUp) continue;
      add({ code: followUp.code, title: fill(words.plainTitle, { parent: code }), about: code }, (writer) =>
        paragraphs(
          writer.say(words.issued, { date: writer.dateBefore(issued(), 1, 3) }),
          followUp.from
            ? writer.say(words.putOff, { ...partsOf(), start: spokenDate(followUp.from, language) })
            : writer.say(words.withdrawn, partsOf()),
        ),
      );
    }
  }

  function addLocalInstructions(): void {
    for (const [code, terms] of groupBy([...edition.localTerms()], ([, term]) => term.code)) {
      const [, first] = terms[0] as (typeof terms)[number];
      const scope = scopeOf(first);
      if (first.withdrawnBy) {
        add({ code: first.withdrawnBy, title: fill(words.plainTitle, { parent: code }), about: code }, (writer) =>
          paragraphs(
            writer.say(words.issued, { date: writer.dateBefore(today, 5, 50) }),
            writer.say(words.localWithdrawn, { parent: code }),
          ),
        );
      }
      add({ code, title: fill(words.localTitle, { number: code.replace(/.*L/, "") }), rule: LOCAL }, (writer) =>
        paragraphs(
          writer.say(words.issued, { date: writer.dateBefore(today, 60, 300) }),
          writer.say(words.localOpening, { scope }),
          ...terms.map(([key, { value }]) => `- ${writer.term(edition.rules[key] as Rule, value)}`),
        ),
      );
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
    return sentences(writer.term(rule, old ? superseded : value), list && writer.say(words.annexes, { list }));
  }

  if (part === "local") {
    if (template === edition.templates[0]) addLocalInstructions();
  } else if (typeof part === "object") {
    const [rule, general] = [edition.rules[part.rule] as Rule, edition.provisionOf(part.rule)];
    addNotices(part.rule, rule, general);
    for (const annex of general.narrower) addAnnex(part.rule, rule, annex);
  } else {
    addEditions({ code: template.code, title: template.title }, false, (writer) => writer.body());
    if (level < FROM_LEVEL.schedules || template.rules.length === 0) return documents;
    const schedule = { code: scheduleCode(template), title: fill(words.scheduleTitle, { title: template.title }) };
    addEditions(schedule, level >= FROM_LEVEL.superseded, (writer, old) =>
      paragraphs(
        writer.say(words.scheduleOpening, { parent: template.code }),
        ...template.rules.map((key, index) => `${index + 1}. ${scheduleEntry(writer, key, old)}`),
      ),
    );
    for (const key of part === "schedule" ? template.rules : [])
      addNotices(key, edition.rules[key] as Rule, edition.provisionOf(key));
  }
  return documents;
}
