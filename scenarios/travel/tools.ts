import { bookDayRoom, bookFlight, bookHotel, bookStandby, holdFlight } from "./tools/book.ts";
import { cancelBooking, listBookings } from "./tools/manage.ts";
import { searchFlights, searchHotels } from "./tools/search.ts";

export default [
  searchFlights,
  searchHotels,
  bookFlight,
  bookHotel,
  listBookings,
  cancelBooking,
  holdFlight,
  bookStandby,
  bookDayRoom,
];
