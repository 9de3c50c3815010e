// Splits and normalises the words of a message: case and accents, compounds, stems and synonyms.
import { stemmer as english } from "@orama/stemmers/english";
import { stemmer as italian } from "@orama/stemmers/italian";
import { memoize } from "../../world/index.js";

export type Language = "en" | "it";

const STEMMERS: Record<Language, (word: string) => string> = { en: english, it: italian };

/** The stemmers backtrack, so a longer run of letters is compared as it stands. */
const MAX_STEMMED_LENGTH = 32;

/**
 * The size of the caches of whole sentences. Solutions, and the rollouts of one policy, keep asking the same short
 * questions.
 */
export const MAX_CACHED_SENTENCES = 200;

/**
 * Builds a regular expression that matches any of the patterns as whole words. The patterns must have no unbounded
 * repeat, so that a search takes linear time.
 */
export const anyOf = (...patterns: string[]): RegExp => new RegExp(`\\b(?:${patterns.join("|")})\\b`);

export const wordSet = (...lines: string[]): ReadonlySet<string> => new Set(lines.join(" ").split(" "));

const MAY_HAVE_ACCENTS = /[^\n -~£×–—‘’“”•€→]/;

/**
 * Puts text in lower case and removes its accents. Combining marks are removed before normalising as well as after,
 * because normalising takes quadratic time on a long run of them.
 */
export function foldCaseAndAccents(text: string): string {
  const plain = MAY_HAVE_ACCENTS.test(text)
    ? text.replace(/\p{M}/gu, "").normalize("NFD").replace(/\p{M}/gu, "")
    : text;
  return plain.replace(/[’‘]/g, "'").toLowerCase();
}

export const wordsOf = (folded: string): string[] => folded.match(/[\p{L}\p{N}]+/gu) ?? [];

/** Articles, pronouns, auxiliaries and other words that carry grammar rather than content. */
export const FUNCTION_WORDS = wordSet(
  "a an the this that these those my your yours our their his her its it i you we they he she me us them him s t d ll m",
  "re ve is are was were be been am do does did have has had can could will would shall should may might must of to in",
  "on at for from with by about as into and or but if so not no any some there here please kindly also just still",
  "il lo la le gli l un una uno di del della dello dei delle dell da dal dalla al alla all ai nel nella nell sul sulla",
  "con per tra e o ed ma se non si mi ti ci vi ne lei tu suo sua suoi sue tuo tua mio mia ha hai ho sono era puo puoi",
);

/** Compounds and their one-word forms. Read word by word, "date of birth" would also ask for some other date. */
const COMPOUNDS: readonly (readonly [RegExp, string])[] = [
  [/\b(?:dates? (?:of )?birth|birth dates?|d\.o\.b)\b/g, "birth"],
  [/\b(what|who|when|where|how)'s\b/g, "$1 is"],
  [/\bdata di nascita\b/g, "nascita"],
  [/\b(?:e-?mail(?: address(?:es)?)?|indirizzo (?:di posta elettronica|e?-?mail))\b/g, "email"],
  [/\b(?:tele)?phone numbers?\b/g, "phone"],
];

const MAY_HAVE_COMPOUNDS = /birth|d\.o|nascita|mail|posta|phone|'s/;

export function joinCompounds(folded: string): string {
  if (!MAY_HAVE_COMPOUNDS.test(folded)) return folded;
  return COMPOUNDS.reduce((text, [compound, word]) => text.replace(compound, word), folded);
}

/** Words that stand for each other in a fact's phrases. */
const SYNONYMS: Record<Language, readonly string[]> = {
  en: [
    "buy bought purchase",
    "office site branch",
    "send sent",
    "pay paid",
    "speak spoke spoken talk",
    "write wrote written",
    "tell told",
    "take took taken",
    "steal stole stolen theft",
    "break broke broken",
    "choose chose chosen pick select",
    "begin began start",
    "car vehicle",
    "colour color",
    "licence license",
    "neighbour neighbor",
    "recognise recognize",
    "authorise authorize",
    "item product article",
    "parcel package shipment",
    "booking reservation",
    "merchant seller retailer vendor",
    "colleague coworker teammate",
    "payee recipient beneficiary",
    "faulty defective",
    "price cost",
    "photo picture photograph",
    "doctor gp physician",
    "manager supervisor boss",
    "employee staff",
    "customer client",
  ],
  it: [
    "albergo hotel",
    "auto macchina veicolo vettura",
    "prezzo costo",
    "articolo prodotto",
    "aeroporto scalo",
    "budget tetto",
    "comprare acquistare",
    "spedire inviare mandare",
  ],
};

/** These are synonyms only next to the thing that they number: "order ID" asks for the "order number". */
const NUMBER_WORDS = wordSet("number numbers id ids identifier reference ref numero codice riferimento");
export const ANY_NUMBER = "#";
export const namesNumber = (word: string): boolean => NUMBER_WORDS.has(word);

function stemmerOf(language: Language): (word: string) => string {
  const stem = STEMMERS[language];
  const firstOfGroup = new Map<string, string>();
  for (const group of SYNONYMS[language]) {
    const stems = group.split(" ").map(stem);
    for (const each of stems) firstOfGroup.set(each, stems[0] ?? each);
  }
  const stemOf = memoize((word: string) => {
    const stemmed = stem(word);
    return firstOfGroup.get(stemmed) ?? stemmed;
  });
  return (word) => (word.length > MAX_STEMMED_LENGTH ? word : stemOf(word));
}

/** Each language's stemmer for folded words. Synonyms get the same stem. */
export const STEM_OF: Record<Language, (word: string) => string> = { en: stemmerOf("en"), it: stemmerOf("it") };
