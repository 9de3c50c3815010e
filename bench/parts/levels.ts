// The make-up of each level's tasks: their size, and whether memorising or guessing could solve them.
import { getEncoding } from "js-tiktoken";
import { Episode, type EpisodeRecord, playSolution } from "../../src/episode/index.js";
import {
  builtinNames,
  type FolderScenario,
  type FolderTask,
  levelsOf,
  loadScenario,
  tasksInScope,
  uidsOf,
} from "../../src/scenario/index.js";
import type { Row } from "../../src/world/index.js";
import { median, printTable } from "../rig/results.js";

export const NAMES = process.env.BENCH_SCENARIOS?.split(",") ?? builtinNames();
export const TOP_LEVEL = 5;
export const SEEDS = 200;
const TRAINING_SEEDS = 2000;

export function* tasksOf(
  scenario: FolderScenario,
  level: number,
  split: "train" | "test",
  count?: number,
): Generator<FolderTask> {
  for (const uid of uidsOf(tasksInScope(scenario, { level }), split, 0, count))
    yield scenario.catalog.get(uid) as FolderTask;
}

export async function playSolved(
  scenario: FolderScenario,
  task: FolderTask,
): Promise<{ episode: Episode; record: EpisodeRecord }> {
  const episode = await Episode.start(scenario, task, { id: "bench" });
  await playSolution(episode, task);
  if (episode.record?.verdict !== "pass") throw new Error(`The solver did not pass ${task.uid}.`);
  return { episode, record: episode.record };
}

/** A task's expected writes as text, with only their categorical values: no ids, amounts, dates, names or free text. */
function decisionOf({ expectation = [] }: FolderTask): string {
  const isCategory = (value: unknown): boolean =>
    typeof value === "boolean" || (typeof value === "string" && /^[a-z_]+$/.test(value));
  const writes = expectation
    .slice(0, 1)
    .flatMap((outcome) =>
      (["created", "updated", "deleted"] as const).flatMap((kind) =>
        Object.entries(outcome[kind]).flatMap(([table, rows]) =>
          rows.map(
            (row) =>
              `${kind} ${table} ${Object.entries(row ?? {}).filter(([, value]) => kind !== "deleted" && isCategory(value))}`,
          ),
        ),
      ),
    );
  return writes.sort().join(";");
}

/** The chance of finding the user among their namesakes by picking the one with the most records, and at random. */
function namesakeChances({ state, conduct }: FolderTask): [richest: number, random: number] | undefined {
  const rows = [...state.snapshot.overlays.values()].flatMap((overlay) =>
    [...overlay.values()].filter((row) => row !== null),
  );
  const checked = Object.values(conduct?.rules.require?.[0]?.arguments ?? {});
  const caller = rows.find((row) => row.name && checked.includes(row.id));
  const namesakes = rows.filter(
    (row) => row.name === caller?.name && Object.keys(row).join() === Object.keys(caller ?? {}).join(),
  );
  if (!caller || namesakes.length < 2) return undefined;
  const recordsOf = (person: Row): number => {
    const owned = new Set([person]);
    for (const { id } of owned) for (const row of rows) if (id && Object.values(row).includes(id)) owned.add(row);
    return owned.size;
  };
  const counts = namesakes.map(recordsOf);
  const richest = namesakes.filter((_, index) => counts[index] === Math.max(...counts));
  return [richest.includes(caller) ? 1 / richest.length : 0, 1 / namesakes.length];
}

export async function benchLevels(): Promise<void> {
  const tokenizer = getEncoding("o200k_base");
  const rows: (string | number)[][] = [];
  const top: (string | number)[][] = [];
  for (const name of NAMES) {
    const scenario = await loadScenario(name);
    for (const level of levelsOf(scenario)) {
      const figures: number[][] = [];
      for (const task of tasksOf(scenario, level, "train", SEEDS / 4)) {
        const { episode, record } = await playSolved(scenario, task);
        const said = record.transcript.map((each) =>
          each.role === "calls"
            ? JSON.stringify(each.calls.map(({ name, arguments: args }) => [name, args]))
            : each.role === "tool"
              ? each.content
              : each.text,
        );
        const tokens = tokenizer.encode(
          [...episode.prompt(), JSON.stringify(episode.opening?.tools), ...said].join("\n"),
        ).length;
        const documents = level ? (task.policy?.drawn.library(task.policy.language).all().length ?? 0) : 1;
        figures.push([documents, record.effects.length, record.turns, tokens]);
      }
      rows.push([name, level, ...[0, 1, 2, 3].map((column) => median(figures.map((each) => each[column] as number)))]);
    }
    const seen = new Set<string>();
    const chances: [number, number][] = [];
    for (const task of tasksOf(scenario, TOP_LEVEL, "train", TRAINING_SEEDS)) {
      seen.add(decisionOf(task));
      const chance = namesakeChances(task);
      if (chance) chances.push(chance);
    }
    const tests = [...tasksOf(scenario, TOP_LEVEL, "test")];
    const percent = (shares: readonly number[]): number =>
      (100 * shares.reduce((sum, share) => sum + share, 0)) / shares.length;
    const repeated = percent(tests.map((task) => Number(seen.has(decisionOf(task)))));
    top.push([
      name,
      repeated,
      chances.length,
      percent(chances.map(([richest]) => richest)),
      percent(chances.map(([, random]) => random)),
    ]);
  }
  printTable(
    "Medians of the reference solution's episodes",
    ["Scenario", "Level", "Documents", "Effects", "Turns", "Tokens"],
    rows,
  );
  const head = [
    "Scenario",
    "% of test decisions seen in training",
    "Tasks with namesakes",
    "% by richest namesake",
    "% by chance",
  ];
  printTable(`Level ${TOP_LEVEL}, over ${TRAINING_SEEDS} training seeds`, head, top);
}
