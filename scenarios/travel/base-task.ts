import { TaskBuilder, type TaskStart } from "afterstate/kit";
import type { City } from "./cities.ts";
import { inventHotels } from "./records.ts";
import type { Rules } from "./rules/definitions.ts";
import { type Flight, flights, type Hotel, hotels } from "./tables.ts";
import { inventFlight, type Route } from "./timetable.ts";
import { Wording } from "./wording.ts";

/**
 * The base class for tasks of every level. Each task draws its own flights and hotels, so an answer remembered from
 * another task is of no use.
 */
export class BaseTask extends TaskBuilder<Rules> {
  readonly wording = new Wording(this.random);

  constructor(start: TaskStart) {
    super(start);
    this.language = this.wording.language;
    this.tags.push(this.language);
  }

  /** Replaces a route's flights on one day with new ones, and returns them. */
  drawFlights(route: Route, date: string, count = this.random.int(7, 10)): Flight[] {
    const table = this.world.table(flights);
    const match = { from: route.from.code, to: route.to.code, date };
    for (const { id } of table.where(match)) table.delete(id);
    for (let made = 0; made < count; made++) table.insert(inventFlight(this.random, route, date));
    return table.where(match);
  }

  /** Replaces a city's hotels with new ones, and returns them. */
  drawHotels(city: City, count?: number): Hotel[] {
    const table = this.world.table(hotels);
    for (const { id } of table.where({ city: city.code })) table.delete(id);
    for (const hotel of inventHotels(this.random, city, count)) table.insert(hotel);
    return table.where({ city: city.code });
  }
}
