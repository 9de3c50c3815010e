import { stemmer } from "@orama/stemmers/english";
import MiniSearch from "minisearch";

export interface RankedText {
  /** The text's position in the list that was indexed. */
  readonly index: number;
  /** BM25 over word stems; 0 when no word matches. */
  readonly score: number;
}

const MAX_CACHED_INDEXES = 32;
/** Indexes are cached by their texts, because every task of a scenario searches the same documents. */
const indexes = new Map<string, MiniSearch>();

function indexOf(texts: readonly string[]): MiniSearch {
  const key = JSON.stringify(texts);
  let index = indexes.get(key);
  if (!index) {
    index = new MiniSearch({ fields: ["text"], processTerm: (term) => stemmer(term.toLowerCase()) });
    index.addAll(texts.map((text, id) => ({ id, text })));
    if (indexes.size >= MAX_CACHED_INDEXES) indexes.clear();
    indexes.set(key, index);
  }
  return index;
}

/** Ranks every text, as a search by embeddings does: one that shares no word with the query comes last. */
export function rank(texts: readonly string[], query: string): RankedText[] {
  const hits = indexOf(texts).search(query, { fuzzy: (term) => (term.length > 5 ? 1 : false) });
  // The library multiplies by the number of matching words, which favours long documents.
  const scores = new Map(hits.map((hit) => [hit.id, hit.score / hit.queryTerms.length]));
  return texts.map((_, index) => ({ index, score: scores.get(index) ?? 0 })).sort((a, b) => b.score - a.score);
}
