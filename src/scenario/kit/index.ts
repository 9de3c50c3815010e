/** Parts that business scenarios share, imported from "afterstate/kit". */
export { ASKS, phrases } from "../../actors/index.js";
export { definePolicy, type Policy, type RuleReader } from "../policy/policy.js";
export { type Case, defineRule, type Language, LEVELS, type Localized, type Rule } from "../policy/rules.js";
export { documentTools } from "../policy/tools.js";
export { addDays, daysBetween, isoDate, spokenDate, weekday } from "./calendar.js";
export { type Caller, type Composition, composeFamilies, type DrawnFamily, type Opening } from "./compose.js";
export { created, type ExpectedEffect, expecting, updated } from "./expecting.js";
export { amountSchema, dollars, roundMoney } from "./money.js";
export { type Notification, notifications, type OutboxOptions, outbox, sendNotification } from "./outbox.js";
export { everyPage, type Page, pageSchema, paginate } from "./page.js";
export { inventPerson, type Person, titleCase } from "./people.js";
export { type PolicyHits, type PolicySection, policySearch } from "./policy-search.js";
export { defineRequest, type Request } from "./request.js";
export { type SolverStart, SolverSteps } from "./solver-steps.js";
export { askFor, rowWith } from "./solving.js";
export { TaskBuilder, type TaskStart, type Twist } from "./task-builder.js";
export {
  createTicket,
  listTickets,
  type Ticket,
  type TicketingOptions,
  ticketing,
  tickets,
  updateTicket,
} from "./ticketing.js";
