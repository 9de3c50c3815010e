import { didYouMean } from "../../errors/nearest.js";
import { messageOf, StageError } from "../../errors/stage-error.js";
import { diffTables } from "../../world/diff-tables.js";
import type { Row, TableSpecs, Tables } from "../../world/table-spec.js";
import type { Backend, ToolSpec } from "../backend.js";
import { agentCalls } from "./agent-calls.js";
import type { ToolResult } from "./client/tool-result.js";
import { fillArguments } from "./placeholders.js";
import { type ReachedServer, reachServer } from "./reach-server.js";
import { type ServerConfig, setupCalls, snapshotCalls, type TrustedCall } from "./server-config.js";
import { snapshotTables } from "./snapshot.js";

export interface McpBackendOptions {
  /** The scenario's folder, where a command runs. */
  readonly folder: string;
  /** The task's starting state. A server that says what it `owns` gets only those tables. */
  readonly state: Tables;
  readonly specs: TableSpecs;
  /** How long the server may take over any one request. */
  readonly timeoutMs: number;
  /** Takes a snapshot after each call, to report what it changed. Default: false. */
  readonly callEffects?: boolean | undefined;
  warn(message: string): void;
}

const SNAPSHOT_BYTES = 256 * 2 ** 20;

/** Starts or reaches a server for one episode and loads its state. Every failure is a backend `StageError`. */
export async function openMcpBackend(name: string, config: ServerConfig, options: McpBackendOptions): Promise<Backend> {
  const blameServer = (error: unknown): never => {
    if (error instanceof StageError) throw error;
    throw new StageError("backend", `MCP server "${name}": ${messageOf(error)}`, { cause: error });
  };
  const { folder, timeoutMs, warn } = options;
  const server = await reachServer(config, folder, { name, timeoutMs, warn }).catch(blameServer);
  try {
    const tools = agentTools(await server.connection.listTools(), config);
    const state = ownedState(config, options);
    for (const call of setupCalls(config)) await callTrusted(server, call, state);
    // The server's own account of the start, not ours: it may add defaults to the rows that it was given.
    const before = await snapshot(server, config, state);
    checkOwned(config, before, options);
    const call = agentCalls(server.connection, tools, (message) => warn(`MCP server "${name}" ${message}`));
    let latest = before;
    const watchedCall: typeof call = async (tool, args) => {
      const output = await call(tool, args);
      const previous = latest;
      latest = await snapshot(server, config, state);
      return { ...output, effects: diffTables(previous, latest, options.specs) };
    };
    return {
      tools,
      call: (tool, args) => (options.callEffects ? watchedCall : call)(tool, args).catch(blameServer),
      effects: async () => diffTables(before, await snapshot(server, config, state).catch(blameServer), options.specs),
      close: server.release,
    };
  } catch (error) {
    await server.release();
    return blameServer(error);
  }
}

function agentTools(listed: readonly ToolSpec[], config: ServerConfig): ToolSpec[] {
  const names = listed.map((tool) => tool.name);
  for (const key of ["hide", "only"] as const) {
    // A misspelt name under `hide` would leave the real tool in the agent's reach.
    const unknown = config[key]?.find((tool) => !names.includes(tool));
    if (unknown) throw new Error(`\`${key}\` names "${unknown}", which it does not list.${didYouMean(unknown, names)}`);
  }
  const trusted = [...setupCalls(config), ...snapshotCalls(config)].filter((call) => !call.visible);
  const hidden = new Set([...(config.hide ?? []), ...trusted.map((call) => call.tool)]);
  return listed.filter(({ name }) => !hidden.has(name) && (config.only?.includes(name) ?? true));
}

/** A table that is declared but starts with no rows is there, empty. */
function ownedState({ owns }: ServerConfig, { state, specs }: McpBackendOptions): Tables {
  const tables = owns ?? [...Object.keys(state), ...Object.keys(specs)];
  return Object.fromEntries(tables.map((table) => [table, state[table] ?? []]));
}

/** A table that the snapshot leaves out would never be graded. */
function checkOwned({ owns = [], snapshot }: ServerConfig, seen: Tables, { state }: McpBackendOptions): void {
  for (const table of owns) {
    if (snapshot && state[table]?.length && !Object.hasOwn(seen, table)) {
      throw new Error(`it owns "${table}", but its snapshot has no such table.`);
    }
  }
}

async function callTrusted(server: ReachedServer, call: TrustedCall, state: Tables): Promise<ToolResult> {
  const args = fillArguments(call.arguments ?? {}, { state, scratch: server.scratch });
  const answer = await server.connection.callTool(call.tool, args, SNAPSHOT_BYTES);
  if (answer.cut) throw new Error(`the result of ${call.tool} exceeds ${SNAPSHOT_BYTES} bytes.`);
  if (answer.isError) throw new Error(`the call to ${call.tool} failed: ${answer.text.slice(0, 1000)}`);
  return answer;
}

async function snapshot(server: ReachedServer, config: ServerConfig, state: Tables): Promise<Tables> {
  const tables = new Map<string, readonly Row[]>();
  for (const call of snapshotCalls(config)) {
    for (const [table, rows] of Object.entries(snapshotTables(call, await callTrusted(server, call, state)))) {
      tables.set(table, tables.get(table)?.concat(rows) ?? rows);
    }
  }
  return Object.fromEntries(tables);
}
