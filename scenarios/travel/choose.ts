import type { Flight, Hotel } from "./tables.ts";

/** Returns the item with the lowest score, or undefined if there is none or two tie. */
export function lowest<Item>(items: readonly Item[], score: (item: Item) => number): Item | undefined {
  const scores = items.map(score);
  const least = Math.min(...scores);
  const at = scores.indexOf(least);
  return at === scores.lastIndexOf(least) ? items[at] : undefined;
}

export function cheapest<Offer extends Flight | Hotel>(offers: readonly Offer[]): Offer | undefined {
  return lowest<Offer>(offers, (offer: Flight | Hotel) => ("price" in offer ? offer.price : offer.price_per_night));
}
