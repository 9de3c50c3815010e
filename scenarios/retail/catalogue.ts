import { Random } from "afterstate";
import type { Product } from "./tables.ts";

export type Category = Product["category"];

const SIZES = ["S", "M", "L", "XL"];
export const COLOURS = ["navy", "moss", "rust"];

const FINISHES = ["black", "white", "slate"];
const WOODS = ["oak", "walnut", "ash"];

/**
 * Each category has a list of variants and a list of products. A product is written as "name price warranty-months".
 */
const PRODUCTS_BY_CATEGORY: Record<Category, readonly [readonly string[], string]> = {
  clothing: [
    COLOURS.flatMap((colour) => SIZES.map((size) => `${colour}, ${size}`)),
    "Ridgeway Fleece 64.9, Squall Rain Jacket 129, Fellside Sweater 84.5, Towpath Shirt 42.95, Drover Vest 73, Tarn Hoodie 58.4",
  ],
  electronics: [
    FINISHES,
    "Wren Speaker 79.9 12, Hush Headphones 189 24, Waymark GPS 249.5 24, Parlour Radio 94.95 12, Vesper Projector 379 12, Ember Power Bank 54.9 12",
  ],
  appliances: [
    FINISHES,
    "Brook Kettle 49.95 24, Gale Blender 109 24, Crema Coffee Grinder 97.5 12, Hearth Toaster 62 12, Zephyr Fan 134.9 24",
  ],
  furniture: [WOODS, "Perch Stool 89, Lintel Bookshelf 214.5, Nook Side Table 119.9, Scribe Desk 329, Porch Bench 176"],
  made_to_order: [WOODS, "Engraved Carving Board 68.5, Bespoke Picture Frame 92, Fitted Wall Shelf 147.9"],
  personal_care: [
    ["cedar", "citrus", "unscented"],
    "Meadow Lotion 24.9, Shoreline Shaving Kit 46.5, Dusk Bath Set 38, Thicket Hair Oil 29.95",
  ],
  home: [
    ["cream", "ochre", "teal"],
    "Loft Blanket 69, Kiln Mug Set 32.5, Dune Rug 142, Pantry Jar Set 27.9, Harvest Tablecloth 44, Cove Towel Set 52.75, " +
      "Burrow Cushion 28.5, Orchard Bowl 36.4, Glade Vase 41.9, Trellis Planter 57, Ferry Doormat 23.5, Attic Basket 34.95",
  ],
};

const random = new Random("retail/catalogue");

/** A product line is the list of all the variants of one product. */
export const PRODUCT_LINES: readonly (readonly Product[])[] = Object.entries(PRODUCTS_BY_CATEGORY).flatMap(
  ([category, [variants, lines]]) =>
    lines.split(", ").map((line) => {
      const [name = "", price, months = 0] = line.split(/ (?=\d)/);
      return variants.map((variant) => ({
        id: `SKU-${random.code(5)}`,
        name,
        variant,
        category: category as Category,
        price: Number(price),
        in_stock: random.chance(0.85),
        warranty_months: Number(months),
      }));
    }),
);

/** Returns the name by which a customer refers to a product, such as "Tarn Hoodie (navy, M)". */
export const labelOf = ({ name, variant }: Pick<Product, "name" | "variant">): string => `${name} (${variant})`;

export const variantsOf = ({ name }: Product): readonly Product[] =>
  PRODUCT_LINES.find(([each]) => each?.name === name) ?? [];

/** Returns the variant that is `step` sizes larger than this one. It keeps its colour unless `colour` is given. */
export function resized(variant: string, step: number, colour?: string): string {
  const [own, size = ""] = variant.split(", ");
  return `${colour ?? own}, ${SIZES[SIZES.indexOf(size) + step]}`;
}
