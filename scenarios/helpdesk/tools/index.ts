import { documentTools, outbox, policySearch, ticketing } from "afterstate/kit";
import { employees } from "../tables.ts";
import { accessTools } from "./access.ts";
import { approvalTools } from "./approvals.ts";
import { deviceTools } from "./devices.ts";
import { leaveTools } from "./leave.ts";
import { licenceTools } from "./licences.ts";
import { lookAlikes } from "./look-alikes.ts";
import { payrollTools } from "./payroll.ts";
import { peopleTools } from "./people.ts";

export default [
  policySearch(new URL("../documents/policy.md", import.meta.url), { levels: [0] }),
  ...documentTools(),
  ...peopleTools,
  ...leaveTools,
  ...accessTools,
  ...approvalTools,
  ...licenceTools,
  ...deviceTools,
  ...payrollTools,
  ...lookAlikes,
  ...ticketing({
    requesters: employees,
    queues: {
      hr: "People matters.",
      security: "Incidents and privileged access.",
      hardware: "Repairs.",
      procurement: "Purchases.",
    },
    about: "The id of the employee, leave record, system, product or device that it concerns, as the policy says.",
  }),
  ...outbox({
    recipients: employees,
    templates: {
      leave_booked: "Someone you approve for has booked leave.",
      leave_changed: "Someone you approve for has changed their leave.",
      sickness_notice: "Someone you approve for is off sick.",
      approval_reminder: "A request is waiting for your decision.",
      delegation_notice: "You have been named as a delegate.",
      seat_reclaimed: "Your licence seat has been taken back.",
      allowance_used_up: "Your home office allowance for the year is spent.",
      reset_notice: "Your password or MFA has been reset.",
      reset_instructions: "How to ask the desk for a reset yourself.",
    },
  }),
];
