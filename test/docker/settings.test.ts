import { readFileSync } from "node:fs";
import { Command } from "commander";
import { expect, it } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { addServingCommands } from "../../src/cli/serving/index.js";

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const all = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]);

const program = new Command();
addServingCommands(program);
const { options } = program.commands.find((command) => command.name() === "serve");

it("has a variable for each flag of serve", () => {
  expect(options.length).toBeGreaterThan(20);
  expect(options.filter(({ envVar }) => !envVar).map(({ long }) => long)).toEqual([]);
});

it("explains in .env.example each setting that compose.yaml reads, and no other", () => {
  const compose = read("docker/compose.yaml");
  const used = [...all(compose, /\$\{(\w+)/g), ...all(compose, /^ +([A-Z][A-Z_]+):$/gm), "COMPOSE_PROJECT_NAME"];
  const explained = all(read("docker/.env.example"), /^# \S.*\n((?:#?[A-Z_]+=.*\n)+)/gm).flatMap((block) =>
    all(block, /^#?([A-Z_]+)=/gm),
  );
  expect(explained.sort()).toEqual([...new Set(used)].sort());
});

it("sets only variables that afterstate reads", () => {
  const others = ["TOKEN", "ADMIN_TOKEN", "SCENARIOS", "BASE_URL", "QUEUE"].map((name) => `AFTERSTATE_${name}`);
  const known = [...options.map(({ envVar }) => envVar), ...others];
  const text = ["docker/compose.yaml", "docker/kubernetes.yaml", "Dockerfile"].map(read).join();
  expect(all(text, /(AFTERSTATE_\w+)/g).filter((name) => !known.includes(name))).toEqual([]);
});

it("keeps travel.yaml equal to the built-in scenario but for where its tools are", () => {
  const { tools: _, ...builtIn } = parse(read("scenarios/travel/scenario.yaml"));
  expect(parse(read("docker/travel.yaml"))).toEqual({ ...builtIn, servers: { travel: expect.anything() } });
});

it("gives HAProxy, Compose and Kubernetes the same replicas, with time to drain", () => {
  const servers = all(read("docker/haproxy.cfg"), /^ +server (\S+)/gm);
  const { services } = parse(read("docker/compose.yaml"), { merge: true });
  for (const name of servers) {
    expect(services[name].environment).toMatchObject({
      AFTERSTATE_REPLICA: name,
      AFTERSTATE_PEERS: servers.map((each) => `http://${each}:8000`).join(),
    });
  }

  const objects = parseAllDocuments(read("docker/kubernetes.yaml")).map((document) => document.toJS());
  const [set, proxy] = ["StatefulSet", "Deployment"].map((wanted) => objects.find(({ kind }) => kind === wanted));
  const variables = ({ spec }) =>
    Object.fromEntries(spec.template.spec.containers[0].env.map(({ name, value }) => [name, value]));
  expect(Array.from({ length: set.spec.replicas }, (_, at) => `${set.metadata.name}-${at}`)).toEqual(servers);
  const hosts = servers.map((name) => `${name}.${set.spec.serviceName}`);
  expect(variables(set).AFTERSTATE_PEERS).toBe(hosts.map((host) => `http://${host}:8000`).join());
  for (const [at, host] of hosts.entries()) expect(variables(proxy)[`REPLICA_${at}`]).toContain(`${host}.`);
  expect(set.spec.template.spec.terminationGracePeriodSeconds).toBeGreaterThan(
    Number(variables(set).AFTERSTATE_DRAIN_SECONDS),
  );
});
