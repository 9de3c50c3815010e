// A ready-made tool that searches a fixed policy in a Markdown file. The policies that are drawn for each task, from
// level 1 up, are in ../../policy.
import { fileURLToPath } from "node:url";
import { stemmer } from "@orama/stemmers/english";
import MiniSearch from "minisearch";
import { z } from "zod";
import type { Tool } from "../../../backends/index.js";
import { readText } from "../../../files/index.js";
import { memoize } from "../../../world/index.js";
import { defineTool } from "../../define/tool.js";

const MAX_HITS = 3;
const MAX_QUERY_WORDS = 30;

const MAX_CACHED_QUERIES = 2000;

const STOP_WORDS = new Set(
  "a an and are as at be by can do for from how i if in is it of on or the to what when with".split(" "),
);

/** One `## ` section of the policy file. */
export interface PolicySection {
  readonly title: string;
  readonly text: string;
}

/** The result of `search_policy`. */
export interface PolicyHits {
  /** The best matches, at most three, with their full text. */
  readonly sections: readonly PolicySection[];
  /** The titles of all the other sections. */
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
 * Makes a `search_policy` tool that searches the `## ` sections of a Markdown file. Its result also lists the titles of
 * all the other sections, so the agent can find any rule without guessing the right keyword. `levels` limits the
 * tool to those levels.
 *
 * @example
 * policySearch(new URL("./policy.md", import.meta.url));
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
  const search = memoize((query: string): PolicyHits => {
    const byTitle = sections.filter(({ title }) => title.toLowerCase() === query.trim().toLowerCase());
    const byRelevance = index
      .search(query.split(/\s+/, MAX_QUERY_WORDS).join(" "))
      .map(({ id }) => sections[id] as PolicySection);
    const found = [...new Set([...byTitle, ...byRelevance])].slice(0, MAX_HITS);
    return {
      sections: found,
      other_sections: sections.filter((each) => !found.includes(each)).map(({ title }) => title),
    };
  }, MAX_CACHED_QUERIES);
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
