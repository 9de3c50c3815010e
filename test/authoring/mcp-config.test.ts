// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the notation of MCP clients
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { importServers } from "../../src/authoring/mcp-config.js";
import { init } from "../../src/cli/authoring/init.js";
import { withScenario } from "../../src/cli/authoring/new-tasks.js";
import { scratch } from "../scratch.js";

const imported = (mcpServers: object, files = {}) => {
  const root = scratch({ "mcp.json": JSON.stringify({ mcpServers }), ...files });
  return importServers(join(root, "mcp.json"), join(root, "evals"));
};

test.each([
  { command: "srv", env: { DB: "hunter2" } },
  { command: "srv", args: ["--api-key", "hunter2"] },
  { command: "srv", args: ["--token=hunter2"] },
  { command: "srv", args: ["postgresql://app:hunter2@localhost/crm"] },
  { command: "srv", args: ["host=db password=hunter2"] },
  { command: "srv", args: ["sk-live-hunter2AbCdEfGhIjKlMn"] },
  { command: "docker", args: ["run", "-e", "PIN=hunter2", "image"] },
  { command: "npx", args: ["mcp-remote", "http://localhost/mcp", "--header", "X-Team: hunter2"] },
  { command: "sh", args: ["-c", "srv --password hunter2"] },
  { url: "http://localhost/mcp?k=hunter2" },
  { url: "http://localhost/s/hunter2AbCdEfGhIjKlMnOp/mcp" },
  { serverUrl: "http://localhost/mcp", headers: { Authorization: "Bearer hunter2", "X-Team": "${TEAM}-hunter2" } },
])("no secret is left in %j", (server) => {
  const { servers, variables } = imported({ app: server });
  expect(JSON.stringify([servers, variables])).not.toContain("hunter2");
  expect(variables.length).toBeGreaterThan(0);
  for (const name of variables) expect(JSON.stringify(servers)).toContain(`$env.${name}`);
});

test("harmless values are kept, relative paths still resolve, and a SQLite file becomes a store", () => {
  const { servers, stores, variables } = imported(
    {
      clinic: { command: "python", args: ["app/server.py", "--db=app/clinic.db"], env: { LOG: "debug", KEY: "a" } },
      files: {
        command: "npx",
        args: ["-y", "@modelcontextprotocol/server-filesystem@2026.8.31", "/srv"],
        env: { KEY: "b" },
      },
      off: { command: "old", disabled: true },
    },
    { "app/server.py": "", "app/clinic.db": "" },
  );
  expect([servers, stores, variables]).toEqual([
    {
      clinic: {
        command: ["python", "app/server.py", "--db=$store.db.path"],
        cwd: "..",
        env: { LOG: "debug", KEY: "$env.KEY" },
      },
      files: {
        command: ["npx", "-y", "@modelcontextprotocol/server-filesystem@2026.8.31", "/srv"],
        env: { KEY: "$env.KEY_2" },
      },
    },
    { db: { kind: "sqlite", from: "../app/clinic.db" } },
    ["KEY", "KEY_2"],
  ]);
});

test("an editor's file with comments gives a scenario whose server starts", async () => {
  const config = `{
\t// The team's tools, see http://localhost/docs
\t"servers": { "clinic": { "command": "node", "args": ["clinic.mjs"], "env": { "TOKEN": "\${input:clinic-token}" }, }, "other": {} },
}`;
  const root = scratch({ ".vscode/mcp.json": config, "clinic.mjs": readFileSync("test/authoring/clinic.mjs") });
  const [from, folder] = [join(root, ".vscode/mcp.json"), join(root, "evals")];
  expect(() => init(folder, { from })).toThrow(/servers.other: It needs a "command" or a "url"/);
  expect(() => init(folder, { from, server: ["clinc"] })).toThrow(/Did you mean "clinic"/);
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  init(folder, { from, server: ["clinic"] });
  expect(write.mock.calls[0][0]).toMatch(/real data[\s\S]*Set CLINIC_TOKEN/);
  vi.stubEnv("CLINIC_TOKEN", "t");
  const tools = await withScenario(folder, [], (scenario) => scenario.listTools());
  expect(tools.map(({ name }) => name)).toContain("add_patient");
});
