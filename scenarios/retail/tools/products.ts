import { defineTool, z } from "afterstate";
import { pageSchema, paginate } from "afterstate/kit";
import { labelOf } from "../catalogue.ts";
import { products } from "../tables.ts";

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[a-z0-9]+/g) ?? [];

const searchProducts = defineTool({
  name: "search_products",
  description: "Search the catalogue. Each size or colour is a product of its own, with today's price and stock.",
  input: z.object({
    query: z.string().min(1).max(200).describe("Words that must all be in the product's name or variant."),
    page: pageSchema,
  }),
  readOnly: true,
  run({ query, page }, { world }) {
    const wanted = wordsOf(query);
    const catalogue = world.table(products).all();
    const hits = catalogue.filter((product) => {
      const label = labelOf(product).toLowerCase();
      // The substring test is much faster than splitting into words, and it rules out most products.
      return wanted.every((word) => label.includes(word) && wordsOf(label).includes(word));
    });
    return paginate(hits, page, 12);
  },
});

const getProduct = defineTool({
  name: "get_product",
  description: "Get a product, with today's price and stock.",
  input: z.object({ product_id: z.string() }),
  readOnly: true,
  run: ({ product_id }, { world }) => world.table(products).require(product_id),
});

export const productTools = [searchProducts, getProduct];
