import { stemmer as english } from "@orama/stemmers/english";
import { stemmer as italian } from "@orama/stemmers/italian";

export type Language = "en" | "it";

const STEMMERS: Record<Language, (word: string) => string> = { en: english, it: italian };

/** The stemmers backtrack, so a longer run of letters is compared as it stands. */
const LONGEST_STEMMED = 32;

/** Lower case, without accents. Marks go before normalising too, which takes quadratic time on a long run of them. */
export function fold(text: string): string {
  return text.replace(/\p{M}/gu, "").normalize("NFD").replace(/\p{M}/gu, "").replaceAll("’", "'").toLowerCase();
}

/** The distinct words of a folded text, without their inflection. */
export function stemsOf(folded: string, language: Language): Set<string> {
  const stems = new Set<string>();
  for (const word of new Set(folded.split(/[^\p{L}\p{N}]/u))) {
    if (word) stems.add(word.length > LONGEST_STEMMED ? word : STEMMERS[language](word));
  }
  return stems;
}
