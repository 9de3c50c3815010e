// Validates the keys `servers` and `stores` of scenario.yaml, before any server is started.
import {
  fillArguments,
  hasSnapshot,
  missingPlaceholderMessage,
  placeholdersIn,
  type ServerConfig,
  setupCalls,
  snapshotCalls,
} from "../../backends/index.js";
import { didYouMean, messageOf, type ValuePath } from "../../errors/index.js";
import type { ValueSource } from "../../files/index.js";
import { placeholdersOf } from "../../stores/index.js";
import type { ScenarioFile } from "../format/scenario-file.js";
import type { ScenarioStores } from "./scenario-stores.js";

/**
 * Checks that, when there are several backends, each table has one owner. Otherwise a change could be counted twice or
 * missed.
 */
function checkOwners({ servers, tools }: ScenarioFile, source: ValueSource, stores: ScenarioStores): void {
  const stateful = Object.entries(servers).filter(([, server]) => hasSnapshot(server));
  const unlisted = [...stores.byName].filter(([, store]) => !store.tables).map(([name]) => ["stores", name]);
  const [first] = [...stateful.flatMap(([name, { owns }]) => (owns ? [] : [["servers", name]])), ...unlisted];
  if (first && stateful.length + unlisted.length + (tools ? 1 : 0) > 1) {
    throw source.error(first, 'The scenario has several backends. List this one\'s tables under "owns".');
  }
  const owners = new Map<string, string>();
  for (const [name, { owns = [] }] of stateful) {
    for (const table of owns) {
      const other = owners.get(table) ?? stores.storeOf(table);
      if (other) throw source.error(["servers", name, "owns"], `${other} owns "${table}" too. Keep one owner.`);
      owners.set(table, name);
    }
  }
}

/**
 * Throws if the text has an unknown placeholder, and otherwise returns it. Any placeholder of a `command` or `module`
 * store is accepted, because those stores name theirs only at run time.
 */
function checkPlaceholders(text: string, { stores }: ScenarioFile, hasScratch: boolean): string {
  const ofStores = Object.entries(stores).flatMap(([name, store]) =>
    placeholdersOf(store).map((key) => `store.${name}.${key}`),
  );
  const known = ["episode", "now", "shared", ...(hasScratch ? ["scratch"] : []), ...ofStores];
  for (const name of placeholdersIn(text)) {
    const [, store = "", key] = name.split(".");
    const isDynamic = key && ["command", "module"].includes(stores[store]?.kind ?? "");
    if (!known.includes(name) && !isDynamic) throw new Error(missingPlaceholderMessage(name, known));
  }
  return text;
}

/** The strings under the given keys of an entry, each with its path. */
function textsOf(entry: object, keys: readonly string[]): [ValuePath, string][] {
  return Object.entries(entry).flatMap(([key, value]): [ValuePath, string][] => {
    if (!keys.includes(key) || value === undefined) return [];
    if (typeof value !== "object") return [[[key], String(value)]];
    return Object.entries(value).map(([inner, text]) => [
      [key, Array.isArray(value) ? Number(inner) : inner],
      String(text),
    ]);
  });
}

/** The keys of a server whose placeholders are filled in before it starts. */
const START_KEYS = ["command", "env", "cwd", "url", "headers"];

function checkServer(
  name: string,
  server: ServerConfig,
  config: ScenarioFile,
  source: ValueSource,
  tables: readonly string[],
): void {
  const checkAt = (path: ValuePath, check: () => unknown): void => {
    try {
      check();
    } catch (error) {
      throw source.error(["servers", name, ...path], messageOf(error));
    }
  };
  if (server.snapshot === undefined && Object.keys(config.stores).length === 0) {
    throw source.error(
      ["servers", name, "snapshot"],
      "Name the tool that returns the server's tables, or write `snapshot: false` if it keeps no state. " +
        'If it keeps them in a database or a folder, declare that under "stores".',
    );
  }
  // A server would get no rows for a misspelt table, so its tasks would start in an empty world.
  for (const [index, table] of (server.owns ?? []).entries()) {
    if (tables.includes(table)) continue;
    const fix = `${didYouMean(table, tables)} If the name is right, declare it under "tables".`;
    throw source.error(["servers", name, "owns", index], `There is no table "${table}".${fix}`);
  }
  const fill = (text: string): string => checkPlaceholders(text, config, server.command !== undefined);
  for (const [path, text] of textsOf(server, START_KEYS)) {
    checkAt(path, () => fill(text));
    const needsTask = placeholdersIn(text).find((each) => {
      const [, store = "", key] = each.split(".");
      return each === "now" || (config.stores[store]?.kind === "command" && key !== "path");
    });
    if (server.warm && needsTask) {
      throw source.error(
        ["servers", name, "warm"],
        `$${needsTask} is not known until there is a task. Remove it, or "warm".`,
      );
    }
  }
  const state = Object.fromEntries((server.owns ?? tables).map((table) => [table, []]));
  for (const [key, calls] of Object.entries({ setup: setupCalls(server), snapshot: snapshotCalls(server) })) {
    for (const [index, call] of calls.entries()) {
      const place = key === "snapshot" && !Array.isArray(server.snapshot) ? [] : [index];
      checkAt([key, ...place, "arguments"], () => fillArguments(call.arguments ?? {}, { state, fill }));
    }
  }
}

/** Checks the placeholders in the stores' commands, and that some server uses each store. */
function checkStores(config: ScenarioFile, source: ValueSource): void {
  const { stores, servers } = config;
  const used = placeholdersIn(JSON.stringify([servers, stores]));
  for (const [name, store] of Object.entries(stores)) {
    if (Object.keys(servers).length === 0) {
      throw source.error(["stores", name], 'A store is for a server to work on. Add one under "servers".');
    }
    for (const [path, text] of store.kind === "command" ? textsOf(store, ["load", "snapshot", "close", "env"]) : []) {
      try {
        checkPlaceholders(text, config, false);
      } catch (error) {
        throw source.error(["stores", name, ...path], messageOf(error));
      }
    }
    // If no server is told where the episode's copy is, they all write somewhere else, and grading sees no change.
    if (
      store.kind !== "command" &&
      store.kind !== "module" &&
      !used.some((each) => each.startsWith(`store.${name}.`))
    ) {
      const placeholder = `$store.${name}.${placeholdersOf(store)[0]}`;
      throw source.error(
        ["stores", name],
        `No server is told where its copy is. Put ${placeholder} in a server's "command" or "env".`,
      );
    }
  }
}

/** Throws for the first mistake in `servers` or `stores`. `tables` names every table that is declared or has rows. */
export function checkServers(
  config: ScenarioFile,
  source: ValueSource,
  tables: readonly string[],
  stores: ScenarioStores,
): void {
  checkOwners(config, source, stores);
  for (const [name, server] of Object.entries(config.servers))
    checkServer(name, server, config, source, [...new Set(tables)]);
  checkStores(config, source);
}
