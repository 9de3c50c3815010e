import { fileURLToPath } from "node:url";
import { stemmer } from "@orama/stemmers/english";
import MiniSearch from "minisearch";
import { z } from "zod";
import type { Tool } from "../../../backends/index.js";
import { readText } from "../../../files/index.js";
import { memoized } from "../../../world/index.js";
import { defineTool } from "../../define/tool.js";

const HITS = 3;
const MAX_WORDS = 30;

const MAX_REMEMBERED_QUERIES = 2000;

const STOP_WORDS = new Set(
  "a an and are as at be by can do for from how i if in is it of on or the to what when with".split(" "),
);

export interface PolicySection {
  readonly title: string;
  readonly text: string;
}

export interface PolicyHits {
  readonly sections: readonly PolicySection[];
  readonly other_sections: readonly string[];
}

function sectionsOf(markdown: string): PolicySection[] {
  return markdown
    .split(/^## +/m)
    .slice(1)
    .map((section) => {
      const [title = "", ...lines] = section.split("\n");
      return { title: title.trim(), text: lines.join("\n").trim() };
    });
}

/**
 * A `search_policy` tool over the `## ` sections of a Markdown file: `policySearch(new URL("./policy.md", import.meta.url))`.
 * It also lists the other sections' titles, so that no rule depends on guessing the right word.
 */
export function policySearch(file: URL | string, { levels }: Pick<Tool, "levels"> = {}): Tool {
  const sections = sectionsOf(readText(typeof file === "string" ? file : fileURLToPath(file)));
  if (sections.length === 0) throw new Error(`${file} has no "## " sections to search.`);
  const index = new MiniSearch({
    fields: ["title", "text"],
    processTerm: (term) => (STOP_WORDS.has(term.toLowerCase()) ? null : stemmer(term.toLowerCase())),
    searchOptions: { boost: { title: 3 } },
  });
  index.addAll(sections.map((section, id) => ({ id, ...section })));
  const search = memoized((query: string): PolicyHits => {
    const named = sections.filter(({ title }) => title.toLowerCase() === query.trim().toLowerCase());
    const ranked = index.search(query.split(/\s+/, MAX_WORDS).join(" ")).map(({ id }) => sections[id] as PolicySection);
    const found = [...new Set([...named, ...ranked])].slice(0, HITS);
    return {
      sections: found,
      other_sections: sections.filter((each) => !found.includes(each)).map(({ title }) => title),
    };
  }, MAX_REMEMBERED_QUERIES);
  return defineTool({
    name: "search_policy",
    description: "Search the company's policy. Returns the best sections in full, and the titles of the others.",
    input: z.object({
      query: z
        .string()
        .min(1)
        .max(500)
        .meta({ description: "Keywords or a section's title.", examples: [sections[0]?.title] }),
    }),
    readOnly: true,
    levels,
    run: ({ query }) => search(query),
  });
}
