import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serveTools } from "../backends/mcp/played.js";
import { runProgram } from "../cli/run-cli.js";
import { scratchFolder } from "../scratch.js";
import { agentUrls, NEWEST, PEERS, SCENARIO } from "./peers.js";

const SUITE = join(PEERS, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
const TOOLS = ["tools-list", "tools-call-simple-text", "tools-call-error"];
const RECENT = [...TOOLS, "json-schema-2020-12", "dns-rebinding-protection"];
const SERVER_SCENARIOS = {
  "2025-06-18": ["server-initialize", "ping", ...TOOLS],
  "2025-11-25": ["server-initialize", "server-session-lifecycle", "ping", ...RECENT],
  [NEWEST]: ["server-stateless", "http-header-validation", ...RECENT],
};
/** These two need a tool that asks its client for sampling, which none of ours can. */
const NEED_SAMPLING = ["sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400"];

/** Runs the suite, and gives each scenario's checks. */
async function conformance(...args: string[]) {
  const out = scratchFolder();
  const shim = join(import.meta.dirname, "glob-sync.mjs");
  const { stderr } = await runProgram(process.execPath, ["--import", shim, SUITE, ...args, "-o", out]);
  return (scenario: string): { id: string; status: string; errorMessage?: string }[] => {
    const folder = readdirSync(out).find((name) =>
      new RegExp(`^(server-)?${scenario}-\\d{4}-\\d\\d-\\d\\dT`).test(name),
    );
    if (!folder) throw new Error(`${scenario} did not run: ${stderr}`);
    return JSON.parse(readFileSync(join(out, folder, "checks.json"), "utf8"));
  };
}

const failed = ({ id, status }) => status === "FAILURE" && !NEED_SAMPLING.includes(id);
const passed = ({ status }) => status === "SUCCESS";

test.for(Object.keys(SERVER_SCENARIOS).flatMap((revision) => ["tools", "agent"].map((server) => [server, revision])))(
  "the %s server conforms to %s",
  async ([server, revision]) => {
    const url =
      server === "agent"
        ? (await (await agentUrls())()).url
        : `${await serveTools([SCENARIO])}${revision === NEWEST ? "/one" : ""}`;
    const checksOf = await conformance("server", "--url", url, "--spec-version", revision, "--suite", "all");
    for (const scenario of SERVER_SCENARIOS[revision]) {
      expect(checksOf(scenario).filter(failed), scenario).toEqual([]);
      // An agent URL has no MCP session.
      const applies = server === "tools" || scenario !== "server-session-lifecycle";
      expect(checksOf(scenario).some(passed), scenario).toBe(applies);
    }
  },
);

test.for([
  ["2025-06-18", "initialize"],
  ["2025-11-25", "initialize"],
  ["2025-11-25", "tools_call"],
  ["2025-11-25", "sse-retry"],
  [NEWEST, "tools_call"],
  [NEWEST, "request-metadata"],
  [NEWEST, "http-standard-headers"],
  [NEWEST, "http-custom-headers"],
  [NEWEST, "http-invalid-tool-headers"],
  [NEWEST, "json-schema-ref-no-deref"],
  [NEWEST, "json-schema-2020-12-preservation"],
])("the client conforms to %s in %s", async ([revision, scenario]) => {
  const command = `node ${join(import.meta.dirname, "conformance-client.mjs")}`;
  const checksOf = await conformance(
    "client",
    "--command",
    command,
    "--scenario",
    scenario,
    "--spec-version",
    revision,
  );
  expect(checksOf(scenario).filter(failed)).toEqual([]);
  expect(checksOf(scenario).some(passed)).toBe(true);
});
