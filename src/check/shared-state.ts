import { type Backend, hasSnapshot } from "../backends/index.js";
import { Episode, playSolution } from "../episode/index.js";
import { InputError } from "../errors/index.js";
import { changesNothing, changesOf, UNCHANGED } from "../grading/index.js";
import { FolderScenario, type FolderTask, type Scenario } from "../scenario/index.js";
import type { Flaw } from "./problem.js";

/** How many of each split's tasks are looked at, and how many of all those are played at most. */
const TASKS_READ = 20;
const TASKS_PLAYED = 5;

/** A server or a store whose state afterstate does not copy itself, and so can't vouch for. */
interface Suspect {
  readonly kind: "server" | "store";
  readonly name: string;
  holds(table: string): boolean;
}

function suspectsOf({ parts: { config, stores } }: FolderScenario): Suspect[] {
  const servers = Object.entries(config.servers).filter(([, server]) => hasSnapshot(server));
  const own = Object.entries(config.stores).filter(([, { kind }]) => kind === "command" || kind === "module");
  return [
    ...own.map(([name]): Suspect => ({ kind: "store", name, holds: (table) => stores.storeOf(table) === name })),
    ...servers.map(
      ([name, { owns }]): Suspect => ({
        kind: "server",
        name,
        holds: (table) => owns?.includes(table) ?? !stores.storeOf(table),
      }),
    ),
  ];
}

export const mayShareState = (scenario: FolderScenario): boolean => suspectsOf(scenario).length > 0;

/** Those whose solutions write come first. Starting any task is a write too, where it has rows of its own. */
function writersOf({ catalog }: FolderScenario): FolderTask[] {
  const tasks = catalog.splits.flatMap((split) =>
    Array.from(
      { length: Math.min(catalog.size(split), TASKS_READ) },
      (_, at) => catalog.get(catalog.uidAt(split, at)) ?? [],
    ).flat(),
  );
  const writes = (task: FolderTask): boolean => task.solve !== undefined && !task.expectation?.every(changesNothing);
  const hasRows = ({ state }: FolderTask): boolean => state.snapshot.overlays.size > 0;
  return [...tasks.filter(writes), ...tasks.filter((task) => !writes(task) && hasRows(task))].slice(0, TASKS_PLAYED);
}

/** The first table in which an idle episode sees what other episodes do. */
async function leakingTable(scenario: FolderScenario, idle: Backend, suspects: Suspect[]): Promise<string | undefined> {
  const changed = async (): Promise<string[]> =>
    changesOf(await idle.effects(), scenario.parts.specs).list.map(({ effect }) => effect.table);
  // A table that changes by itself, as a log of calls does, shows nothing.
  const restless = await changed();
  let leak: string | undefined;
  const look = async (): Promise<void> => {
    leak ??= (await changed()).find((table) => !restless.includes(table));
  };
  let untried = suspects;
  for (const task of writersOf(scenario)) {
    const plain = { ...task, expectation: [UNCHANGED], needsJudge: false };
    const episode = await Episode.start(scenario, plain, { id: "shared-state" });
    // It looks before each step, since a server may clear its state when the writer's session ends.
    if (task.solve) await playSolution(episode, plain, "reference", { beforeStep: look });
    else await look().finally(() => episode.abandon());
    untried = untried.filter(({ holds }) => !episode.record?.effects.some(({ table }) => holds(table)));
    if (leak !== undefined || untried.length === 0) break;
  }
  return leak;
}

const WAYS_OUT = {
  server:
    'Keep its data in a store, under "stores". Or give each episode its own: put $episode in a header or the url, or $scratch in a path. ' +
    'Or write "exclusive: true" on the server, which plays its episodes one at a time.',
  store:
    'Give each episode its own state, by $episode or the store\'s path. Or write "exclusive: true" on its server, which plays episodes one at a time.',
};

/** Writes in one of two live episodes, and looks in the other. A server that doesn't start is for others to report. */
export async function sharedStateFlaw(scenario: FolderScenario): Promise<Flaw | undefined> {
  const suspects = suspectsOf(scenario);
  if (scenario.exclusive || suspects.length === 0) return undefined;
  let idle: Backend | undefined;
  let table: string | undefined;
  try {
    idle = await scenario.openBackend(scenario.parts.state);
    table = await leakingTable(scenario, idle, suspects);
  } catch {
    return undefined;
  } finally {
    await idle?.close();
  }
  if (table === undefined) return undefined;
  const { kind, name } = suspects.find(({ holds }) => holds(table)) ?? (suspects[0] as Suspect);
  const seen = `The ${kind} "${name}" shares its state between episodes: a write in one changed "${table}" in another.`;
  return {
    code: "shared_state",
    message: `${seen} Episodes that run at once would get wrong verdicts. ${WAYS_OUT[kind]}`,
  };
}

/** For those who are about to play episodes at once. Throws `InputError`. */
export async function refuseSharedState(scenarios: readonly Scenario[]): Promise<void> {
  for (const scenario of scenarios) {
    if (!(scenario instanceof FolderScenario)) continue;
    const flaw = await sharedStateFlaw(scenario);
    if (flaw) throw new InputError("shared_state", flaw.message, { file: scenario.parts.file });
  }
}
