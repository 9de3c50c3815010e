import { InputError } from "../../errors/index.js";
import { readText } from "../../files/index.js";
import { Framework, frameworkPython } from "./bridge/framework.js";
import { Server } from "./bridge/servers.js";
import { inspect, serverConfig } from "./data/installation.js";
import { type Layout, layoutOf } from "./data/layout.js";
import { provenanceOf, sourcesOf } from "./data/provenance.js";
import { loadTasks, type ThinkingBoxTask } from "./data/tasks.js";
import type { ThinkingBoxOptions } from "./options.js";
import { embeddedSearch, type Search, typesenseSearch } from "./search/search.js";
import { ServerPool } from "./session/server-pool.js";

export interface Assembly {
  readonly layout: Layout;
  readonly tasks: readonly [ThinkingBoxTask, ...ThinkingBoxTask[]];
  readonly provenance: ReturnType<typeof provenanceOf>;
  readonly search: Search;
  readonly pool: ServerPool;
}

/** The variables that `servers.yaml` asks for as `{env[NAME]}`. No others of the operator's reach the bridge. */
function variablesNamedIn(file: string | null): string[] {
  return file ? (readText(file).match(/(?<=\{env\[)\w+(?=\]\})/g) ?? []) : [];
}

/** Checks an installation and loads its tasks. Servers start when they are first needed. */
export async function assemble(options: ThinkingBoxOptions): Promise<Assembly> {
  const layout = layoutOf(options);
  const { typesenseUrl, fork = process.platform !== "win32" } = options;
  const typesense = typesenseUrl ? typesenseSearch(typesenseUrl, process.env.TYPESENSE_API_KEY) : undefined;
  const python = frameworkPython(options.python ?? "python3", layout.root, variablesNamedIn(layout.serversFile));
  const framework = new Framework(python);
  try {
    const installation = await inspect(framework, python, layout);
    const sources = sourcesOf(layout, installation);
    const [first, ...rest] = await loadTasks(python, layout, Object.values(sources), options.cacheFolder);
    if (!first) throw new InputError("no_tasks", "This holds no task.", { file: layout.selection.path });
    const tasks = [first, ...rest] as const;
    const names = [...new Set(tasks.flatMap((task) => task.servers))];
    const configs = new Map(names.map((name) => [name, serverConfig(name, installation, python, layout)]));
    const uids = tasks.map(({ uid }) => uid);
    const provenance = provenanceOf({ options, layout, installation, sources, uids, servers: [...configs.values()] });
    const search = typesense ?? (await embeddedSearch());
    const searching = { ...python, env: { ...python.env, ...search.env } };
    const servers = [...configs].map(([name, config]) => new Server(name, config, searching, fork));
    return { layout, tasks, provenance, search, pool: new ServerPool(framework, servers, search) };
  } catch (error) {
    await framework.close();
    throw error;
  }
}
