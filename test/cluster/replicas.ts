import { fileURLToPath } from "node:url";
import { DESK } from "../eval/desk.js";
import { freePorts, launch, launchCli, until } from "./processes.js";

export const dockerFile = (name: string) => fileURLToPath(new URL(`../../docker/${name}`, import.meta.url));

export const ADMIN = "the-admin-token";
export const NAMES = ["replica-0", "replica-1", "replica-2"];

/** Three replicas of the desk, each on a loopback address of its own, behind HAProxy with the shipped config. */
export async function startReplicas() {
  const [front, agents, port, load] = await freePorts(4);
  const hosts = ["127.0.0.2", "127.0.0.3", "127.0.0.4"];
  const url = `http://127.0.0.1:${front}`;
  const agentsUrl = `http://127.0.0.1:${agents}`;
  const direct = hosts.map((host) => `http://${host}:${port}`);

  async function launchReplica(at: number) {
    const replica = launchCli(["serve", DESK], {
      AFTERSTATE_HOST: hosts[at],
      AFTERSTATE_PORT: `${port}`,
      AFTERSTATE_REPLICA: NAMES[at],
      AFTERSTATE_LOAD_PORT: `${load}`,
      AFTERSTATE_PEERS: direct.join(),
      AFTERSTATE_AGENT_URL: agentsUrl,
      AFTERSTATE_ADMIN_TOKEN: ADMIN,
    });
    await replica.says(/is serving/);
    return replica;
  }

  const replicas = await Promise.all([0, 1, 2].map(launchReplica));
  const proxy = launch("haproxy", ["-db", "-f", dockerFile("haproxy.cfg")], {
    HARNESS_BIND: `127.0.0.1:${front}`,
    AGENT_BIND: `127.0.0.1:${agents}`,
    REPLICA_PORT: `${port}`,
    LOAD_PORT: `${load}`,
    MAX_CONNECTIONS: "500",
    ...Object.fromEntries(hosts.map((host, at) => [`REPLICA_${at}`, host])),
  });

  async function http(path: string, body?: unknown, headers = {}) {
    const sent = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(url + path, { ...sent, headers });
    return { status: response.status, json: await response.json() };
  }

  const reset = async (keys = {}) => (await http("/reset", { test_uid: "desk:milk", ...keys })).json.session_id;
  const close = (id: string) => http(`/close?session_id=${id}`, {});

  /** A session with a running episode on that replica, opened through the proxy. */
  const sessionOn = (at: number, keys = {}): Promise<string> =>
    until(async () => {
      const id = await reset(keys).catch(() => undefined);
      if (id?.startsWith(`${NAMES[at]}.`)) return id;
      if (id) await close(id);
      return proxy.over ? Promise.reject(new Error(proxy.stderr)) : undefined;
    });

  const reached = async (at: number) => close(await sessionOn(at));
  for (const at of [0, 1, 2]) await reached(at);

  async function restart(at: number) {
    replicas[at] = await launchReplica(at);
    await reached(at);
  }

  return { url, agentsUrl, direct, replicas, proxy, http, reset, close, sessionOn, restart };
}
