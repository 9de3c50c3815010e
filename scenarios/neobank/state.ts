import { Random } from "afterstate";
import { Account } from "./records.ts";

const CUSTOMERS = 300;

const random = new Random("neobank");
const state: Record<string, object[]> = {};

for (let count = 0; count < CUSTOMERS; count++) {
  new Account(random, ({ name }, row) => {
    state[name] ??= [];
    state[name].push(row);
  });
}

export default state;
