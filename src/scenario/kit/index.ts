// The public entry "afterstate/kit": ready-made tools, helpers for generators and solvers, and the parts that give a
// scenario levels.
export { ASKS, phrases } from "../../actors/index.js";
export { definePolicy, type Policy, type RuleReader } from "../policy/policy.js";
export { type Case, defineRule, type Language, LEVELS, type Localized, type Rule } from "../policy/rules.js";
export { documentTools } from "../policy/tools.js";
export { addDays, daysBetween, isoDate, spokenDate, weekday } from "./calendar.js";
export { type Caller, type Composition, composeFamilies, type DrawnFamily, type Opening } from "./levels/compose.js";
export { defineRequest, type Request } from "./levels/request.js";
export { type SolverStart, SolverSteps } from "./levels/solver-steps.js";
export { TaskBuilder, type TaskStart, type Twist } from "./levels/task-builder.js";
export { amountSchema, dollars, roundMoney } from "./money.js";
export { inventPerson, type Person, titleCase } from "./people.js";
export { askFor, created, type ExpectedEffect, expecting, rowWith, updated } from "./task-helpers.js";
export { type Notification, notifications, type OutboxOptions, outbox, sendNotification } from "./tools/outbox.js";
export { everyPage, type Page, pageSchema, paginate } from "./tools/pagination.js";
export { type PolicyHits, type PolicySection, policySearch } from "./tools/policy-search.js";
export {
  createTicket,
  listTickets,
  type Ticket,
  type TicketingOptions,
  ticketing,
  tickets,
  updateTicket,
} from "./tools/ticketing.js";
