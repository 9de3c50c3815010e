import { outbox, policySearch, ticketing } from "afterstate/kit";
import { EMAILS } from "./rules.ts";
import { customers } from "./tables.ts";
import { findCustomers, getCustomer, updateCustomerAddress } from "./tools/customers.ts";
import { cancelItems, changeOrderAddress, getOrder, listOrders } from "./tools/orders.ts";
import { issueRefund, issueStoreCredit, listRefunds } from "./tools/payments.ts";
import { getProduct, searchProducts } from "./tools/products.ts";
import { openWarrantyClaim, sendReplacement } from "./tools/remedies.ts";
import { cancelReturn, createReturn, updateReturn } from "./tools/returns.ts";

export default [
  policySearch(new URL("./policy.md", import.meta.url)),
  findCustomers,
  getCustomer,
  updateCustomerAddress,
  listOrders,
  getOrder,
  cancelItems,
  changeOrderAddress,
  searchProducts,
  getProduct,
  createReturn,
  updateReturn,
  cancelReturn,
  listRefunds,
  issueRefund,
  issueStoreCredit,
  sendReplacement,
  openWarrantyClaim,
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
