// Writes one task's documents from the author's templates and the drawn provisions. A document's text is written only
// when it is read.
//
// A procedure is a document that the author wrote. The other kinds are generated from its rules. With the procedure
// RET-10 as an example, and 2 standing for its second rule, they are:
//
//   RET-10-S    the schedule, which lists the general value of each rule
//   RET-10-A2a  an annex, which gives another value for some cases
//   RET-10-X2a  an exception to an annex
//   RET-10-N2a  a notice, which amends a schedule or an annex from a given date
//   RET-10-F2a  a follow-up, which postpones or withdraws a notice
//   RET-10-S/3  an old edition, which never applies
//
// Local instructions (-L1) and the notices that withdraw them (-W1) take their codes from the first procedure.
import { groupBy } from "../../grading/index.js";
import { daysBetween, spokenDate } from "../kit/calendar.js";
import type { Provision } from "./provisions.js";
import { FEATURE_MIN_LEVEL, localize, type Rule } from "./rules.js";
import { scheduleCode, type Template } from "./templates.js";
import { fill, WORDING } from "./wording.js";
import { type LibrarySource, Writer } from "./writer.js";

export interface Document {
  readonly code: string;
  readonly title: string;
  /** The code of the document that this one amends, or is an old edition of. */
  readonly about?: string | undefined;
  /** The key of the rule that the document is about, if it is about only one. */
  readonly rule?: string | undefined;
  /** Writes the document's text. Except in the handbook, its first line names the department that issued it. */
  text(): string;
}

/** The `rule` of a local instruction, which can be about several rules. No real rule has this key. */
export const LOCAL = "~local";

type OptionalText = string | false | undefined;

/**
 * Joins the parts that are not empty. It is a loop because `filter` and `join` are measurably slower in a level 5
 * episode.
 */
function joinPresent(parts: readonly OptionalText[], separator: string): string {
  let text = "";
  for (const part of parts) if (part) text = text ? text + separator + part : part;
  return text;
}

const paragraphs = (...parts: readonly OptionalText[]): string => joinPresent(parts, "\n\n");
const sentences = (...parts: readonly OptionalText[]): string => joinPresent(parts, " ");

/** The only document at level 1. Every template is a section of it, and it takes the first template's code. */
export function handbook(source: LibrarySource): Document {
  const { code } = source.templates[0] as Template;
  const section = (template: Template): string =>
    `## ${template.title}\n\n${new Writer(source, template, template.code).body()}`;
  const title = WORDING[source.language].handbook;
  return { code, title, text: () => paragraphs(`${code}. ${title}.`, ...source.templates.map(section)) };
}

/**
 * Which of a template's documents to make:
 * - `procedure`: the procedure and its schedule, with the schedule's old edition.
 * - `schedule`: those, and the notices that amend the schedule.
 * - `local`: the local instructions and their withdrawals, which belong to the first template.
 * - `{ rule }`: all the notices, annexes and exceptions of one rule.
 */
export type DocumentGroup = "procedure" | "schedule" | "local" | { readonly rule: string };

export function documentsOf(source: LibrarySource, template: Template, group: DocumentGroup): Document[] {
  const { language, level, today } = source;
  const words = WORDING[language];
  const documents: Document[] = [];
  const add = (document: Omit<Document, "text">, write: (writer: Writer) => string): void => {
    const { code, title, about, rule } = document;
    documents.push({ code, title, about, rule, text: () => write(new Writer(source, template, code)) });
  };
  const scopeOf = ({ scope }: Pick<Provision, "scope">): string =>
    localize(source.attributes[scope?.attribute ?? ""]?.[scope?.is ?? ""] ?? "", language);

  /** Adds a document's current edition and, if `hasOld` is set, its previous one. */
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
    const name = localize(rule.name, language);
    const dated = rule.dated ? localize(rule.dated, language) : "";
    const titleNamesRule = level < FEATURE_MIN_LEVEL.exceptions;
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
          title: titleNamesRule ? fill(words.noticeTitle, partsOf()) : fill(words.plainTitle, { parent }),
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
    for (const [code, terms] of groupBy([...source.localTerms()], ([, term]) => term.code)) {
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
          ...terms.map(([key, { value }]) => `- ${writer.term(source.rules[key] as Rule, value)}`),
        ),
      );
    }
  }

  function addAnnex(key: string, rule: Rule, annex: Provision): void {
    const [name, scope] = [localize(rule.name, language), scopeOf(annex)];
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
    const rule = source.rules[key] as Rule;
    const { value, superseded = value, narrower } = source.provisionOf(key);
    const annexes = old ? [] : narrower.map((annex) => `${scopeOf(annex)} (${annex.code})`);
    const list = writer.list(annexes);
    return sentences(writer.term(rule, old ? superseded : value), list && writer.say(words.annexes, { list }));
  }

  if (group === "local") {
    if (template === source.templates[0]) addLocalInstructions();
  } else if (typeof group === "object") {
    const [rule, general] = [source.rules[group.rule] as Rule, source.provisionOf(group.rule)];
    addNotices(group.rule, rule, general);
    for (const annex of general.narrower) addAnnex(group.rule, rule, annex);
  } else {
    addEditions({ code: template.code, title: template.title }, false, (writer) => writer.body());
    if (level < FEATURE_MIN_LEVEL.schedules || template.rules.length === 0) return documents;
    const schedule = { code: scheduleCode(template), title: fill(words.scheduleTitle, { title: template.title }) };
    addEditions(schedule, level >= FEATURE_MIN_LEVEL.superseded, (writer, old) =>
      paragraphs(
        writer.say(words.scheduleOpening, { parent: template.code }),
        ...template.rules.map((key, index) => `${index + 1}. ${scheduleEntry(writer, key, old)}`),
      ),
    );
    for (const key of group === "schedule" ? template.rules : [])
      addNotices(key, source.rules[key] as Rule, source.provisionOf(key));
  }
  return documents;
}
