import { documentTools, outbox, policySearch, ticketing } from "afterstate/kit";
import { customers } from "../tables.ts";
import { issueRefund, listTransactions, postCharge, postponePayment, reverseTransaction } from "./billing.ts";
import { fileClaim, listClaims, payClaim, updateClaim } from "./claims.ts";
import { issueCertificate, listCertificates, searchCustomers, updateAddress, verifyCaller } from "./customers.ts";
import { addDriver, lookUpLicence, setDriverStatus } from "./drivers.ts";
import { lookAlikes } from "./look-alikes.ts";
import {
  cancelPolicy,
  changeCover,
  getPolicy,
  listPolicies,
  lookUpVehicle,
  replaceVehicle,
  setAddon,
} from "./policies.ts";

export default [
  policySearch(new URL("../documents/policy.md", import.meta.url), { levels: [0] }),
  ...documentTools(),
  searchCustomers,
  verifyCaller,
  updateAddress,
  listCertificates,
  issueCertificate,
  listPolicies,
  getPolicy,
  lookUpVehicle,
  replaceVehicle,
  changeCover,
  setAddon,
  cancelPolicy,
  lookUpLicence,
  addDriver,
  setDriverStatus,
  listClaims,
  fileClaim,
  updateClaim,
  payClaim,
  listTransactions,
  postCharge,
  issueRefund,
  reverseTransaction,
  postponePayment,
  ...lookAlikes,
  ...ticketing({
    requesters: customers,
    about: "The id of the policy or claim that it concerns, and nothing else.",
    queues: {
      underwriting: "Risks that the desk can't accept.",
      claims_review: "Claims that need a senior decision.",
      claims_handling: "Claims in progress.",
      account_security: "Attempts to use an account without authority.",
      complaints: "Formal complaints.",
    },
  }),
  ...outbox({
    recipients: customers,
    templates: {
      updated_documents: "The policy's documents after a change.",
      request_declined: "We can't do what was asked.",
      approval_request: "Someone's request needs the policyholder's approval.",
      cancellation_confirmation: "The policy is cancelled.",
      claim_received: "A claim is open.",
      claim_progress: "Where a claim stands.",
      settlement_notice: "A claim is paid.",
      billing_statement: "Recent payments, explained.",
      payment_schedule: "The dates of coming payments.",
    },
  }),
];
