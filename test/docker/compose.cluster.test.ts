import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { chooseModel } from "../../src/cli/models.js";
import { createModel } from "../../src/models/index.js";
import { packagePath } from "../../src/package/index.js";
import { freePorts, launch, launchCli, startRedis, until } from "../cluster/processes.js";
import { dockerFile } from "../cluster/replicas.js";
import { endpoint, file, linesOf } from "../eval/desk.js";
import { scratchFolder } from "../scratch.js";
import { mcpAgent, post } from "../server/agent/mcp-agent.js";

const SECRETS = { AFTERSTATE_TOKEN: "harness-token", AFTERSTATE_ADMIN_TOKEN: "admin-token" };
const example = readFileSync(dockerFile(".env.example"), "utf8");
const PROFILES = ["agent", "eval", "thinkingbox", "scaled", "coordinator", "service", "postgres"].flatMap((name) => [
  "--profile",
  name,
]);

function resolved(settings: string, env = {}) {
  const args = ["-f", dockerFile("compose.yaml"), "--env-file", file("env", settings), ...PROFILES, "config"];
  const options = { env: { PATH: process.env.PATH, ...env }, encoding: "utf8", stdio: "pipe" } as const;
  return parse(execFileSync("docker-compose", args, options));
}

const environmentOf = ({ environment = {} }) =>
  Object.fromEntries(
    Object.entries(environment).flatMap(([name, value]) => (value === null ? [] : [[name, `${value}`]])),
  );

