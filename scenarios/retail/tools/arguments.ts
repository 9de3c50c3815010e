import { z } from "afterstate";

const text = z.string().trim().min(1).max(100);

export const customer_id = z.string().describe("An id from find_customers.");
export const order_id = z.string().describe("The order number, which starts with OR-.");
export const item_id = z.string().describe("The id of an item of an order, from get_order.");

export const address = {
  street: text.describe("House number and street, as the customer wrote them."),
  city: text,
  postcode: text,
};
