import { InputError } from "../../errors/index.js";
import { readText } from "../../files/index.js";
import { Framework, frameworkPython } from "./bridge/framework.js";
import { ServerLauncher } from "./bridge/server-launcher.js";
import { checkedServerEntry, inspectInstallation } from "./data/installation.js";
import { type DataLayout, layoutOf } from "./data/layout.js";
import { provenanceOf, sourceHashesOf } from "./data/provenance.js";
import { loadTasks, type ThinkingBoxTask } from "./data/tasks.js";
import { ServerPool } from "./episode/server-pool.js";
import type { ThinkingBoxOptions } from "./options.js";
import { embeddedSearch, type SearchService, typesenseSearch } from "./search/search.js";

export interface LoadedInstallation {
  readonly layout: DataLayout;
  readonly tasks: readonly [ThinkingBoxTask, ...ThinkingBoxTask[]];
  readonly provenance: ReturnType<typeof provenanceOf>;
  readonly search: SearchService;
  readonly pool: ServerPool;
}

/**
 * The variables that `servers.yaml` refers to as `{env[NAME]}`. They must be passed on, since the bridge inherits only
 * a short, fixed list of the operator's variables.
 */
function variablesNamedIn(file: string | null): string[] {
  return file ? (readText(file).match(/(?<=\{env\[)\w+(?=\]\})/g) ?? []) : [];
}

/** Checks an installation and loads its tasks. Servers start when they are first needed. */
export async function loadInstallation(options: ThinkingBoxOptions): Promise<LoadedInstallation> {
  const layout = layoutOf(options);
  const { typesenseUrl, fork = process.platform !== "win32" } = options;
  const typesense = typesenseUrl ? typesenseSearch(typesenseUrl, process.env.TYPESENSE_API_KEY) : undefined;
  const python = frameworkPython(options.python ?? "python3", layout.root, variablesNamedIn(layout.serversFile));
  const framework = new Framework(python);
  try {
    const installation = await inspectInstallation(framework, python, layout);
    const sources = sourceHashesOf(layout, installation);
    const [first, ...rest] = await loadTasks(python, layout, Object.values(sources), options.cacheFolder);
    if (!first) throw new InputError("no_tasks", "This holds no task.", { file: layout.selection.path });
    const tasks = [first, ...rest] as const;
    const names = [...new Set(tasks.flatMap((task) => task.servers))];
    const configs = new Map(names.map((name) => [name, checkedServerEntry(name, installation, python, layout)]));
    const uids = tasks.map(({ uid }) => uid);
    const provenance = provenanceOf({ options, layout, installation, sources, uids, servers: [...configs.values()] });
    const search = typesense ?? (await embeddedSearch());
    const pythonWithSearch = { ...python, env: { ...python.env, ...search.env } };
    const servers = [...configs].map(([name, config]) => new ServerLauncher(name, config, pythonWithSearch, fork));
    return { layout, tasks, provenance, search, pool: new ServerPool(framework, servers, search) };
  } catch (error) {
    await framework.close();
    throw error;
  }
}
