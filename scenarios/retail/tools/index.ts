import { documentTools, outbox, policySearch, ticketing } from "afterstate/kit";
import { EMAILS } from "../rules/index.ts";
import { customers } from "../tables.ts";
import { findCustomers, getCustomer, updateCustomerAddress, verifyCustomer } from "./customers.ts";
import { lookAlikes } from "./look-alikes.ts";
import { cancelItems, changeOrderAddress, getOrder, listOrders } from "./orders.ts";
import { chargeFee, issueRefund, issueStoreCredit, listRefunds } from "./payments.ts";
import { getProduct, searchProducts } from "./products.ts";
import { openWarrantyClaim, sendReplacement } from "./remedies.ts";
import { cancelReturn, createReturn, listReturns, updateReturn } from "./returns.ts";

export default [
  policySearch(new URL("../documents/policy.md", import.meta.url), { levels: [0] }),
  ...documentTools(),
  findCustomers,
  getCustomer,
  verifyCustomer,
  updateCustomerAddress,
  listOrders,
  getOrder,
  cancelItems,
  changeOrderAddress,
  searchProducts,
  getProduct,
  listReturns,
  createReturn,
  updateReturn,
  cancelReturn,
  listRefunds,
  issueRefund,
  issueStoreCredit,
  chargeFee,
  sendReplacement,
  openWarrantyClaim,
  ...lookAlikes,
  ...ticketing({
    requesters: customers,
    about: "The id of the order that it concerns.",
    queues: {
      warehouse: "Parcels in our building, going out or coming back.",
      carrier: "Parcels in transit.",
      returns_review: "Disputed returns.",
      product_safety: "Products that may be dangerous.",
      account_security: "Possible fraud.",
      accounts: "Upkeep of customer accounts.",
    },
  }),
  ...outbox({ recipients: customers, templates: EMAILS }),
];
