import { fileURLToPath } from "node:url";
import { writeFolder } from "../scratch.js";

export const SERVER = fileURLToPath(new URL("bank.mjs", import.meta.url));

/** One double stands for both. */
export const [ADA, BOB] = ["1234567890123456789", "1234567890123456790"];
export const AMOUNT = "0.123456789012345678901";
export const PAYMENT = "7000000000000000001";

/** JSON text, so that no helper's `JSON.stringify` touches it. */
export const paying = (account: string) => `{"account":${account},"amount":${AMOUNT}}`;

/** The task `written` has an expectation, and `derived` takes its solution's. */
export function bank(reach: object = { command: [process.execPath, SERVER] }, files = {}): string {
  const solution = `solution: [{ tool: pay, arguments: { account: ${ADA}, amount: ${AMOUNT} } }]`;
  return writeFolder({
    "scenario.yaml": `name: bank
version: 1
servers: { bank: ${JSON.stringify({ ...reach, setup: "load", snapshot: "dump" })} }
tables: { accounts: { key: id }, payments: { key: id, generated: true } }
state: { accounts: [{ id: !!int ${ADA} }, { id: !!int ${BOB} }] }`,
    "tasks/written.yaml": `request: Pay Ada.
expect: { created: { payments: [{ account: ${ADA}, amount: ${AMOUNT} }] } }
${solution}`,
    "tasks/derived.yaml": `request: Pay Ada.\n${solution}`,
    ...files,
  });
}
