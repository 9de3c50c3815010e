import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Edits, scratch } from "../scratch.js";

export const TABLES = `  patients: { key: id, generated: true }
  visits: { key: id, generated: true, references: { patient_id: patients } }`;

/** Writes a scratch scenario whose server is clinic.mjs with these quirks, and returns its folder. */
export function clinic(quirks: string[], files: Edits = {}, tables = TABLES): string {
  const yaml = `name: clinic
version: 1
servers:
  app: { command: ${JSON.stringify(["node", "clinic.mjs", ...quirks])}, setup: load, snapshot: dump }
tables:
${tables}
state:
  patients: [{ id: 1, name: Ada }]
`;
  return scratch({ "scenario.yaml": yaml, "clinic.mjs": readFileSync("test/authoring/clinic.mjs"), ...files });
}

/** How often the scenario's server has been started. */
export const startsIn = (folder: string): number => readFileSync(join(folder, "starts.log")).length;
