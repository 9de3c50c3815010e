// Detects a server or store that shares its state between episodes, which would give concurrent episodes wrong
// verdicts.
import { type Backend, hasSnapshot } from "../backends/index.js";
import { Episode, playSolution } from "../episode/index.js";
import { InputError } from "../errors/index.js";
import { changesNothing, changesOf, UNCHANGED } from "../grading/index.js";
import { FolderScenario, type FolderTask, type Scenario } from "../scenario/index.js";
import type { Flaw } from "./problem.js";

/** The probe considers the first MAX_TASKS_READ tasks of each split, and plays at most MAX_TASKS_PLAYED of them all. */
const MAX_TASKS_READ = 20;
const MAX_TASKS_PLAYED = 5;

/** A server or store that manages its own state. afterstate doesn't copy that state, so it can't assume isolation. */
interface StateOwner {
  readonly kind: "server" | "store";
  readonly name: string;
  holds(table: string): boolean;
}

function stateOwnersOf({ parts: { config, stores } }: FolderScenario): StateOwner[] {
  const servers = Object.entries(config.servers).filter(([, server]) => hasSnapshot(server));
  const customStores = Object.entries(config.stores).filter(([, { kind }]) => kind === "command" || kind === "module");
  return [
    ...customStores.map(
      ([name]): StateOwner => ({ kind: "store", name, holds: (table) => stores.storeOf(table) === name }),
    ),
    ...servers.map(
      ([name, { owns }]): StateOwner => ({
        kind: "server",
        name,
        holds: (table) => owns?.includes(table) ?? !stores.storeOf(table),
      }),
    ),
  ];
}

export const mayShareState = (scenario: FolderScenario): boolean => stateOwnersOf(scenario).length > 0;

/**
 * Chooses tasks that write something: first those whose solutions write, then those that have rows of their own, since
 * loading those rows at the start is also a write.
 */
function writingTasks({ catalog }: FolderScenario): FolderTask[] {
  const tasks = catalog.splits.flatMap((split) =>
    Array.from(
      { length: Math.min(catalog.size(split), MAX_TASKS_READ) },
      (_, at) => catalog.get(catalog.uidAt(split, at)) ?? [],
    ).flat(),
  );
  const writes = (task: FolderTask): boolean => task.solve !== undefined && !task.expectation?.every(changesNothing);
  const hasRows = ({ state }: FolderTask): boolean => state.snapshot.overlays.size > 0;
  return [...tasks.filter(writes), ...tasks.filter((task) => !writes(task) && hasRows(task))].slice(
    0,
    MAX_TASKS_PLAYED,
  );
}

/** Plays writing tasks beside an idle backend, and returns the first table in which the idle one sees a change. */
async function leakingTable(
  scenario: FolderScenario,
  idle: Backend,
  owners: StateOwner[],
): Promise<string | undefined> {
  const changedTables = async (): Promise<string[]> =>
    changesOf(await idle.effects(), scenario.parts.specs).list.map(({ effect }) => effect.table);
  // A table that changes without any writer, such as a log of calls, is no evidence of sharing.
  const selfChanging = await changedTables();
  let leak: string | undefined;
  const lookForLeak = async (): Promise<void> => {
    leak ??= (await changedTables()).find((table) => !selfChanging.includes(table));
  };
  let untried = owners;
  for (const task of writingTasks(scenario)) {
    const plain = { ...task, expectation: [UNCHANGED], needsJudge: false };
    const episode = await Episode.start(scenario, plain, { id: "shared-state" });
    // Look before each step, because a server may clear its state when the writer's session ends.
    if (task.solve) await playSolution(episode, plain, "reference", { beforeStep: lookForLeak });
    else await lookForLeak().finally(() => episode.abandon());
    untried = untried.filter(({ holds }) => !episode.record?.effects.some(({ table }) => holds(table)));
    if (leak !== undefined || untried.length === 0) break;
  }
  return leak;
}

const ADVICE = {
  server:
    'Keep its data in a store, under "stores". Or give each episode its own: put $episode in a header or the url, or $scratch in a path. ' +
    'Or write "exclusive: true" on the server, which plays its episodes one at a time.',
  store:
    'Give each episode its own state, by $episode or the store\'s path. Or write "exclusive: true" on its server, which plays episodes one at a time.',
};

/**
 * Opens two episodes, writes in one, and looks for the change in the other. If a server fails, this reports nothing and
 * leaves the failure to the code that plays the tasks.
 */
export async function sharedStateFlaw(scenario: FolderScenario): Promise<Flaw | undefined> {
  const owners = stateOwnersOf(scenario);
  if (scenario.exclusive || owners.length === 0) return undefined;
  let idle: Backend | undefined;
  let table: string | undefined;
  try {
    idle = await scenario.openBackend(scenario.parts.state);
    table = await leakingTable(scenario, idle, owners);
  } catch {
    return undefined;
  } finally {
    await idle?.close();
  }
  if (table === undefined) return undefined;
  const { kind, name } = owners.find(({ holds }) => holds(table)) ?? (owners[0] as StateOwner);
  const seen = `The ${kind} "${name}" shares its state between episodes: a write in one changed "${table}" in another.`;
  return {
    code: "shared_state",
    message: `${seen} Episodes that run at once would get wrong verdicts. ${ADVICE[kind]}`,
  };
}

/** Throws `InputError` if a scenario shares state. Call it before playing episodes concurrently. */
export async function refuseSharedState(scenarios: readonly Scenario[]): Promise<void> {
  for (const scenario of scenarios) {
    if (!(scenario instanceof FolderScenario)) continue;
    const flaw = await sharedStateFlaw(scenario);
    if (flaw) throw new InputError("shared_state", flaw.message, { file: scenario.parts.file });
  }
}
