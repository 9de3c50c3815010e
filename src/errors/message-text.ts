import { distance } from "fastest-levenshtein";

const LONGEST_COMPARED = 200;

/** The candidates most like `word`, nearest first. */
export function nearest(word: string, candidates: Iterable<string>, count = 3): string[] {
  const wanted = word.slice(0, LONGEST_COMPARED).toLowerCase();
  return [...candidates]
    .map((candidate) => ({ candidate, gap: distance(wanted, candidate.toLowerCase()) }))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

/** A sentence to append to an error: the likely intended name, or else the names there are. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const known = [...candidates];
  const [best] = nearest(word, known, 1);
  if (best === undefined) return "";
  const close =
    distance(word.slice(0, LONGEST_COMPARED).toLowerCase(), best.toLowerCase()) <= Math.max(2, best.length / 3);
  if (close) return ` Did you mean "${best}"?`;
  return known.length <= 20 ? ` Choose from: ${known.join(", ")}.` : ` Nearest: ${nearest(word, known).join(", ")}.`;
}
