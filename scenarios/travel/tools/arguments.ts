import { z } from "afterstate";
import { EXAMPLE_FLIGHT, EXAMPLE_HOTEL } from "../examples.ts";

export const cityArgument = (role: string, example: string) =>
  z
    .string()
    .max(100)
    .meta({ description: `${role}: a city in English or Italian, or an airport code.`, examples: [example] });

export const dateArgument = (role: string, example: string) =>
  z.iso.date("Write a date as YYYY-MM-DD.").meta({ description: `${role}, as YYYY-MM-DD.`, examples: [example] });

export const flight_id = z.string().meta({ description: "An id from search_flights.", examples: [EXAMPLE_FLIGHT.id] });

export const hotel_id = z.string().meta({ description: "An id from search_hotels.", examples: [EXAMPLE_HOTEL.id] });

export const traveller_id = z.string().describe("An id from find_travellers.");

export const trip_id = z.string().describe("An id from list_trips.");

export const reservation_id = z.string().describe("The id of a reservation, from get_trip.");
