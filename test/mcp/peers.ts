import { join } from "node:path";
import { loadScenario } from "../../src/scenario/index.js";
import { ROOT } from "../backends/mcp/scenario-helpers.js";
import { serve } from "../server/harness.js";

/** Where `.ci/run mcp` installs the conformance suite and the Python SDK. */
export const PEERS = join(ROOT, "node_modules/.cache/mcp-peers");
export const SCENARIO = join(import.meta.dirname, "scenario");
export const REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];
export const NEWEST = "2026-07-28";

/** A server of the scenario. Each call of the result starts an episode, and gives its agent URL and a way to read its state. */
export async function agentUrls(folder = SCENARIO, test_uid = "peers:keep") {
  const { http } = await serve({ scenarios: [await loadScenario(folder)] });
  return async function startEpisode() {
    const session = (await http("/reset", { test_uid })).json.session_id;
    const url: string = (await http("/agent", {}, { session })).json.url;
    return { url, state: async () => (await http("/state", undefined, { session })).json };
  };
}
