import { stemmer } from "@orama/stemmers/english";
import MiniSearch from "minisearch";

export interface Ranked {
  /** The text's position in the list that was indexed. */
  readonly index: number;
  /** BM25 over word stems; 0 when no word matches. */
  readonly score: number;
}

export type Ranker = (query: string) => Ranked[];

/** Ranks every text, as a search by embeddings does: one that shares no word with the query comes last. */
export function rankerOf(texts: readonly string[]): Ranker {
  const index = new MiniSearch({ fields: ["text"], processTerm: (term) => stemmer(term.toLowerCase()) });
  index.addAll(texts.map((text, id) => ({ id, text })));
  return (query) => {
    const hits = index.search(query, { fuzzy: (term) => (term.length > 5 ? 1 : false) });
    // The library multiplies by the number of matching words, which favours long documents.
    const scores = new Map(hits.map((hit) => [hit.id, hit.score / hit.queryTerms.length]));
    return texts.map((_, id) => ({ index: id, score: scores.get(id) ?? 0 })).sort((a, b) => b.score - a.score);
  };
}
