import type { StoreConfig } from "./config.js";
import { type Store, type StoreSite, sourcePath } from "./store.js";

export { placeholdersOf, type StoreConfig, storeConfigSchema } from "./config.js";
export { type CopyContext, hasRows, RowError, type StartingRows, type Store, type StoreCopy } from "./store.js";

async function openModule(file: string, site: StoreSite): Promise<Store> {
  const make = await site.load(file);
  const store: Partial<Store> | undefined = typeof make === "function" ? await make() : undefined;
  if (store?.seed && store.open && store.close) return store as Store;
  throw site.error("module", "Its default export must be a function that returns a Store, with seed, open and close.");
}

/** Reads a store's schema or source. Each kind, with its driver, is imported only when a scenario names it. */
export async function openStore(config: StoreConfig, site: StoreSite): Promise<Store> {
  switch (config.kind) {
    case "sqlite":
      return (await import("./sqlite/store.js")).openSqlite(config, site);
    case "postgres":
      return (await import("./postgres/store.js")).openPostgres(config, site);
    case "files":
      return (await import("./files.js")).openFiles(config, site);
    case "command":
      return (await import("./command.js")).openCommand(config, site);
    case "module":
      return openModule(sourcePath(site, "module", config.module, "file"), site);
  }
}
export { snapshotCopy } from "./mcp-snapshot.js";
export { memoryCopy } from "./memory.js";
export { effectsBetween } from "./store.js";
