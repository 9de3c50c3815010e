// `npm run bench` runs everything in parts/, and `npm run bench -- calls sessions` only the parts named. This process
// generates the load.

import { cpus, totalmem } from "node:os";
import { benchAgainst } from "./parts/against.js";
import { benchCalls } from "./parts/calls.js";
import { benchEpisodes } from "./parts/episodes.js";
import { benchEvaluator } from "./parts/evaluator.js";
import { benchLevelCost } from "./parts/level-cost.js";
import { benchLevels } from "./parts/levels.js";
import { benchPythonImport } from "./parts/python-import.js";
import { benchReading } from "./parts/reading.js";
import { benchSessions } from "./parts/sessions.js";
import { benchStores } from "./parts/stores.js";
import { benchWorkers } from "./parts/workers.js";
import { benchWorldSize } from "./parts/world-size.js";

const PARTS = new Map([
  ["calls", benchCalls],
  ["sessions", benchSessions],
  ["world-size", benchWorldSize],
  ["stores", benchStores],
  ["episodes", benchEpisodes],
  ["against", benchAgainst],
  ["levels", benchLevels],
  ["level-cost", benchLevelCost],
  ["workers", benchWorkers],
  ["eval", benchEvaluator],
  ["reading", benchReading],
  ["import", benchPythonImport],
]);

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !PARTS.has(name));
if (unknown) {
  console.error(`There is no part "${unknown}". Choose from: ${[...PARTS.keys()].join(", ")}.`);
  process.exit(2);
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
for (const name of asked.length ? asked : PARTS.keys()) await PARTS.get(name)?.();
