// Helpers for putting names and output that came from outside into an error message.
import { distance } from "fastest-levenshtein";

const MAX_COMPARED_CHARS = 200;

/** The candidates with the smallest edit distance to `word`, nearest first. */
export function nearest(word: string, candidates: Iterable<string>, count = 3): string[] {
  const wanted = word.slice(0, MAX_COMPARED_CHARS).toLowerCase();
  return [...candidates]
    .map((candidate) => ({ candidate, gap: distance(wanted, candidate.toLowerCase()) }))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

/** A sentence to append to an error. It suggests the name that was probably meant, or else lists valid names. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const known = [...candidates];
  const [best] = nearest(word, known, 1);
  if (best === undefined) return "";
  const isClose =
    distance(word.slice(0, MAX_COMPARED_CHARS).toLowerCase(), best.toLowerCase()) <= Math.max(2, best.length / 3);
  if (isClose) return ` Did you mean "${best}"?`;
  return known.length <= 20 ? ` Choose from: ${known.join(", ")}.` : ` Nearest: ${nearest(word, known).join(", ")}.`;
}

export const MAX_QUOTED_CHARS = 80;

/** Quotes a name that came from outside, shortened to fit in a message. */
export function quote(name: string): string {
  return JSON.stringify(name.length > MAX_QUOTED_CHARS ? `${name.slice(0, MAX_QUOTED_CHARS)}…` : name);
}

const MAX_EXCERPT_CHARS = 200;

/**
 * The start of some output that could not be parsed, for a message. Nothing is escaped and no word is cut in half, so
 * that a secret in it can still be recognised and redacted.
 */
export function excerpt(text: string): string {
  const start = text.length > MAX_EXCERPT_CHARS ? `${text.slice(0, MAX_EXCERPT_CHARS).replace(/[^\s,]*$/, "")}…` : text;
  return start.trim().replace(/\s*\n\s*/g, " ");
}
