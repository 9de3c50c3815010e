import { fillArguments } from "../backends/mcp/placeholders.js";
import { type ServerConfig, setupCalls, snapshotCalls } from "../backends/mcp/server-config.js";
import { didYouMean } from "../errors/nearest.js";
import { messageOf } from "../errors/stage-error.js";
import type { Source } from "../files/yaml-file.js";
import type { ScenarioFile } from "./scenario-file.js";

/** With several backends, each server says which tables are its own, so that no change counts twice or not at all. */
function checkOwners({ servers, tools }: ScenarioFile, source: Source): void {
  const stateful = Object.entries(servers).filter(([, server]) => server.snapshot !== false);
  const owners = new Map<string, string>();
  for (const [name, { owns }] of stateful) {
    if (!owns && stateful.length + (tools ? 1 : 0) > 1) {
      throw source.error(["servers", name], 'The scenario has several backends. List this one\'s tables under "owns".');
    }
    for (const table of owns ?? []) {
      if (owners.has(table))
        throw source.error(["servers", name, "owns"], `${owners.get(table)} owns "${table}" too. Keep one owner.`);
      owners.set(table, name);
    }
  }
}

/** A server gets no rows for a misspelt table, and its tasks would start in an empty world. */
function checkTableNames(name: string, server: ServerConfig, source: Source, tables: readonly string[]): void {
  for (const [index, table] of (server.owns ?? []).entries()) {
    if (tables.includes(table)) continue;
    const fix = `${didYouMean(table, tables)} If the name is right, declare it under "tables".`;
    throw source.error(["servers", name, "owns", index], `There is no table "${table}".${fix}`);
  }
  const state = Object.fromEntries((server.owns ?? tables).map((table) => [table, []]));
  for (const [key, calls] of Object.entries({ setup: setupCalls(server), snapshot: snapshotCalls(server) })) {
    for (const [index, call] of calls.entries()) {
      try {
        fillArguments(call.arguments ?? {}, { state, scratch: server.command && "" });
      } catch (error) {
        const at = key === "snapshot" && !Array.isArray(server.snapshot) ? [] : [index];
        throw source.error(["servers", name, key, ...at, "arguments"], messageOf(error));
      }
    }
  }
}

/** Refuses what is wrong with `servers` before any of them starts. `tables` are those declared or given rows. */
export function checkServers(config: ScenarioFile, source: Source, tables: readonly string[]): void {
  checkOwners(config, source);
  for (const [name, server] of Object.entries(config.servers))
    checkTableNames(name, server, source, [...new Set(tables)]);
}
