// Finds one task's documents by code or by keywords, for the document tools.
import type { DocumentLibrary } from "../../backends/index.js";
import { type Document, type DocumentGroup, documentsOf, handbook, LOCAL } from "./documents.js";
import { FEATURE_MIN_LEVEL } from "./rules.js";
import type { RankedEntry } from "./search-index.js";
import type { Template } from "./templates.js";
import type { LibrarySource } from "./writer.js";

/** Matches the code of any kind of document. documents.ts lists the kinds. */
export const DOCUMENT_CODE = /\b[A-Z]+-\d+(?:-[A-Z]\d*[a-z]?)?(?:\/\d+)?/gi;

/**
 * Scales down the score of documents that are generated from a rule, so that the procedure ranks first unless the rule
 * matches the query far better.
 */
const RULE_WEIGHT = 0.6;

type Hit = Pick<Document, "code" | "title">;

function distinct(hits: readonly Hit[]): Hit[] {
  const codes = new Set<string>();
  return hits.filter(({ code }) => !codes.has(code) && codes.add(code));
}

const findByCode = (documents: readonly Document[], code: string): Document | undefined =>
  documents.find((each) => each.code === code) ??
  documents.find((each) => each.code.toLowerCase() === code.trim().toLowerCase());

/** One task's documents. It stores none of them: a code identifies a small group, which is made on demand. */
export class Library implements DocumentLibrary {
  constructor(
    private readonly source: LibrarySource,
    private readonly rank: (query: string) => readonly RankedEntry[],
  ) {}

  all(): Document[] {
    const { source } = this;
    if (source.level < FEATURE_MIN_LEVEL.documents) return [handbook(source)];
    return source.templates.flatMap((template) => {
      const groups: DocumentGroup[] = ["procedure", "local", ...template.rules.map((rule) => ({ rule }))];
      return groups.flatMap((group) => documentsOf(source, template, group));
    });
  }

  get(code: string): Document | undefined {
    return findByCode(this.groupOf(code, "procedure"), code);
  }

  /**
   * If the query holds codes of documents, returns those documents with their notices and old editions. Otherwise
   * searches by keywords.
   */
  search(query: string): Hit[] {
    const { source } = this;
    if (source.level < FEATURE_MIN_LEVEL.documents) return this.all();
    const named: Hit[] = [];
    for (const code of query.match(DOCUMENT_CODE) ?? []) {
      const group = this.groupOf(code, "schedule");
      const document = findByCode(group, code);
      if (document) named.push(document, ...group.filter(({ about }) => about === document.code));
    }
    return distinct(named.length > 0 ? named : this.searchByWords(query));
  }

  private searchByWords(query: string): Hit[] {
    const { source } = this;
    const words = query.toLowerCase().match(/\p{L}{4,}/gu) ?? [];
    const scored: { hit: Hit; score: number }[] = [];
    for (const { template, rule, score } of this.rank(query)) {
      if (!source.templates.includes(template)) continue;
      if (rule === undefined) scored.push({ hit: template, score });
      else if (rule === LOCAL) {
        for (const hit of documentsOf(source, template, "local")) if (hit.rule) scored.push({ hit, score });
      } else {
        for (const hit of this.documentsStating(template, rule)) {
          const title = hit.title.toLowerCase();
          const inTitle = words.filter((word) => title.includes(word)).length;
          scored.push({ hit, score: score * RULE_WEIGHT * (1 + inTitle / 10) });
        }
      }
    }
    return scored.sort((a, b) => b.score - a.score).map(({ hit }) => hit);
  }

  /** The schedules, annexes and notices that give a rule's value, or its procedure if there are none. */
  private documentsStating(template: Template, rule: string): readonly Document[] {
    const procedure = documentsOf(this.source, template, "procedure");
    const own = procedure.slice(1).concat(documentsOf(this.source, template, { rule }).filter((each) => each.rule));
    return own.length ? own : procedure;
  }

  /**
   * The group of documents that would include this code. `defaultGroup` is used for the code of a procedure or a
   * schedule.
   */
  private groupOf(code: string, defaultGroup: DocumentGroup): readonly Document[] {
    const { source } = this;
    if (source.level < FEATURE_MIN_LEVEL.documents) return this.all();
    const [, stem, letter, number] = /^([A-Z]+-\d+)(?:-([A-Z])(\d+))?/.exec(code.trim().toUpperCase()) ?? [];
    const template = source.templates.find((each) => each.code === stem);
    if (!template) return [];
    if (letter === undefined || letter === "L" || letter === "W")
      return documentsOf(source, template, letter ? "local" : defaultGroup);
    const rule = template.rules[Number(number) - 1];
    return rule === undefined ? [] : documentsOf(source, template, { rule });
  }
}
