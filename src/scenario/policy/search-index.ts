import { stemmer as english } from "@orama/stemmers/english";
import { stemmer as italian } from "@orama/stemmers/italian";
import MiniSearch from "minisearch";
import { memoized } from "../../world/index.js";
import { LOCAL } from "./documents.js";
import { type Language, localized, type RuleSet } from "./rules.js";
import { PLACEHOLDER, type Template } from "./templates.js";
import { WORDING } from "./wording.js";

const MAX_WORDS = 30;
const MAX_SUBJECTS = 8;

const STEMMERS: Record<Language, (word: string) => string> = { en: english, it: italian };

const MAX_REMEMBERED_QUERIES = 2000;

const STOP_WORDS = new Set(
  `a an and are as at be by can do for from how i if in is it my of on or the to what when with
  al alla che con da dei del della di e gli il l la le lo per si su un una`.split(/\s+/),
);

/** The words of a text that a search goes by, without their inflection. */
export function searchWords(text: string, language: Language): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]{1,32}/gu) ?? [];
  return words.flatMap((word) => (STOP_WORDS.has(word) ? [] : STEMMERS[language](word)));
}

/** What a search finds: a template, or one of the rules that it states. */
export interface Subject {
  readonly template: Template;
  readonly rule?: string | undefined;
}

export type RankedSubject = Subject & { readonly score: number };

/** Ranks subjects for a query. It knows no drawn value, so every task of a scenario shares it. */
export function searchIndex(
  templates: readonly Template[],
  rules: RuleSet,
  language: Language,
): (query: string) => readonly RankedSubject[] {
  const subjects: Subject[] = [];
  const index = new MiniSearch({
    fields: ["title", "text"],
    tokenize: (text) => searchWords(text, language),
    processTerm: (term) => term,
    searchOptions: { boost: { title: 3 } },
  });
  const add = (subject: Subject, title: string, text: string): void =>
    index.add({ id: subjects.push(subject) - 1, title, text });
  for (const template of templates) {
    const names: string[] = [];
    for (const key of template.rules) {
      const { name, says, default: value } = rules[key] as RuleSet[string];
      names.push(localized(name, language));
      add({ template, rule: key }, localized(name, language), [localized(says, language)(value)].flat().join(" "));
    }
    const text = template.text.replace(PLACEHOLDER, (_, _rule, _id, choices = "") => choices);
    add({ template }, `${template.title} ${template.search ?? ""}`, `${text} ${names.join(" ")}`);
  }

  if (templates[0]) add({ template: templates[0], rule: LOCAL }, WORDING[language].localName, "");

  return memoized((query: string) => {
    const hits = index.search(query.split(/\s+/, MAX_WORDS).join(" ")).slice(0, MAX_SUBJECTS);
    return hits.map(({ id, score }) => ({ ...(subjects[id] as Subject), score }));
  }, MAX_REMEMBERED_QUERIES);
}
