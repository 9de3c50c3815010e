import { z } from "zod";

/** A schema for a tool's `page` argument, to pass to `paginate`. Pages count from 1, which is the default. */
export const pageSchema = z.int().min(1).default(1).describe("Page of the results, from 1.");

/** One page of a tool's results. */
export interface Page<Item> {
  readonly results: readonly Item[];
  /** The number of this page, from 1. */
  readonly page: number;
  /** How many pages there are. It is at least 1, even with no results. */
  readonly pages: number;
  /** How many results there are on all pages together. */
  readonly total: number;
}

/** Returns one page of `items`, for a tool to return. A page past the end has no results. */
export function paginate<Item>(items: readonly Item[], page: number, size = 10): Page<Item> {
  const results = items.slice((page - 1) * size, page * size);
  return { results, page, pages: Math.max(1, Math.ceil(items.length / size)), total: items.length };
}

/** For solvers: calls a tool that returns `paginate`'s result once for each page, and returns all the results. */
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
