import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../../../errors/index.js";
import { readYamlAs } from "../../../files/index.js";
import type { ThinkingBoxOptions } from "../options.js";
import { RELEASE } from "./release.js";

/** The tasks to load: those of a test list, or all in a test file or folder. */
type TaskSelection = { readonly path: string; readonly uids: readonly string[] | null };

/** Where the parts of a clone of thinkingbox-data are, and which agent file and tasks are chosen. */
export interface DataLayout {
  readonly root: string;
  readonly dataset: string;
  readonly agent: string;
  readonly serversFile: string | null;
  readonly selection: TaskSelection;
}

const DATASET_FOLDERS = ["agent", "scenario", "test_case"];
const testListSchema = z.array(z.string().regex(/^[^:]+:[^:]+$/, "Write each task as file.py:test_name.")).min(1);

function requirePath(path: string, what: string): string {
  if (existsSync(path)) return resolve(path);
  throw new InputError("bad_thinkingbox_data", `There is no such ${what}.`, { file: path });
}

function datasetIn(data: string): string {
  const folder = requirePath(data, "folder. Give --thinkingbox-data a clone of thinkingbox-data");
  const dataset = existsSync(join(folder, "dataset")) ? join(folder, "dataset") : folder;
  const missing = DATASET_FOLDERS.filter((name) => !existsSync(join(dataset, name)));
  if (missing.length === 0) return dataset;
  const problem = `This is not ThinkingBox data: it lacks ${missing.map((name) => `dataset/${name}`).join(", ")}.`;
  throw new InputError("bad_thinkingbox_data", `${problem} Give a clone of thinkingbox-data.`, { file: folder });
}

function selectionOf(path: string): TaskSelection {
  if (!/\.(ya?ml|json)$/i.test(path)) return { path, uids: null };
  const [uids, yaml] = readYamlAs(path, testListSchema);
  const repeat = uids.findIndex((uid, index) => uids.indexOf(uid) !== index);
  if (repeat >= 0) throw yaml.error([repeat], `${uids[repeat]} is listed twice. Use --repeat to run a task again.`);
  return { path, uids };
}

/** Finds the parts of a data folder, given as its root or as its `dataset/`. */
export function layoutOf({ data, agent = RELEASE.agent, testList, servers }: ThinkingBoxOptions): DataLayout {
  const dataset = datasetIn(data);
  const root = dirname(dataset);
  requirePath(join(dataset, "agent", `${agent}.yaml`), "agent file. Check --thinkingbox-agent");
  const tests = testList ?? [join(root, RELEASE.testList)].find(existsSync) ?? join(dataset, "test_case");
  const serversFile = servers ?? [join(root, "servers", "servers.yaml")].find(existsSync);
  return {
    root,
    dataset,
    agent,
    serversFile: serversFile === undefined ? null : requirePath(serversFile, "file. Check --thinkingbox-servers"),
    selection: selectionOf(requirePath(tests, "file or folder. Check --test-list")),
  };
}
