/** Parts that business scenarios share, imported from "afterstate/kit". */
export { ASKS, phrases } from "../../actors/asks.js";
export { addDays, daysBetween, isoDate, spokenDate, weekday } from "./calendar.js";
export { created, type ExpectedEffect, expecting, updated } from "./expecting.js";
export { amountSchema, roundMoney } from "./money.js";
export { type Notification, notifications, type OutboxOptions, outbox, sendNotification } from "./outbox.js";
export { everyPage, type Page, pageSchema, paginate } from "./page.js";
export { inventPerson, type Person, titleCase } from "./people.js";
export { type PolicyHits, type PolicySection, policySearch } from "./policy-search.js";
export { askFor, rowWith } from "./solving.js";
export {
  createTicket,
  listTickets,
  type Ticket,
  type TicketingOptions,
  ticketing,
  tickets,
  updateTicket,
} from "./ticketing.js";
