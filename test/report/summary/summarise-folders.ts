import { RunResults, type Summary, summarise } from "../../../src/report/index.js";

/** Reads the runs in these folders, and summarises them together. */
export async function summariseFolders(dirs: readonly string[]): Promise<Summary> {
  return summarise(await Promise.all(dirs.map((dir) => RunResults.read(dir))));
}
