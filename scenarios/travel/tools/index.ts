import { documentTools, LEVELS, outbox, ticketing } from "afterstate/kit";
import { EMAILS, QUEUES } from "../rules/wording.ts";
import { travellers } from "../tables.ts";
import { bookDayRoom, bookFlight, bookHotel, bookStandby, holdFlight } from "./book.ts";
import { cancelBooking, listBookings } from "./manage.ts";
import { lookAlikes, moneyTools } from "./money.ts";
import { searchFlights, searchHotels } from "./search.ts";
import { travellerTools } from "./travellers.ts";
import { tripTools } from "./trips.ts";

const messageTools = [
  ...ticketing({ requesters: travellers, about: "The id of the trip that it concerns.", queues: QUEUES }),
  ...outbox({ recipients: travellers, templates: EMAILS }),
];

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
  ...documentTools(),
  ...travellerTools,
  ...tripTools,
  ...moneyTools,
  ...lookAlikes,
  ...messageTools.map((tool) => ({ ...tool, levels: LEVELS })),
];
