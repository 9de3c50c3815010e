import { z } from "zod";

/** A tool argument for `paginate`. */
export const pageSchema = z.int().min(1).default(1).describe("Page of the results, from 1.");

export interface Page<Item> {
  readonly results: readonly Item[];
  readonly page: number;
  readonly pages: number;
  readonly total: number;
}

export function paginate<Item>(items: readonly Item[], page: number, size = 10): Page<Item> {
  const results = items.slice((page - 1) * size, page * size);
  return { results, page, pages: Math.max(1, Math.ceil(items.length / size)), total: items.length };
}

/** For solvers: the results of every page of a tool that answers with `paginate`. */
export async function everyPage<Item>(
  agent: { call<Result>(tool: string, args: object): Promise<Result> },
  tool: string,
  args: object,
): Promise<Item[]> {
  const first = await agent.call<Page<Item>>(tool, args);
  const items = [...first.results];
  for (let page = 2; page <= first.pages; page++)
    items.push(...(await agent.call<Page<Item>>(tool, { ...args, page })).results);
  return items;
}
