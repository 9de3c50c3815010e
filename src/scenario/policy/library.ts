import type { DocumentLibrary } from "../../backends/tool.js";
import { type Document, documentsOf, type Edition, handbook, scheduleCode } from "./documents.js";
import { FROM_LEVEL } from "./rules.js";
import type { RankedSubject } from "./search-index.js";
import type { Template } from "./templates.js";

export const DOCUMENT_CODE = /\b[A-Z]+-\d+(?:-[A-Z]\d*[a-z]?)?(?:\/\d+)?/gi;

/** A procedure comes before the documents that are written from its rules, unless a rule fits the query far better. */
const RULE_WEIGHT = 0.6;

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
    const wanted = code.trim().toLowerCase();
    return this.near(code).find((document) => document.code.toLowerCase() === wanted);
  }

  /** For a query that holds codes, those documents with their notices and old editions. Otherwise, by its words. */
  search(query: string): Document[] {
    if (this.edition.level < FROM_LEVEL.documents) return this.all();
    const named = (query.match(DOCUMENT_CODE) ?? []).flatMap((written) => {
      const document = this.get(written);
      return document ? [document, ...this.near(written).filter(({ about }) => about === document.code)] : [];
    });
    if (named.length > 0) return [...new Set(named)];

    const words = query.toLowerCase().match(/\p{L}{4,}/gu) ?? [];
    const scored = this.rank(query).flatMap(({ template, rule, score }) => {
      if (!this.edition.templates.includes(template)) return [];
      const documents = this.of(template);
      if (rule === undefined) return [{ document: documents[0] as Document, score }];
      const own = documents.filter(
        (each) => each.rule === rule || ((each.about ?? each.code) === scheduleCode(template) && !each.rule),
      );
      return (own.length ? own : documents).map((document) => {
        const title = document.title.toLowerCase();
        const inTitle = words.filter((word) => title.includes(word)).length;
        return { document, score: score * RULE_WEIGHT * (1 + inTitle / 10) };
      });
    });
    return [...new Set(scored.sort((a, b) => b.score - a.score).map(({ document }) => document))];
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
      this.written.set(template, documents);
    }
    return documents;
  }
}
