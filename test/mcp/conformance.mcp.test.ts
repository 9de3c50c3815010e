import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, serveTools } from "../backends/mcp/scenario-helpers.js";
import { runProgram } from "../cli/run-cli.js";
import { scratchFolder } from "../scratch.js";
import { conformanceScenario } from "./conformance/scenario.js";
import { agentUrls, NEWEST, PEERS } from "./peers.js";

const SUITE = join(PEERS, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
const HERE = join(import.meta.dirname, "conformance");

/** Scenarios of features other than tools and the lifecycle. Every other one that the suite lists must pass. */
const UNSUPPORTED = [
  "auth/*",
  "resources-*",
  "sep-2164-resource-not-found",
  "caching",
  "prompts-*",
  "input-required-result-non-tool-request",
  "completion-complete",
  "tasks-*",
  "sep-2640-*",
  "server-sse-polling",
  "http-custom-header-server-validation",
];

const suite = (...args: string[]) =>
  runProgram(process.execPath, ["--import", join(HERE, "glob-sync.mjs"), SUITE, ...args]);

/** Each supported scenario of one side, with each revision that it applies to. */
function scenariosOf(side: string, listing: string): { scenario: string; revision: string }[] {
  const section = listing.split("\n\n").find((each) => each.startsWith(`${side} scenarios`)) ?? "";
  return [...section.matchAll(/- (\S+) \[(.*)\]/g)]
    .filter(([, name]) => !UNSUPPORTED.some((each) => new RegExp(`^${each.replace("*", ".*")}$`).test(name)))
    .flatMap(([, scenario, revisions]) => revisions.split(",").map((revision) => ({ scenario, revision })));
}

const { stdout: listing } = await suite("list");
const [SERVER, CLIENT] = ["Server", "Client"].map((side) => scenariosOf(side, listing));

/** Runs the suite. Each of `scenarios` must have a check that passed, and none that failed or warned. */
async function expectToPass(scenarios: string[], ...args: string[]) {
  const out = scratchFolder();
  const { stderr } = await suite(...args, "-o", out);
  for (const scenario of scenarios) {
    const folder = readdirSync(out).find((name) =>
      new RegExp(`^(server-)?${scenario}-\\d{4}-\\d\\d-\\d\\dT`).test(name),
    );
    if (!folder) throw new Error(`${scenario} did not run: ${stderr}`);
    const checks = JSON.parse(readFileSync(join(out, folder, "checks.json"), "utf8"));
    const having = (...statuses) => checks.filter(({ status }) => statuses.includes(status));
    expect.soft(having("FAILURE", "WARNING"), scenario).toEqual([]);
    expect.soft(having("SUCCESS"), scenario).not.toEqual([]);
  }
}

test("the docs name each unsupported scenario, and count the others", () => {
  const docs = readFileSync(join(ROOT, "docs/mcp-servers.md"), "utf8");
  expect(UNSUPPORTED.filter((name) => !docs.includes(`\`${name}\``))).toEqual([]);
  const count = (runs) => new Set(runs.map(({ scenario }) => scenario)).size;
  expect(docs).toContain(`${count(SERVER)} server scenarios`);
  expect(docs).toContain(`${count(CLIENT)} client scenarios`);
});

const revisions = [...new Set(SERVER.map(({ revision }) => revision))];

test.for(revisions.flatMap((revision) => ["tools", "agent"].map((server) => [server, revision])))(
  "the %s server conforms to %s",
  async ([server, revision]) => {
    const folder = await conformanceScenario();
    const url =
      server === "agent"
        ? (await (await agentUrls(folder))()).url
        : `${await serveTools([folder])}${revision === NEWEST ? "/one" : ""}`;
    const scenarios = SERVER.filter((each) => each.revision === revision).map(({ scenario }) => scenario);
    await expectToPass(scenarios, "server", "--url", url, "--spec-version", revision, "--suite", "all");
  },
);

test.for(CLIENT)("the client conforms to $revision in $scenario", async ({ revision, scenario }) => {
  const command = `node ${join(HERE, "client.mjs")}`;
  await expectToPass([scenario], "client", "--command", command, "--scenario", scenario, "--spec-version", revision);
});
