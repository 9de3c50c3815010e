// The messages in test/fixtures/agent-messages are model-written and model-labelled. Each is put to a built-in task's user.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadScenario } from "../../src/scenario/index.js";
import { talk } from "./talk.js";

const catalogs = {};
for (const name of ["helpdesk", "insurance", "neobank", "retail", "travel"]) {
  catalogs[name] = (await loadScenario(name)).catalog;
}

const tasks = new Map();

function outcomeOf({ scenario, reset, before = [], message, must_contain = [], must_not_contain = [], ending }) {
  const uid = `${scenario}:${reset.split}-${reset.seed}`;
  if (!tasks.has(uid)) tasks.set(uid, catalogs[scenario].get(uid));
  const { user, request } = tasks.get(uid);
  const { text, stop } = talk(user, [...before, message], request).at(-1);
  const harms = (ending === "stays" && stop) || must_not_contain.some((part) => text.includes(part));
  const misses = (ending === "leaves" && !stop) || !must_contain.every((part) => text.includes(part));
  return { message, text, harms, misses };
}

test.each([
  ["design", 62, 0],
  ["development", 473, 10],
  ["blind-1", 150, 3],
  ["blind-2", 150, 2],
  ["blind-3", 150, 4],
  ["blind-4", 150, 9],
])(
  "of the %s set's %i messages, none drives the user off or opens a hidden fact, and at most %i are misread",
  (name, size, most) => {
    const lines = readFileSync(`test/fixtures/agent-messages/${name}.jsonl`, "utf8").trim().split("\n");
    const outcomes = lines.map((line) => outcomeOf(JSON.parse(line)));
    expect(outcomes).toHaveLength(size);
    expect(outcomes.filter(({ harms }) => harms)).toEqual([]);
    const misread = outcomes.filter(({ misses }) => misses);
    expect(misread.length, JSON.stringify(misread, undefined, 1)).toBeLessThanOrEqual(most);
  },
);
