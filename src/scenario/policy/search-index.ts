// The keyword index of a policy's documents.
import { stemmer as english } from "@orama/stemmers/english";
import { stemmer as italian } from "@orama/stemmers/italian";
import MiniSearch from "minisearch";
import { memoize } from "../../world/index.js";
import { LOCAL } from "./documents.js";
import { type Language, localize, type RuleSet } from "./rules.js";
import { PLACEHOLDER, type Template } from "./templates.js";
import { WORDING } from "./wording.js";

const MAX_QUERY_WORDS = 30;
const MAX_HITS = 8;

const STEMMERS: Record<Language, (word: string) => string> = { en: english, it: italian };

const MAX_CACHED_QUERIES = 2000;

const STOP_WORDS = new Set(
  `a an and are as at be by can do for from how i if in is it my of on or the to what when with
  al alla che con da dei del della di e gli il l la le lo per si su un una`.split(/\s+/),
);

/** Splits a text into the terms that a search matches on: its words, stemmed and without stop words. */
export function searchWords(text: string, language: Language): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]{1,32}/gu) ?? [];
  return words.flatMap((word) => (STOP_WORDS.has(word) ? [] : STEMMERS[language](word)));
}

/** An entry of the index: a template, or one of the rules that it states. */
export interface IndexEntry {
  readonly template: Template;
  readonly rule?: string | undefined;
}

export type RankedEntry = IndexEntry & { readonly score: number };

/**
 * Builds a function that ranks the entries for a query. The index holds no drawn values, so all of a scenario's tasks
 * share it.
 */
export function buildSearchIndex(
  templates: readonly Template[],
  rules: RuleSet,
  language: Language,
): (query: string) => readonly RankedEntry[] {
  const entries: IndexEntry[] = [];
  const index = new MiniSearch({
    fields: ["title", "text"],
    tokenize: (text) => searchWords(text, language),
    processTerm: (term) => term,
    searchOptions: { boost: { title: 3 } },
  });
  const add = (entry: IndexEntry, title: string, text: string): void =>
    index.add({ id: entries.push(entry) - 1, title, text });
  for (const template of templates) {
    const names: string[] = [];
    for (const key of template.rules) {
      const { name, says, default: value } = rules[key] as RuleSet[string];
      names.push(localize(name, language));
      add({ template, rule: key }, localize(name, language), [localize(says, language)(value)].flat().join(" "));
    }
    const text = template.text.replace(PLACEHOLDER, (_, _rule, _id, choices = "") => choices);
    add({ template }, `${template.title} ${template.search ?? ""}`, `${text} ${names.join(" ")}`);
  }

  if (templates[0]) add({ template: templates[0], rule: LOCAL }, WORDING[language].localName, "");

  return memoize((query: string) => {
    const hits = index.search(query.split(/\s+/, MAX_QUERY_WORDS).join(" ")).slice(0, MAX_HITS);
    return hits.map(({ id, score }) => ({ ...(entries[id] as IndexEntry), score }));
  }, MAX_CACHED_QUERIES);
}
