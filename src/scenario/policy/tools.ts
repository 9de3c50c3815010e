// The tools with which an agent searches and reads a task's documents.
import { z } from "zod";
import type { DocumentLibrary, Tool, ToolContext } from "../../backends/index.js";
import { quote, ToolError } from "../../errors/index.js";
import { defineTool } from "../define/tool.js";
import { pageSchema } from "../kit/tools/pagination.js";
import { DOCUMENT_CODE } from "./library.js";
import { LEVELS } from "./rules.js";

export const SEARCH_TOOL = "search_documents";
export const READ_TOOL = "read_documents";

/** How many documents one call can read. */
export const MAX_CODES_PER_READ = 12;

/**
 * Pages are short for a keyword search, where only the top hits matter, and long for a search by codes, where the agent
 * has to see every hit.
 */
const pageSize = (query: string): number => (query.match(DOCUMENT_CODE) ? 24 : 8);

export interface SearchPage {
  readonly results: readonly { readonly code: string; readonly title: string }[];
  readonly more: boolean;
}

function libraryOf({ documents }: ToolContext): DocumentLibrary {
  if (documents) return documents;
  throw new Error('this task has no documents. Give composeFamilies a "policy".');
}

/**
 * Makes the tools `search_documents` and `read_documents`, with which an agent reads a task's policy at levels 1 to 5.
 * Add them to the tools of a scenario that uses `composeFamilies`.
 */
export function documentTools(): Tool[] {
  return [
    defineTool({
      name: SEARCH_TOOL,
      description:
        "Search the company's documents by keywords. A document's code as the query finds that document and those that amend it.",
      input: z.object({ query: z.string().min(1).max(500), page: pageSchema }),
      readOnly: true,
      levels: LEVELS,
      run({ query, page }, context): SearchPage {
        const found = libraryOf(context).search(query);
        const size = pageSize(query);
        const onPage = found.slice((page - 1) * size, page * size);
        return { results: onPage.map(({ code, title }) => ({ code, title })), more: found.length > page * size };
      },
    }),
    defineTool({
      name: READ_TOOL,
      description: "Read documents in full, by their codes.",
      input: z.object({ codes: z.array(z.string().max(40)).min(1).max(MAX_CODES_PER_READ) }),
      readOnly: true,
      levels: LEVELS,
      run({ codes }, context): string {
        const texts = [...new Set(codes)].map((code) => {
          const document = libraryOf(context).get(code);
          if (!document) throw new ToolError(`There is no document with the code ${quote(code)}.`);
          return `# ${document.code}: ${document.title}\n\n${document.text()}`;
        });
        return texts.join("\n\n");
      },
    }),
  ];
}
