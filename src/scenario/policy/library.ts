import type { DocumentLibrary } from "../../backends/index.js";
import { type Document, documentsOf, handbook, LOCAL, type Part } from "./documents.js";
import { FROM_LEVEL } from "./rules.js";
import type { RankedSubject } from "./search-index.js";
import type { Template } from "./templates.js";
import type { Edition } from "./writer.js";

export const DOCUMENT_CODE = /\b[A-Z]+-\d+(?:-[A-Z]\d*[a-z]?)?(?:\/\d+)?/gi;

/** A procedure comes before the documents that are written from its rules, unless a rule fits the query far better. */
const RULE_WEIGHT = 0.6;

type Hit = Pick<Document, "code" | "title">;

function distinct(hits: readonly Hit[]): Hit[] {
  const codes = new Set<string>();
  return hits.filter(({ code }) => !codes.has(code) && codes.add(code));
}

const withCode = (documents: readonly Document[], code: string): Document | undefined =>
  documents.find((each) => each.code === code) ??
  documents.find((each) => each.code.toLowerCase() === code.trim().toLowerCase());

/** One task's documents. It keeps none: a code says which few to write. */
export class Library implements DocumentLibrary {
  constructor(
    private readonly edition: Edition,
    private readonly rank: (query: string) => readonly RankedSubject[],
  ) {}

  all(): Document[] {
    const { edition } = this;
    if (edition.level < FROM_LEVEL.documents) return [handbook(edition)];
    return edition.templates.flatMap((template) => {
      const parts: Part[] = ["procedure", "local", ...template.rules.map((rule) => ({ rule }))];
      return parts.flatMap((part) => documentsOf(edition, template, part));
    });
  }

  get(code: string): Document | undefined {
    return withCode(this.near(code, "procedure"), code);
  }

  /** For a query that holds codes, those documents with their notices and old editions. Otherwise, by its words. */
  search(query: string): Hit[] {
    const { edition } = this;
    if (edition.level < FROM_LEVEL.documents) return this.all();
    const named: Hit[] = [];
    for (const written of query.match(DOCUMENT_CODE) ?? []) {
      const near = this.near(written, "schedule");
      const document = withCode(near, written);
      if (document) named.push(document, ...near.filter(({ about }) => about === document.code));
    }
    return distinct(named.length > 0 ? named : this.byWords(query));
  }

  private byWords(query: string): Hit[] {
    const { edition } = this;
    const words = query.toLowerCase().match(/\p{L}{4,}/gu) ?? [];
    const scored: { hit: Hit; score: number }[] = [];
    for (const { template, rule, score } of this.rank(query)) {
      if (!edition.templates.includes(template)) continue;
      if (rule === undefined) scored.push({ hit: template, score });
      else if (rule === LOCAL) {
        for (const hit of documentsOf(edition, template, "local")) if (hit.rule) scored.push({ hit, score });
      } else {
        for (const hit of this.stating(template, rule)) {
          const title = hit.title.toLowerCase();
          const inTitle = words.filter((word) => title.includes(word)).length;
          scored.push({ hit, score: score * RULE_WEIGHT * (1 + inTitle / 10) });
        }
      }
    }
    return scored.sort((a, b) => b.score - a.score).map(({ hit }) => hit);
  }

  /** The schedules, annexes and notices that give a rule a value. Where there are none, its procedure does. */
  private stating(template: Template, rule: string): readonly Document[] {
    const procedure = documentsOf(this.edition, template, "procedure");
    const own = procedure.slice(1).concat(documentsOf(this.edition, template, { rule }).filter((each) => each.rule));
    return own.length ? own : procedure;
  }

  /** The few documents among which one with this code would be. */
  private near(code: string, plain: Part): readonly Document[] {
    const { edition } = this;
    if (edition.level < FROM_LEVEL.documents) return this.all();
    const [, stem, letter, number] = /^([A-Z]+-\d+)(?:-([A-Z])(\d+))?/.exec(code.trim().toUpperCase()) ?? [];
    const template = edition.templates.find((each) => each.code === stem);
    if (!template) return [];
    if (letter === undefined || letter === "L" || letter === "W")
      return documentsOf(edition, template, letter ? "local" : plain);
    const rule = template.rules[Number(number) - 1];
    return rule === undefined ? [] : documentsOf(edition, template, { rule });
  }
}
