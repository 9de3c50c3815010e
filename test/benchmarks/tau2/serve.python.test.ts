import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ConversationClient, ServerClient } from "../../../src/client/index.js";
import { packagePath } from "../../../src/package/index.js";
import { type MockEndpoint, mockEndpoint } from "../../models/mock-endpoint.js";
import { mcpAgent } from "../../server/agent/mcp-agent.js";
import { commandLine, renter, renting } from "./command.js";
import { COLD_HOME, RENT } from "./small-domains.js";

const { env, folder, run, serve } = commandLine();
const TOKEN = "an-admin-token-for-this-test";
Object.assign(env, { AFTERSTATE_ADMIN_TOKEN: TOKEN });
let endpoint: MockEndpoint;
let stop: () => unknown;
let url: string;

beforeAll(async () => {
  endpoint = await mockEndpoint((request) => (request.body.model === "user" ? renter : renting(2))(request));
  const user = ["--user-model", "local/user", "--user-base-url", endpoint.url];
  ({ url, stop } = await serve("tau2", ...user));
});

afterAll(() => Promise.all([stop(), endpoint.close()]));

test("base holds every task, and is the default split", async () => {
  const client = new ServerClient(url);
  expect(await client.splits()).toEqual(["train", "test", "base"]);
  expect(await client.numTasks("base")).toBe(7);
  const session = new ConversationClient(url);
  const { observation } = await session.reset({ index: 6 }).finally(() => session.close());
  expect(observation.task_uid).toBe("tau2:heating/leak");
});

test("the Python client trains on a split, gets the reward's parts, and warns of a domain with other tools", async () => {
  const script = fileURLToPath(new URL("trainer.py", import.meta.url));
  const { stdout } = await promisify(execFile)("python3", [script, url], {
    env: { PATH: env.PATH, PYTHONPATH: packagePath("clients", "python", "src") },
  });
  const seen = JSON.parse(stdout);
  expect(seen).toMatchObject({ request: "A locker, please.", reward: 1, components: { db: 1, communicate: 0 } });
  expect(seen.silent > 0 && seen.silent < 1).toBe(true);
  expect(seen.warnings).toEqual([expect.stringMatching(/lacks, such as call_engineer/)]);
}, 180_000);

test("an agent URL has the agent's tools and none of the user's", async () => {
  const session = new ConversationClient(url);
  await session.reset({ test_uid: "tau2:lockers/rent" });
  const { client, call } = await mcpAgent(await session.agentUrl());
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect([names.includes("rent"), names.includes("close_door")]).toEqual([true, false]);
  await call("rent", RENT);
  await call("send_message", { text: "That is 4.50." });
  const { reward, observation } = await session.finish().finally(() => session.close());
  expect([reward, observation]).toMatchObject([1, { finish_reason: "user_done" }]);
});

test("eval plays on the server, where text beside a call counts as said", async () => {
  const model = ["--model", "local/agent", "--base-url", endpoint.url, "--no-preflight"];
  const { stdout } = await run("eval", "tau2", "--env-url", url, ...model, "--task", "tau2:lockers/rent", "--json");
  expect(JSON.parse(stdout).models[0]).toMatchObject({ passed: 1, domains: [{ domain: "lockers" }] });
});

test("nothing that an agent is given names the task, since a UID may give its answer away", async () => {
  const session = new ConversationClient(url);
  const { observation } = await session.reset({ test_uid: `tau2:${COLD_HOME}` });
  const address = await session.agentUrl();
  const { client, call } = await mcpAgent(address);
  const given = [address, observation.messages, client.getInstructions(), await client.listTools()];
  const results = [await call("no_such_tool", {}), await call("send_message", { text: "Hello." })];
  await session.close();

  const seen = join(folder, "seen.json");
  const program = `require("fs").writeFileSync(${JSON.stringify(seen)}, JSON.stringify([process.env, process.cwd()]))`;
  writeFileSync(join(folder, "agent.cjs"), program);
  const model = ["--model", "local/agent", "--base-url", endpoint.url, "--no-preflight"];
  const command = ["--agent-command", `"${process.execPath}" "${join(folder, "agent.cjs")}"`];
  const user = ["--user-model", "local/user", "--user-base-url", endpoint.url];
  await run("eval", "tau2", ...model, ...user, ...command, "--task", `tau2:${COLD_HOME}`);
  const requests = endpoint.requests.map(({ body }) => body);
  const everything = JSON.stringify([given, results, requests, readFileSync(seen, "utf8")]);
  expect(observation.task_uid).toContain("PERSONA");
  expect(everything).toMatch(/call_engineer.*AFTERSTATE_TASK/);
  expect(everything).not.toMatch(/PERSONA:|PERSONA%|tau2:/);
});
