import { defineTool, z } from "afterstate";
import { pageSchema, paginate } from "afterstate/kit";
import { cityNamed } from "../cities.ts";
import { flights, hotels } from "../tables.ts";
import { DAYS_ON_SALE, FIRST_DAY, routeBetween } from "../timetable.ts";
import { cityArgument, dateArgument, sortedById } from "./shared.ts";

/**
 * From level 1 up, tasks are built around the first offers that they draw. Ids are random, so sorting by them hides
 * which those are. Level 0 keeps the order of drawing, because some of its tasks put the best offer on a later page.
 */
const inNoOrder = <Offer extends { readonly id: string }>(offers: Offer[], level: number): Offer[] =>
  level === 0 ? offers : sortedById(offers);

const searchFlights = defineTool({
  name: "search_flights",
  description:
    "List the flights between two cities on a day, in no order, ten a page. A direct flight has 0 stops. " +
    "An arrival marked +1 is on the next day.",
  input: z.object({
    from: cityArgument("Origin", "Roma"),
    to: cityArgument("Destination", "Milano"),
    date: dateArgument("Day of departure", FIRST_DAY),
    page: pageSchema,
  }),
  readOnly: true,
  run({ date, page, ...input }, { world, level }) {
    const [from, to] = [cityNamed(input.from), cityNamed(input.to)];
    const found = paginate(inNoOrder(world.table(flights).where({ from: from.code, to: to.code, date }), level), page);
    if (found.total > 0) return found;
    const note = routeBetween(from, to)
      ? `Flights are on sale from ${FIRST_DAY} to ${DAYS_ON_SALE.at(-1)}.`
      : "No flight links these cities. Rome and Milan have flights to every other city.";
    return { ...found, note };
  },
});

const searchHotels = defineTool({
  name: "search_hotels",
  description: "List a city's hotels, in no order, ten a page. Each has rooms on every date, at the same price.",
  input: z.object({ city: cityArgument("Where to stay", "Tokyo"), page: pageSchema }),
  readOnly: true,
  run: ({ city, page }, { world, level }) =>
    paginate(inNoOrder(world.table(hotels).where({ city: cityNamed(city).code }), level), page),
});

export const searchTools = [searchFlights, searchHotels];
