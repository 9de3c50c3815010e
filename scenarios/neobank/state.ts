// The base state: the rows that every task starts with, before it adds its own.

import { Random } from "afterstate";
import { Account } from "./records.ts";

const CUSTOMER_COUNT = 300;

const random = new Random("neobank");
const state: Record<string, object[]> = {};

for (let count = 0; count < CUSTOMER_COUNT; count++) {
  new Account(random, ({ name }, row) => {
    state[name] ??= [];
    state[name].push(row);
  });
}

export default state;
