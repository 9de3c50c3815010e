import { defineTool, z } from "afterstate";
import { pageSchema, paginate } from "afterstate/kit";
import { cityNamed } from "../cities.ts";
import { flights, hotels } from "../tables.ts";
import { DAYS_ON_SALE, FIRST_DAY, routeBetween } from "../timetable.ts";
import { cityArgument, dateArgument } from "./shared.ts";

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
  run({ date, page, ...input }, { world }) {
    const [from, to] = [cityNamed(input.from), cityNamed(input.to)];
    const found = paginate(world.table(flights).where({ from: from.code, to: to.code, date }), page);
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
  run: ({ city, page }, { world }) => paginate(world.table(hotels).where({ city: cityNamed(city).code }), page),
});

export const searchTools = [searchFlights, searchHotels];
