/** Parts that business scenarios share, imported from "afterstate/kit". */
export { ASKS } from "../../actors/asks.js";
export { addDays, daysBetween, spokenDate, weekday } from "./calendar.js";
export { amountSchema, roundMoney } from "./money.js";
export { type Notification, notifications, type OutboxOptions, outbox, sendNotification } from "./outbox.js";
export { everyPage, type Page, pageSchema, paginate } from "./page.js";
export { inventPerson, type Person } from "./people.js";
export { type PolicyHits, type PolicySection, policySearch } from "./policy-search.js";
export { createTicket, type Ticket, type TicketingOptions, ticketing, tickets } from "./ticketing.js";