it("is valid with every setting of .env.example, and refuses to go without a token", () => {
  const { services } = resolved(example.replace(/^#(?=[A-Z_]+=)/gm, ""), SECRETS);
  expect(environmentOf(services.env)).toMatchObject({ AFTERSTATE_LIMIT: "turns=50,idle_seconds=1800" });
  expect(() => resolved(example)).toThrow(/Set it in docker\/.env/);
});

it("gives the default services no way out and no key, and the agent nothing but agent URLs", () => {
  const { services, networks } = resolved(example, { ...SECRETS, OPENAI_API_KEY: "real-key" });
  const names = Object.keys(services).sort();
  const on = (network) => names.filter((name) => network in services[name].networks);
  expect(names.filter((name) => !services[name].profiles)).toEqual(["env", "gateway", "tools"]);
  for (const name of ["env", "tools", "agent", "coordinator"]) {
    expect(Object.keys(services[name].networks).filter((network) => !networks[network].internal)).toEqual([]);
    expect(JSON.stringify(services[name])).not.toContain("real-key");
  }
  expect([on("tools"), on("agents")]).toEqual([
    ["env", "tools"],
    ["agent", "env", "proxy"],
  ]);
  for (const name of ["agent", "tools", "gateway"]) expect(environmentOf(services[name])).toEqual({});
  expect(environmentOf(services.worker).OPENAI_API_KEY).toBe("real-key");
});

it("offers PostgreSQL to the host alone, and its password to no other service", () => {
  const { postgres, ...others } = resolved(example, { ...SECRETS, POSTGRES_PASSWORD: "admin-password" }).services;
  expect(environmentOf(postgres).POSTGRES_PASSWORD).toBe("admin-password");
  expect(JSON.stringify(postgres.ports)).toMatch(/127\.0\.0\.1.*5433/);
  expect(JSON.stringify(others)).not.toMatch(/admin-password|"database"/);
});

it("keeps the agent service away from the scenarios, and its key away from the run", () => {
  const { services } = resolved(example, { ...SECRETS, OPENAI_API_KEY: "real-key" });
  const { "agent-service": service, "service-eval": run } = services;
  expect(Object.keys(service.networks).filter((network) => network in run.networks)).toEqual(["service"]);
  expect([service.image, service.volumes, environmentOf(service).OPENAI_API_KEY]).toEqual([
    undefined,
    undefined,
    "real-key",
  ]);
  expect(JSON.stringify(run)).not.toContain("real-key");
});

it("sends only local/ models to the model service, and passes on where the other providers are", () => {
  const given = { AZURE_OPENAI_ENDPOINT: "https://azure.example", HTTPS_PROXY: "http://proxy.example:3128" };
  const { services } = resolved(example, {
    ...SECRETS,
    ...given,
    AGENT_MODEL: "openai/gpt-5",
    NO_PROXY: "own.example",
  });
  for (const name of ["eval", "worker", "coordinator"]) {
    const env = environmentOf(services[name]);
    // These clients are only described. They send nothing.
    const hostOf = (model) => {
      const chosen = chooseModel(model, env.AFTERSTATE_BASE_URL, []);
      return new URL(createModel(chosen, { env, keyless: true }).settings.url).host;
    };
    expect(["openai/gpt-5", "azure/m", "local/m"].map(hostOf)).toEqual([
      "api.openai.com",
      "azure.example",
      "model:8080",
    ]);
  }
  for (const name of ["eval", "worker", "thinkingbox", "replica-0"]) {
    expect(environmentOf(services[name])).toMatchObject({ ...given, NO_PROXY: "model,typesense,own.example" });
  }
  for (const name of ["env", "coordinator"]) expect(environmentOf(services[name])).not.toHaveProperty("HTTPS_PROXY");
});

it("gives llama.cpp a slot for each trial in flight, and Typesense a way out and a place for its model", () => {
  const { services, networks } = resolved(example, { ...SECRETS, EVAL_CONCURRENCY: "6" });
  expect(services.model.command.join(" ")).toContain("--parallel 6");
  expect(services.eval.entrypoint).toContain("--concurrency=6");
  expect(Object.keys(services.typesense.networks).filter((name) => !networks[name].internal)).toEqual(["downloads"]);
  expect(JSON.stringify(services.typesense.volumes)).toMatch(/typesense-models.*\/data\/models/);
});

it("grades an agent in the default topology, run as processes on loopback", async () => {
  const { env, tools } = resolved(example, SECRETS).services;
  const [toolsPort, envPort, agentPort, published] = await freePorts(4);
  const addresses = { "tools:8000": toolsPort, "env:8001": agentPort };
  const local = (text) => text.replace(/\b(tools|env):\d+/, (name) => `127.0.0.1:${addresses[name]}`);

  const toolServer = launchCli([...tools.command, "--host=127.0.0.1", `--port=${toolsPort}`]);
  await toolServer.says(/are at/);
  const mounted = join(scratchFolder(), "travel");
  cpSync(packagePath("scenarios", "travel"), mounted, { recursive: true });
  expect(JSON.stringify(env.volumes)).toMatch(/docker\/travel\.yaml.*\/app\/scenarios\/travel\/scenario\.yaml/);
  cpSync(dockerFile("travel.yaml"), join(mounted, "scenario.yaml"));
  const variables = Object.fromEntries(Object.entries(environmentOf(env)).map(([name, value]) => [name, local(value)]));
  const ports = { AFTERSTATE_PORT: `${envPort}`, AFTERSTATE_AGENT_PORT: `${agentPort}` };
  const command = env.command.map((word) => (word === "travel" ? mounted : word));
  await launchCli(command, { ...variables, ...ports }).says(/is serving/);
  const gateway = {
    HARNESS_BIND: `127.0.0.1:${published}`,
    ENV_ADDRESS: `127.0.0.1:${envPort}`,
    MAX_CONNECTIONS: "99",
  };
  launch("haproxy", ["-db", "-f", dockerFile("gateway.cfg")], gateway);

  const base = `http://127.0.0.1:${published}`;
  await until(() =>
    fetch(`${base}/ready`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  const harness = async (path, body = {}) =>
    JSON.parse((await post(base + path, body, { authorization: "Bearer harness-token" })).text);

  // The reference agent's calls, from a run of the built-in scenario in process.
  const out = join(scratchFolder(), "run");
  await launchCli(["eval", "travel", "--agent", "reference", "--skip-judged", "--limit", "4", "--out", out]).ended;
  const solved = linesOf(out)
    .filter(({ effects }) => effects.length > 0)
    .slice(0, 2);
  expect(solved.length).toBeGreaterThan(0);
  for (const { task_uid, transcript } of solved) {
    for (const reward of [1, 0]) {
      const session = `?session_id=${(await harness("/reset", { test_uid: task_uid })).session_id}`;
      const { url } = await harness(`/agent${session}`);
      const agent = await mcpAgent(url);
      const calls = reward ? transcript.flatMap((entry) => entry.calls ?? []) : [];
      for (const call of calls) await agent.call(call.name, call.arguments);
      expect(await agent.call("dump_state")).toMatchObject({ isError: true });
      expect((await post(new URL("/reset", url).href, {})).status).toBe(404);
      await agent.call("finish_task", { text: "Done." });
      expect((await harness(`/step${session}`, { action: { type: "_finish" } })).reward).toBe(reward);
    }
  }
  expect((await post(`http://127.0.0.1:${envPort}/reset`, {})).status).toBe(401);
  await toolServer.stop("SIGKILL");
  expect((await harness("/reset", { test_uid: solved[0].task_uid })).observation.system_error).toBe(true);
}, 180_000);

it("runs the commands of eval, worker and coordinator", async () => {
  const [mock, redis] = [await endpoint(() => "<DONE>"), await startRedis()];
  const { services } = resolved(example, { ...SECRETS, LOCAL_BASE_URL: mock.url });
  const start = (service, ...more) => {
    const variables = environmentOf(service);
    const queue = variables.AFTERSTATE_QUEUE && { AFTERSTATE_QUEUE: redis.url };
    return launchCli([...(service.entrypoint?.slice(2) ?? []), ...service.command, ...more], {
      ...variables,
      ...queue,
    });
  };
  start(services.worker);
  const play = async (name) => {
    const out = join(scratchFolder(), name);
    const run = start(services[name], "--limit", "2", "--out", out);
    expect([await run.ended, linesOf(out).length], run.stderr).toEqual([0, 2]);
  };
  await Promise.all(["eval", "coordinator"].map(play));
}, 180_000);
