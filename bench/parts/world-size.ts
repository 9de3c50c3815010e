// Whether reset, fork and grading get slower when the world has ten times as many rows.
import { Episode, playSolution } from "../../src/episode/index.js";
import { allTables, type FolderTask, loadScenario } from "../../src/scenario/index.js";
import { baseSnapshot } from "../../src/world/index.js";
import { medians, printTable } from "../rig/results.js";

const BATCH = 5000;

/** The mean time of `act`, over a batch of inputs that `prepare` makes beforehand. */
async function measureMicroseconds<Ready>(
  prepare: () => Promise<Ready>,
  act: (ready: Ready) => unknown,
): Promise<number> {
  const batch: Ready[] = [];
  while (batch.length < BATCH) batch.push(await prepare());
  const began = performance.now();
  for (const ready of batch) await act(ready);
  return ((performance.now() - began) * 1000) / BATCH;
}

export async function benchWorldSize(): Promise<void> {
  const travel = await loadScenario("travel");
  const small = travel.catalog.get("travel:t5") as FolderTask;
  // Nine more copies of every row of every table, bookings too, in places that no search reaches.
  const tables = Object.entries(allTables(small.state)).map(([name, rows]) => {
    const copies = Array.from({ length: 9 }, (_, copy) =>
      rows.map((row) => ({ ...row, id: `${row.id}-${copy}`, from: "-", city: "-" })),
    );
    return [name, [...rows, ...copies.flat()]] as const;
  });
  const large: FolderTask = {
    ...small,
    state: { snapshot: baseSnapshot(travel.parts.specs, Object.fromEntries(tables)), keyless: {} },
  };

  const start = (task: FolderTask): Promise<Episode> => Episode.start(travel, task, { id: "bench" });
  const solved = await start(small);
  await playSolution(solved, small);
  const bookings = solved.transcript
    .flatMap((entry) => (entry.role === "calls" ? entry.calls : []))
    .filter(({ name }) => name.startsWith("book"));
  const startAndBook = async (task: FolderTask): Promise<Episode> => {
    const episode = await start(task);
    await episode.call(bookings);
    return episode;
  };
  const grade = async (episode: Episode): Promise<void> => {
    if ((await episode.finish("done")).ending?.verdict !== "pass") throw new Error("The solution did not pass.");
  };
  const operations: Record<string, (task: FolderTask) => Promise<number>> = {
    reset: (task) => measureMicroseconds(async () => task, start),
    fork: (task) =>
      measureMicroseconds(
        () => startAndBook(task),
        (episode) => episode.fork("copy"),
      ),
    grading: (task) => measureMicroseconds(() => startAndBook(task), grade),
  };
  const rows: (string | number)[][] = [];
  for (const [name, measure] of Object.entries(operations)) {
    const [once = 0, tenfold = 0] = await medians([small, large], 15, measure);
    rows.push([name, once, tenfold, tenfold / once]);
  }
  const size = tables.reduce((sum, [, all]) => sum + all.length, 0);
  printTable(
    "travel:t5 in process, in microseconds",
    ["Operation", `${size / 10} rows`, `${size} rows`, "Ratio"],
    rows,
  );
}
