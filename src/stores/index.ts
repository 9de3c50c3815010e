// Stores hold a scenario's state apart from its tools: in a database, in a folder, or behind the author's own commands.
// Each episode gets its own copy, from which its effects are read.
import type { StoreConfig } from "./config.js";
import { type Store, type StoreContext, sourcePath } from "./store.js";

export { placeholdersOf, type StoreConfig, storeConfigSchema } from "./config.js";
export { snapshotCopy } from "./mcp-snapshot.js";
export { memoryCopy } from "./memory.js";
export {
  type CopyContext,
  effectsBetween,
  hasRows,
  RowError,
  type StartingRows,
  type Store,
  type StoreCopy,
} from "./store.js";

async function openModule(file: string, context: StoreContext): Promise<Store> {
  const make = await context.load(file);
  const store: Partial<Store> | undefined = typeof make === "function" ? await make() : undefined;
  if (store?.seed && store.open && store.close) return store as Store;
  throw context.error(
    "module",
    "Its default export must be a function that returns a Store, with seed, open and close.",
  );
}

/**
 * Opens a store, which reads its schema or source. Each kind's code and driver are imported only when a scenario uses
 * it.
 */
export async function openStore(config: StoreConfig, context: StoreContext): Promise<Store> {
  switch (config.kind) {
    case "sqlite":
      return (await import("./sqlite/store.js")).openSqlite(config, context);
    case "postgres":
      return (await import("./postgres/store.js")).openPostgres(config, context);
    case "files":
      return (await import("./files.js")).openFiles(config, context);
    case "command":
      return (await import("./command.js")).openCommand(config, context);
    case "module":
      return openModule(sourcePath(context, "module", config.module, "file"), context);
  }
}
