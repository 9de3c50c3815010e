import { spawn } from "node:child_process";
import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { bikes, type Edits, edit, scratch } from "../scratch.js";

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

/** Its tool `pay` answers with the arguments that it got. */
export function echoing(): string {
  const pay = `defineTool({ name: "pay", description: "Echoes.", run: (input) => input,
    input: z.object({ any: z.unknown().optional(), number: z.number().optional(), text: z.string().optional() }) })`;
  return bikes({ "tools.ts": [["export default [", `export default [${pay}, `]] });
}

export function started(...args: string[]) {
  const child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  return child;
}

export const rpc = (args: string) =>
  `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"pay","arguments":${args}}}`;
