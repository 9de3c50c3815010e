import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type Edits, edit, scratch } from "../scratch.js";

const FOLDER = fileURLToPath(new URL("bank", import.meta.url));
export const SERVER = `${FOLDER}/server.mjs`;

/** One double stands for both. */
export const [ADA, BOB] = ["1234567890123456789", "1234567890123456790"];
export const AMOUNT = "0.123456789012345678901";
export const PAYMENT = "7000000000000000001";

/** JSON text, so that no helper's `JSON.stringify` touches it. */
export const paying = (account: string) => `{"account":${account},"amount":${AMOUNT}}`;

/** A copy of the scenario, edited. With a `url` it reaches a server that is running. */
export function bank(url?: string, edits: Edits = {}): string {
  const folder = scratch({}, "bank");
  cpSync(FOLDER, folder, { recursive: true });
  if (url) edit(folder, { "scenario.yaml": [["command: [node, server.mjs]", `url: ${url}`]] });
  return edit(folder, edits);
}
