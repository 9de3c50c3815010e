import {
  fillArguments,
  type ServerConfig,
  setupCalls,
  snapshotCalls,
  snapshotTables,
  type TrustedCall,
} from "../backends/index.js";
import type { McpConnection, McpToolResult } from "../backends/mcp/client/index.js";
import { diffTables, type Row, type TableSpecs, type Tables } from "../world/index.js";
import type { CopyContext, StoreCopy } from "./store.js";

const MAX_SNAPSHOT_BYTES = 256 * 2 ** 20;

/**
 * Presents the state that an MCP server keeps itself as a `StoreCopy`. The server's `setup` calls load it, and its
 * `snapshot` calls read it.
 */
export function snapshotCopy(
  connection: McpConnection,
  config: ServerConfig,
  specs: TableSpecs,
  { fill }: Pick<CopyContext, "fill">,
): StoreCopy {
  let state: Tables = {};
  let before: Tables = {};

  async function callTrusted(call: TrustedCall): Promise<McpToolResult> {
    const args = fillArguments(call.arguments ?? {}, { state, fill });
    const answer = await connection.callTool(call.tool, args, MAX_SNAPSHOT_BYTES);
    if (answer.cut) throw new Error(`the result of ${call.tool} exceeds ${MAX_SNAPSHOT_BYTES} bytes.`);
    if (answer.isError) throw new Error(`the call to ${call.tool} failed: ${answer.text.slice(0, 1000)}`);
    return answer;
  }

  async function snapshot(): Promise<Tables> {
    const tables = new Map<string, readonly Row[]>();
    for (const call of snapshotCalls(config)) {
      for (const [table, rows] of Object.entries(snapshotTables(call, await callTrusted(call)))) {
        tables.set(table, tables.get(table)?.concat(rows) ?? rows);
      }
    }
    return Object.fromEntries(tables);
  }

  return {
    placeholders: {},
    async load(rows) {
      if (config.setup || config.snapshot) state = rows.all();
      for (const call of setupCalls(config)) await callTrusted(call);
    },
    async begin() {
      // Ask the server for the starting state, since it may have added defaults to the rows that it was given.
      before = await snapshot();
      // A table that the snapshot leaves out would never be graded.
      const missing = config.owns?.find((table) => state[table]?.length && !Object.hasOwn(before, table));
      if (config.snapshot && missing) throw new Error(`it owns "${missing}", but its snapshot has no such table.`);
    },
    effects: async () => diffTables(before, await snapshot(), specs),
    // The state ends with the server's process or session, so there is nothing to remove.
    close: async () => {},
  };
}
