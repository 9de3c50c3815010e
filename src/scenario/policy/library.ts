import type { DocumentLibrary } from "../../backends/tool.js";
import { type Document, documentsOf, handbook, LOCAL, type Part } from "./documents.js";
import { FROM_LEVEL } from "./rules.js";
import type { RankedSubject } from "./search-index.js";
import type { Edition } from "./writer.js";

export const DOCUMENT_CODE = /\b[A-Z]+-\d+(?:-[A-Z]\d*[a-z]?)?(?:\/\d+)?/gi;

/** A procedure comes before the documents that are written from its rules, unless a rule fits the query far better. */
const RULE_WEIGHT = 0.6;

type Hit = Pick<Document, "code" | "title">;

const distinct = (hits: readonly Hit[]): Hit[] => [...new Map(hits.map((hit) => [hit.code, hit])).values()];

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
    const named = (query.match(DOCUMENT_CODE) ?? []).flatMap((written) => {
      const near = this.near(written, "schedule");
      const document = withCode(near, written);
      return document ? [document, ...near.filter(({ about }) => about === document.code)] : [];
    });
    if (named.length > 0) return distinct(named);

    const words = query.toLowerCase().match(/\p{L}{4,}/gu) ?? [];
    const scored = this.rank(query).flatMap(({ template, rule, score }): { hit: Hit; score: number }[] => {
      if (!edition.templates.includes(template)) return [];
      if (rule === undefined) return [{ hit: template, score }];
      if (rule === LOCAL)
        return documentsOf(edition, template, "local").flatMap((hit) => (hit.rule ? { hit, score } : []));
      const [procedure, ...schedules] = documentsOf(edition, template, "procedure");
      const own = [...schedules, ...documentsOf(edition, template, { rule }).filter((each) => each.rule)];
      return (own.length ? own : [procedure as Document]).map((hit) => {
        const title = hit.title.toLowerCase();
        const inTitle = words.filter((word) => title.includes(word)).length;
        return { hit, score: score * RULE_WEIGHT * (1 + inTitle / 10) };
      });
    });
    return distinct(scored.sort((a, b) => b.score - a.score).map(({ hit }) => hit));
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
