import { stemmer as english } from "@orama/stemmers/english";
import { stemmer as italian } from "@orama/stemmers/italian";

export type Language = "en" | "it";

const STEMMERS: Record<Language, (word: string) => string> = { en: english, it: italian };

/** The stemmers backtrack, so a longer run of letters is compared as it stands. */
const LONGEST_STEMMED = 32;

/** Each names one thing. Taken word by word, it would also ask for some other date, or for a postal address. */
const BIRTH_DATE = /\b(?:dates? (?:of )?(?=birth\b)|(?<=birth) dates?\b|data di (?=nascita\b))/g;
const EMAIL_ADDRESS = /\b(?:e-?mail address(?:es)?|indirizzo (?:di posta elettronica|e?-?mail))\b/g;

/** Lower case, without accents. Marks go before normalising too, which takes quadratic time on a long run of them. */
export function fold(text: string): string {
  return text.replace(/\p{M}/gu, "").normalize("NFD").replace(/\p{M}/gu, "").replaceAll("’", "'").toLowerCase();
}

/** The distinct words of a folded text, without their inflection. */
export function stemsOf(folded: string, language: Language): Set<string> {
  const stems = new Set<string>();
  const text = folded.replace(BIRTH_DATE, "").replace(EMAIL_ADDRESS, "email");
  for (const word of new Set(text.split(/[^\p{L}\p{N}]/u))) {
    if (word) stems.add(word.length > LONGEST_STEMMED ? word : STEMMERS[language](word));
  }
  return stems;
}
