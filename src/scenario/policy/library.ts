import type { DocumentLibrary } from "../../backends/tool.js";
import { type Document, documentsOf, handbook, LOCAL } from "./documents.js";
import { FROM_LEVEL } from "./rules.js";
import type { RankedSubject } from "./search-index.js";
import { scheduleCode, type Template } from "./templates.js";
import type { Edition } from "./writer.js";

export const DOCUMENT_CODE = /\b[A-Z]+-\d+(?:-[A-Z]\d*[a-z]?)?(?:\/\d+)?/gi;

/** A procedure comes before the documents that are written from its rules, unless a rule fits the query far better. */
const RULE_WEIGHT = 0.6;

/** An open episode keeps the documents of this many procedures. Others are listed again when they are wanted. */
const MAX_KEPT = 2;

type Hit = Pick<Document, "code" | "title">;

const distinct = (hits: readonly Hit[]): Hit[] => [...new Map(hits.map((hit) => [hit.code, hit])).values()];

/** One task's documents. */
export class Library implements DocumentLibrary {
  private readonly written = new Map<Template, readonly Document[]>();

  constructor(
    private readonly edition: Edition,
    private readonly rank: (query: string) => readonly RankedSubject[],
  ) {}

  all(): Document[] {
    if (this.edition.level < FROM_LEVEL.documents) return [handbook(this.edition)];
    return this.edition.templates.flatMap((template) => this.of(template));
  }

  get(code: string): Document | undefined {
    const near = this.near(code);
    const wanted = code.trim().toLowerCase();
    return near.find((each) => each.code === code) ?? near.find((each) => each.code.toLowerCase() === wanted);
  }

  /** For a query that holds codes, those documents with their notices and old editions. Otherwise, by its words. */
  search(query: string): Hit[] {
    if (this.edition.level < FROM_LEVEL.documents) return this.all();
    const named = (query.match(DOCUMENT_CODE) ?? []).flatMap((written) => {
      const document = this.get(written);
      return document ? [document, ...this.near(written).filter(({ about }) => about === document.code)] : [];
    });
    if (named.length > 0) return distinct(named);

    const words = query.toLowerCase().match(/\p{L}{4,}/gu) ?? [];
    const scored = this.rank(query).flatMap(({ template, rule, score }): { document: Hit; score: number }[] => {
      if (!this.edition.templates.includes(template)) return [];
      if (rule === undefined) return [{ document: template, score }];
      const documents = this.of(template);
      if (rule === LOCAL) return documents.flatMap((document) => (document.rule === rule ? { document, score } : []));
      const own = documents.filter(
        (each) => each.rule === rule || ((each.about ?? each.code) === scheduleCode(template) && !each.rule),
      );
      return (own.length ? own : documents).map((document) => {
        const title = document.title.toLowerCase();
        const inTitle = words.filter((word) => title.includes(word)).length;
        return { document, score: score * RULE_WEIGHT * (1 + inTitle / 10) };
      });
    });
    return distinct(scored.sort((a, b) => b.score - a.score).map(({ document }) => document));
  }

  /** The documents whose code begins as this one does. */
  private near(code: string): readonly Document[] {
    if (this.edition.level < FROM_LEVEL.documents) return this.all();
    const [stem] = /^[A-Z]+-\d+/.exec(code.trim().toUpperCase()) ?? [];
    const template = this.edition.templates.find((each) => each.code === stem);
    return template ? this.of(template) : [];
  }

  private of(template: Template): readonly Document[] {
    let documents = this.written.get(template);
    if (!documents) {
      documents = documentsOf(this.edition, template);
      if (this.written.size >= MAX_KEPT) this.written.delete(this.written.keys().next().value as Template);
      this.written.set(template, documents);
    }
    return documents;
  }
}
